# yaml-language-server: $schema=../../schemas/tollgate.schema.json
members:
  support: { role: operator }
  finance-lead: { role: approver }
  controller: { role: approver }

groups:
  finance: [finance-lead, controller]

functions:
  billing: { module: ./billing.js }

tools:
  - { match: billing.refund, when: 'args.amount < 50', risk: low }
  - match: billing.refund
    risk: high
    approval: { quorum: 2, approvers: ['group:finance'] }

approval_policy:
  auto_approve:
    - { risk: low, tool: billing.refund, reason: small refunds }
