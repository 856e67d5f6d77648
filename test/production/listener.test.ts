import { once } from 'node:events';
import { connect } from 'node:net';
import { listen } from '../../workers/listener.ts';

it('finishes a request under way when it closes, and waits for no connection that was never used', async () => {
  const listener = await listen('127.0.0.1', 0);
  const spare = connect(Number(new URL(listener.url).port), '127.0.0.1').resume();
  await once(spare, 'connect');
  const arrived = new Promise<any>((resolve) => listener.serve((_, response) => resolve(response)));
  const answer = fetch(listener.url);
  const response = await arrived;

  const closed = listener.close(600_000);
  await once(spare, 'close');
  response.end('whole');
  expect(await (await answer).text()).toBe('whole');
  await closed;
});
