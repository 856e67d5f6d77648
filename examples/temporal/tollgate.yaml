# yaml-language-server: $schema=../../schemas/tollgate.schema.json
members:
  accounts-worker: { role: agent }

functions:
  accounts:
    task_queue: accounts
    refusals: [UnknownInvoice]
    activities:
      - { name: findInvoice, effect: read, parameters: [id] }
      - { name: payInvoice, effect: write, parameters: [id, amount] }
