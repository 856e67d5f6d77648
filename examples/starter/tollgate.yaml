# yaml-language-server: $schema=node_modules/tollgate/schemas/tollgate.schema.json
# Every key is optional. ${NAME} reads the environment.
# A running server rereads members, groups and policy. Other changes take a restart.

files:
  root: ./workspace # file.* stays inside this folder

http:
  allow: [] # http.* reaches only these hosts, such as api.example.com

# members: # `tollgate token create finance-lead` makes a member's token
#   finance-lead: { role: approver }

# mcp:
#   docs: { command: mcp-server-filesystem, args: [./docs], preset: filesystem }

# tools:
#   - { match: file.delete, risk: high }
