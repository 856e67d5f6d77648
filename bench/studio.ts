import { DESKTOP, launchChromium, signIn } from '../test/panel/chromium.ts';
import { middleOf, node } from '../test/panel/studio-fixtures.ts';
import { Server } from '../test/support/server.ts';
import { median, timed } from './measure.ts';

const [NODES, ACROSS, FRAMES] = [300, 15, 120];

/** Rows of waits, each with a way on, a way down and, from every fifth, a way back. */
function grid() {
  const wait = { approval: { decisions: ['on', 'down', 'back'] } };
  const [nodes, edges] = [{}, []];
  for (let n = 0; n < NODES; n++) {
    const position = { x: (n % ACROSS) * 320, y: Math.floor(n / ACROSS) * 136 };
    nodes[`n${n}`] = n === NODES - 1 ? { terminal: 'complete', position } : { wait, position };
    const ways = { on: n + 1, down: n + ACROSS, back: n % 5 === 0 ? n - ACROSS : -1 };
    for (const [transition, to] of Object.entries(ways))
      if (to >= 0 && to < NODES) edges.push({ from: `n${n}`, transition, to: `n${to}` });
  }
  return { name: 'grid', root: 'n0', nodes, edges };
}

/** Runs in the page: moves the held mouse once in each frame, and gives the time between frames. */
const circle = (x: number, y: number) => `new Promise((done) => {
  const gaps = [];
  let last;
  requestAnimationFrame(function frame(now) {
    if (last) gaps.push(now - last);
    last = now;
    const [clientX, clientY] = [${x} + 70 * Math.sin(gaps.length / 6), ${y} + 70 * Math.cos(gaps.length / 6)];
    const move = { clientX, clientY, buttons: 1, bubbles: true, view: window, pointerId: 1, isPrimary: true };
    document.querySelector('.react-flow__node.dragging').dispatchEvent(new PointerEvent('pointermove', move));
    document.querySelector('.react-flow__node.dragging').dispatchEvent(new MouseEvent('mousemove', move));
    gaps.length < ${FRAMES} ? requestAnimationFrame(frame) : done(gaps);
  });
})`;

/** Drags one node of 300 in Chromium with no GPU. Times are in milliseconds, and a frame at 60 Hz is 16.7. */
export async function studio() {
  const [server, browser] = await Promise.all([Server.start(), launchChromium()]);
  try {
    const graph = grid();
    await server.admin.orchestrations.save('grid', graph);
    const page = await browser.newPage(DESKTOP);
    await signIn(page, server, 'admin');
    const open = await timed(async () => {
      await page.goto(`${server.url}/#/orchestrations/grid`);
      await node(page, 'n16').waitFor();
    });
    const devtools = await page.context().newCDPSession(page);
    await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
    const busy = async () =>
      (await devtools.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration').value * 1000;

    const results = {};
    for (const [view, id] of [
      ['close up', 'n16'],
      ['all in view', 'n157'],
    ]) {
      if (view === 'all in view') await page.getByRole('button', { name: 'Fit the graph' }).click();
      await node(page, id).hover();
      const [x, y] = await middleOf(node(page, id));
      await page.mouse.down();
      await page.mouse.move(x, y + 20, { steps: 3 });
      const before = await busy();
      const gaps = (await page.evaluate<number[]>(circle(x, y))).sort((a, b) => a - b);
      const work = (await busy()) - before;
      const [endX] = await middleOf(node(page, id));
      if (Math.abs(endX - x) < 30) throw new Error('The node did not follow the mouse.');
      const drop = await timed(async () => {
        await page.mouse.up();
        await page.evaluate('new Promise((done) => requestAnimationFrame(() => setTimeout(done)))');
      });
      results[`${NODES} nodes, ${graph.edges.length} edges, ${view}`] = {
        open: median([open]),
        'frame, median': median(gaps),
        'frame, p95': median([gaps[Math.floor(FRAMES * 0.95)]]),
        'main thread per frame': median([work / FRAMES]),
        drop: median([drop]),
      };
    }
    return results;
  } finally {
    await browser.close();
    await server.remove();
  }
}
