# yaml-language-server: $schema=../../../schemas/automation.schema.json
name: pay
description: The same work as settleInvoice, with the worker's activities as tools.
inputs:
  id: { type: string }
steps:
  - id: invoice
    tool: accounts.findInvoice
    args: { id: '${{ input.id }}' }
  - id: pay
    tool: accounts.payInvoice
    args: { id: '${{ input.id }}', amount: '${{ steps.invoice.amount }}' }
    approval: { title: 'Pay ${{ steps.invoice.supplier }}' }
output: ${{ steps.pay }}
