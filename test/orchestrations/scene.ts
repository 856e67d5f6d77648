export const idle = (name: string, more = {}): any => ({ name, steps: [{ id: 'look', tool: 'file.list' }], ...more });

/** plan → cool_off → build → done, with a way back from build to plan. */
export const launch = (name = 'launch'): any => ({
  name,
  root: 'plan',
  nodes: {
    plan: { automation: 'plan' },
    cool_off: { wait: { timer: '2d' } },
    build: { automation: 'build' },
    done: { terminal: 'complete' },
  },
  edges: [
    {
      from: 'plan',
      transition: 'planned',
      to: 'cool_off',
      artifact: { type: 'plan', schema: { type: 'object', properties: { weeks: { type: 'integer', maximum: 8 } } } },
      approval: { quorum: 1 },
    },
    { from: 'cool_off', transition: 'woken', to: 'build' },
    { from: 'build', transition: 'replan', to: 'plan' },
    { from: 'build', transition: 'built', to: 'done' },
  ],
});

export function changed(change: (graph: any) => unknown, name?: string) {
  const graph = launch(name);
  change(graph);
  return graph;
}
