import { Server } from '../support/server.ts';
import { startWorld } from '../support/world.ts';

let server: Server, world: Awaited<ReturnType<typeof startWorld>>;
beforeAll(async () => {
  world = await startWorld();
  server = await Server.start({ http: { allow: [world.host] } });
});
afterAll(async () => {
  world.close();
  await server.remove();
});

it('lets reads pass, stops at the write, and makes exactly the approved call once', async () => {
  world.on('/orders/a%2F1', () => ({ total: 40 }));
  const id = await server.run(
    {
      inputs: { order: { type: 'string' } },
      steps: [
        { id: 'order', tool: 'http.get', args: { url: `${world.url}/orders/\${{ input.order }}` } },
        {
          id: 'pay',
          tool: 'http.post',
          args: { url: `${world.url}/refunds`, json: { amount: '${{ steps.order.json.total }}' } },
        },
      ],
      output: { status: '${{ steps.pay.status }}' },
    },
    { order: 'a/1' },
  );

  const gate = await server.gate(id);
  expect(gate).toMatchObject({ tool: 'http.post', args: { json: { amount: 40 } }, risk: 'normal', quorum: 1 });
  expect((await server.admin.runs.get(id)).status).toBe('waiting');
  expect(world.calls('/refunds')).toEqual([]);

  await server.admin.approvals.decide(gate.id, { decision: 'approve' });
  expect(await server.ended(id)).toMatchObject({ status: 'succeeded', output: { status: 200 } });
  expect(world.calls('/refunds').map(({ json }) => json)).toEqual([{ amount: 40 }]);
});
