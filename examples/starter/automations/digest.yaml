# yaml-language-server: $schema=../node_modules/tollgate/schemas/automation.schema.json
name: digest
description: Gathers the open items from a folder of notes into one file.

inputs:
  folder: { type: string, default: notes }

steps:
  - id: folder
    tool: file.list
    args: { path: '${{ input.folder }}' }

  - id: notes
    tool: file.read
    for_each: ${{ steps.folder.entries.filter(entry, entry.name.endsWith('.md')) }}
    args: { path: '${{ item.path }}' }

  # A write. Nothing here asks for approval: the gate is added for you.
  - id: save
    tool: file.write
    args:
      path: digest.md
      text: |
        # Open items

        ${{ steps.notes.map(note, note.text).join('\n').split('\n').filter(line, line.startsWith('- [ ]')).join('\n') }}

output:
  notes_read: ${{ size(steps.notes) }}
  wrote: workspace/${{ steps.save.path }}
