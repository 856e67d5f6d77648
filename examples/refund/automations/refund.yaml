# yaml-language-server: $schema=../../../schemas/automation.schema.json
name: refund
description: Refunds an order. A small refund passes by a rule; a large one needs two people in finance.

inputs:
  order: { type: string }

steps:
  - id: order
    tool: billing.order
    args: { id: '${{ input.order }}' }

  - id: pay
    tool: billing.refund
    args:
      order: ${{ input.order }}
      amount: ${{ steps.order.total }}
    approval:
      title: Refund ${{ steps.order.customer }}
      expires_after: 2 days

output:
  refunded: ${{ steps.pay.refunded }}
