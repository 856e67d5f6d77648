members:
  coder: { role: agent }

# Any deny wins; otherwise the first match decides. A tool that nothing lists is denied.
tools:
  # Keeps file tools away from what gates the agent. A pattern is a courtesy, not a wall: see docs/integrating/coding-agent.md.
  - match: '*'
    when: >-
      has(args.file_path) &&
      args.file_path.matches(r'\.(claude/settings|codex/(hooks|config)|cursor/hooks|tollgate/|config/tollgate/)|tollgate\.yaml')
    deny: true

  - { match: Read, effect: read }
  - { match: Glob, effect: read }
  - { match: Grep, effect: read }
  - { match: TodoWrite, effect: read }
  # Calls to Tollgate's own MCP server are gated there, so the hook lets them through.
  - { match: 'mcp__tollgate__*', effect: read }

  # Whole commands only: a prefix would also pass `git status; rm -rf ~`.
  - { match: Bash, when: &looks "args.command in ['pwd', 'ls', 'git status', 'git diff', 'git log']", effect: read }
  - { match: Shell, when: *looks, effect: read }

  # Everything else that the agent can do waits for a person.
  - { match: '*', effect: write, approval: { expires_after: 1h } }
