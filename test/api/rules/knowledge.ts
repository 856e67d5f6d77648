import { each, EVERYONE, freshName, listing, MEMBERS, OPERATORS, plus, READERS, shared } from './rule.ts';
import type { Rules, Scene } from './rule.ts';

const text = 'The lighthouse is closed on Sundays.';

const note = async ({ owner }: Scene) => ({ id: (await owner.memory.add({ text })).id });
const aNote = shared(note);

async function document({ owner }: Scene) {
  const [collection, slug] = [freshName(), 'hours.md'];
  await owner.kb.collections.save(collection);
  await owner.kb.documents.save(collection, slug, { text });
  return { collection, slug };
}
const aDocument = shared(document);

/** A private note is hidden even from an admin. */
const hides = MEMBERS.filter((member) => member !== 'owner');

export const knowledgeRules: Rules = {
  addNote: { ...EVERYONE, target: () => ({ body: { text: 'Tea at four.' } }) },
  listNotes: { ...EVERYONE, hides, target: listing(aNote) },
  searchMemory: { ...EVERYONE, hides, target: plus(listing(aNote), { body: { query: 'lighthouse' } }) },
  getNote: { serves: ['owner'], hides, target: aNote },
  forgetNote: { serves: ['owner'], hides, target: note },
  consolidateMemory: {
    serves: ['owner'],
    hides,
    target: plus(note, ({ id }) => ({ body: { text: 'Closed.', source_ids: [id] } })),
  },

  getKnowledgeStatus: READERS,
  ...each('listCollections listDocuments getDocument', { ...READERS, target: aDocument }),
  searchKnowledge: { ...READERS, target: plus(aDocument, { body: { query: 'lighthouse' }, listed: text }) },
  askKnowledge: { ...READERS, target: plus(aDocument, { body: { question: 'When is the lighthouse closed?' } }) },
  saveCollection: { ...OPERATORS, target: () => ({ collection: freshName(), body: { title: 'Handbook' } }) },
  saveDocument: { ...OPERATORS, target: plus(aDocument, { slug: 'tea.md', body: { text: 'Tea is at four.' } }) },
  ...each('deleteCollection deleteDocument', { ...OPERATORS, target: document }),
};
