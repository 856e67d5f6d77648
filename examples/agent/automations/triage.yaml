name: triage
description: Drafts a reply to each ticket. Reading passes, and saving each reply waits for a person.
steps:
  - id: replies
    agent:
      system: You answer support tickets, briefly, and promise nothing that policy.md does not allow.
      prompt: >-
        Read policy.md and each file in tickets/. Save a reply to each in replies/, under the same name.
        If the policy does not settle a ticket, ask. End by saying what you did.
      tools: [file.list, file.read, file.write, ask]
output: ${{ steps.replies.text }}
