import { randomUUID } from 'node:crypto';

export function n8nWorkflow(world: string, reads: number) {
  const key = "{{ $('node 0').first().json.body.input.key }}";
  const call = (url: string) => ['httpRequest', 4.2, { url }];
  const chain = [
    ['webhook', 2, { httpMethod: 'POST', path: `r${reads}` }],
    ...Array(reads).fill(call(`${world}/read`)),
    call(`=${world}/card/${key}/{{ encodeURIComponent($execution.resumeUrl) }}`),
    ['wait', 1.1, { httpMethod: 'POST', resume: 'webhook' }],
    call(`=${world}/write/${key}`),
  ];
  const nodes = [];
  const connections = {};
  for (const [n, [kind, typeVersion, parameters]] of chain.entries()) {
    const name = `node ${n}`;
    nodes.push({
      name,
      id: randomUUID(),
      webhookId: randomUUID(),
      type: `n8n-nodes-base.${kind}`,
      typeVersion,
      parameters,
      position: [n * 200, 0],
    });
    if (n > 0) connections[`node ${n - 1}`] = { main: [[{ node: name, type: 'main', index: 0 }]] };
  }
  return {
    id: `r${reads}`,
    name: `${reads} reads`,
    active: false,
    settings: { executionOrder: 'v1' },
    nodes,
    connections,
  };
}
