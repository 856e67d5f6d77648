import { Server } from '../test/support/server.ts';
import { inParallel, median, sampled, timed } from './measure.ts';

/** A chain with a way back from each node. Every tenth node is a wait, and every other one runs its own automation. */
function chain(size: number, contract: (n: number) => object | undefined) {
  const nodes = { [`n${size - 1}`]: { terminal: 'complete' } } as Record<string, object>;
  const edges = [];
  for (let n = 0; n < size - 1; n++) {
    const [from, to, isWait] = [`n${n}`, `n${n + 1}`, n % 10 === 5];
    nodes[from] = isWait ? { wait: { timer: '2d' } } : { automation: `a${n}` };
    edges.push({ from, transition: isWait ? 'woken' : 'next', to, artifact: contract(n) });
    if (!isWait) edges.push({ from, transition: 'again', to: 'n0' });
  }
  return { root: 'n0', nodes, edges };
}

/** Whole requests, in milliseconds. Saving also parses the text and compiles each schema that is new. */
export async function orchestrations() {
  const server = await Server.start();
  const { automations, orchestrations } = server.admin;
  await inParallel(5000, 8, (n) => automations.save(`a${n}`, { steps: [{ id: 'look', tool: 'file.list' }] } as any));
  const ownSchema = (n: number) => ({ type: 'plan', schema: { type: 'object', required: [`field${n}`] } });
  const broken = chain(1000, () => undefined);
  broken.edges[700].to = 'nowhere';
  const graphs = {
    '100 nodes': chain(100, () => undefined),
    '1,000 nodes': chain(1000, () => undefined),
    '1,000 nodes, 1,000 schemas': chain(1000, ownSchema),
    '1,000 nodes, one mistake': broken,
    '5,000 nodes': chain(5000, () => undefined),
  };

  const results = {};
  for (const [i, [label, graph]] of Object.entries(graphs).entries()) {
    const name = `graph${i}`;
    const save = await timed(() => orchestrations.save(name, { name, ...graph } as any));
    const validations = await sampled(11, () =>
      timed(async () => {
        const { valid, problems } = await orchestrations.validate(name);
        if (valid === (graph === broken)) throw new Error(`${label}: ${JSON.stringify(problems[0])}`);
      }),
    );
    results[label] = {
      save: median([save]),
      'validate, first': median(validations.slice(0, 1)),
      'validate, median': median(validations),
      publish: graph === broken ? undefined : median([await timed(() => orchestrations.publish(name))]),
    };
  }
  await server.remove();
  return results;
}
