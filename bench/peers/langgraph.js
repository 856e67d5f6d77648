import { Annotation, Command, END, interrupt, START, StateGraph } from '@langchain/langgraph';
import { PostgresSaver } from '@langchain/langgraph-checkpoint-postgres';
import { calls, serve } from './front.js';

const saver = PostgresSaver.fromConnString(process.env.DATABASE);
await saver.setup();

const gated = new StateGraph(Annotation.Root({ key: Annotation(), unread: Annotation() }))
  .addNode({
    fetching: ({ unread }) => calls.read().then(() => ({ unread: unread - 1 })),
    asking: () => void interrupt('approval'),
    writing: ({ key }) => calls.write(key).then(() => ({})),
  })
  .addEdge(START, 'fetching')
  .addConditionalEdges('fetching', ({ unread }) => (unread > 0 ? 'fetching' : 'asking'))
  .addEdge('asking', 'writing')
  .addEdge('writing', END)
  .compile({ checkpointer: saver });

// `sync` stores each step's checkpoint before the next step begins.
const advance = (thread_id, input) =>
  gated.invoke(input, { configurable: { thread_id }, durability: 'sync', recursionLimit: 10_000 });

serve({
  start: (key, unread) => advance(key, { key, unread }).then(() => calls.card(key)),
  approve: (key) => advance(key, new Command({ resume: true })),
});
