import type { Command } from 'commander';
import { command, repeated, wholeNumber } from './command.ts';

const memory = () => import('../commands/memory.ts');
const kb = () => import('../commands/kb.ts');

export function addKnowledgeCommands(program: Command): void {
  const notes = program.command('memory').description('keep and search notes');
  command(notes, 'add <text>', 'keep a note', memory, 'add')
    .option('--scope <scope>', 'private, department:NAME or tenant', 'private')
    .option('--title <title>', 'its title');
  command(notes, 'search <words...>', 'search the notes in your scopes', memory, 'search')
    .option('--scope <scope>', 'only this scope; may be repeated', repeated)
    .option('--limit <count>', 'how many to show', wholeNumber, 10);
  command(notes, 'list', 'list the notes in your scopes, newest first', memory, 'list')
    .option('--scope <scope>', 'only this scope')
    .option('--limit <count>', 'how many to list', wholeNumber, 20);
  command(notes, 'show <id>', 'show a note', memory, 'show');
  command(notes, 'forget <id>', 'delete a note', memory, 'forget');
  command(notes, 'consolidate <summary> <ids...>', 'replace notes with their summary', memory, 'consolidate');

  const base = program.command('kb').description('fill, search and ask the knowledge base');
  command(base, 'create <collection>', 'make a collection, or replace its title and departments', kb, 'create')
    .option('--title <title>', 'its title')
    .option('--department <name>', 'only this department sees it; may be repeated', repeated);
  command(base, 'upload <collection> <paths...>', 'upload files, and the documents in folders', kb, 'upload').option(
    '--folder <slug>',
    'the folder of the collection to put them in',
  );
  command(base, 'list [collection] [folder]', 'list the collections, or the documents of one', kb, 'list');
  command(base, 'show <collection> <slug>', 'print a document’s text', kb, 'show');
  command(base, 'delete <collection> [slug]', 'delete a document', kb, 'remove').option(
    '--all',
    'delete the collection and all that is in it',
  );
  command(base, 'search <words...>', 'find passages', kb, 'search')
    .option('--collection <name>', 'only this collection; may be repeated', repeated)
    .option('--limit <count>', 'how many to show', wholeNumber, 10);
  command(base, 'ask <words...>', 'answer with sentences of the documents; exits 1 on a refusal', kb, 'ask')
    .option('--collection <name>', 'only this collection; may be repeated', repeated)
    .option('--base <name>', 'kb, or a server under knowledge.servers; may be repeated', repeated);
  command(base, 'status', 'check that each knowledge base and the embedding model can be reached', kb, 'status');
}
