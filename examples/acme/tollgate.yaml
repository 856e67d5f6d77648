# yaml-language-server: $schema=../../schemas/tollgate.schema.json
tenant: { org_id: acme, workspace_id: hq }

members:
  sales:
    role: viewer
    slack: U_SALES
    departments: [sales]
    tools: ['crm.*', 'support.*', email.send_email]
  engineering:
    role: viewer
    slack: U_ENG
    departments: [engineering]
    tools: ['github.*', 'linear.*', 'incidents.*', email.send_email]
  finance:
    role: viewer
    slack: U_FINANCE
    departments: [finance]
    tools: ['invoices.*', 'contracts.*', email.send_email]
  leadership:
    role: viewer
    slack: U_LEADER
    departments: [board]
    tools: ['crm.*', 'support.*', 'github.*', 'linear.*', 'incidents.*', email.send_email]
  contractor:
    role: viewer
    slack: U_CONTRACTOR
    departments: [project-x]
    tools: ['projects.x.*']
  security: { role: viewer, departments: [security] }
  controller: { role: approver, slack: U_CONTROLLER }

models:
  default: { provider: openai-compatible, base_url: '${ACME_MODEL}/v1', model: stand-in }

mcp:
  crm: { url: '${ACME_SERVICES}/mcp/crm' }
  support: { url: '${ACME_SERVICES}/mcp/support' }
  github: { url: '${ACME_SERVICES}/mcp/github' }
  linear: { url: '${ACME_SERVICES}/mcp/linear' }
  incidents: { url: '${ACME_SERVICES}/mcp/incidents' }
  invoices: { url: '${ACME_SERVICES}/mcp/invoices' }
  contracts: { url: '${ACME_SERVICES}/mcp/contracts' }
  projects: { url: '${ACME_SERVICES}/mcp/projects' }
  email: { url: '${ACME_SERVICES}/mcp/email' }

tools:
  - { match: 'invoices.*', effect: read, approval: { approvers: [controller] } }
  - { match: 'contracts.*', effect: read, approval: { approvers: [controller] } }
  - { match: crm.search_accounts, effect: read }
  - { match: support.list_summaries, effect: read }
  - { match: github.read_repo, effect: read }
  - { match: linear.list_issues, effect: read }
  - { match: incidents.list_incidents, effect: read }
  - { match: projects.x.read_spec, effect: read }

channels:
  slack:
    bot_token: '${SLACK_BOT_TOKEN}'
    signing_secret: '${SLACK_SIGNING_SECRET}'
    channel: C_APPROVALS
    api_url: '${ACME_SERVICES}/slack/'
