import { launchChromium, DESKTOP, signIn } from '../test/panel/chromium.ts';
import { Server } from '../test/support/server.ts';
import { median, sampled } from './measure.ts';

const [RUNS, GATES_EACH] = [20, 500];

/** Notes when each row's title is first in the page, by the clock that this process shares. */
const WATCH = `
  window.seen = {};
  new MutationObserver(() => {
    for (const title of document.querySelectorAll('.rows strong')) {
      if (title.textContent in seen) continue;
      seen[title.textContent] = undefined;
      requestAnimationFrame(() => (seen[title.textContent] = Date.now()));
    }
  }).observe(document, { childList: true, subtree: true });`;

/** The inbox in Chromium, with 10,000 approvals pending. */
export async function panel() {
  const server = await Server.start();
  const browser = await launchChromium();
  try {
    const step = {
      ...{ id: 'write', tool: 'file.write', args: { path: 'note-${{ item }}.txt', text: 'x' } },
      for_each: Array.from({ length: GATES_EACH }, (_, n) => n),
    };
    await server.admin.automations.save('many', { name: 'many', steps: [step] });
    await sampled(RUNS, () => server.admin.runs.start('many'));
    let pending = 0;
    for await (const { type } of server.admin.events.stream({ type: 'approval.requested,run.failed', cursor: '0' })) {
      if (type === 'run.failed') throw new Error('A run failed before its gates.');
      if (++pending === RUNS * GATES_EACH) break;
    }

    // Each load is by a new browser profile, with nothing cached.
    const load = async () => {
      const page = await browser.newPage(DESKTOP);
      await signIn(page, server, 'admin');
      await page.addInitScript(WATCH);
      await page.goto(server.url);
      const usable = await page.waitForFunction(
        () => (Object.values((globalThis as any).seen).find(Boolean) as number) - performance.timeOrigin || 0,
      );
      return { page, ms: await usable.jsonValue() };
    };
    const loads = await sampled(7, async () => {
      const { page, ms } = await load();
      await page.close();
      return ms;
    });

    const { page } = await load();
    await page.locator('.pulse[data-state=live]').waitFor();
    const arrivals = await sampled(21, async (n) => {
      const [title, askedAt] = [`New ${n}`, Date.now()];
      await server.admin.approvals.request({ title, args: {} });
      const shownAt = await page.waitForFunction((key) => (globalThis as any).seen[key] as number, title);
      return (await shownAt.jsonValue()) - askedAt;
    });
    const scriptBytes = await page.evaluate(() =>
      performance
        .getEntriesByType('resource')
        .reduce((sum, one: any) => sum + (one.name.endsWith('.js') ? one.encodedBodySize : 0), 0),
    );

    const row = (samples: number[], target: number) => ({
      median: median(samples),
      worst: Math.round(Math.max(...samples)),
      target,
    });
    return {
      'compressed script, KB': row([scriptBytes / 1000], 200),
      'cold load to first rows, ms': row(loads, 1000),
      'request sent to its row shown, ms': row(arrivals, 200),
    };
  } finally {
    await browser.close();
    await server.remove();
  }
}
