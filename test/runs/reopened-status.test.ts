import { stage } from '../support/stage.ts';

const fixture = stage();
const { get, post } = fixture;

it('is waiting while a retried step asks, and the reopened items that need it are pending', async () => {
  fixture.answer('/item', 404);
  const { automations, runs } = fixture.server.admin;
  const loop = post('each', '/item', {}, { for_each: [1], skip_approval: true });
  const { id } = await fixture.finish({ name: 'reopened', steps: [get('first', '/first'), loop] });
  await automations.save('reopened', { name: 'reopened', steps: [post('first', '/first'), loop] });
  await runs.retry(id, { version: 'latest' });
  await fixture.server.gate(id);
  expect((await runs.get(id)).status).toBe('waiting');
});
