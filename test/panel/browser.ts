import { existsSync } from 'node:fs';
import { AxeBuilder } from '@axe-core/playwright';
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';
import { POSTGRES_URL } from '../support/postgres.ts';
import { stage } from '../support/stage.ts';
import { DESKTOP, launchChromium, signIn } from './chromium.ts';

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

/** The store makes no difference to a browser, so journeys run on SQLite only. Call `panelStage` inside it. */
export const journeys = POSTGRES_URL ? describe.skip : describe;

export const panelStage = (...settings: Parameters<typeof stage>) => withBrowser(stage(...settings));

/** Gives a stage one Chromium. A test fails if one of its pages throws, or breaks the content security policy. */
export function withBrowser<Stage extends ReturnType<typeof stage>>(shared: Stage) {
  let browser: Browser;
  const faults: string[] = [];
  beforeAll(async () => {
    if (!existsSync('dist/web/index.html')) throw new Error('Build the panel first: node scripts/build-web.js');
    browser = await launchChromium();
  }, 600_000);
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(() => browser?.close());

  /** A browser that has never been here. */
  async function visitor(options: BrowserContextOptions = {}): Promise<Page> {
    const context = await browser.newContext({
      ...DESKTOP,
      baseURL: shared.server.url,
      reducedMotion: 'reduce',
      ...options,
    });
    context.setDefaultTimeout(45_000);
    context.on('weberror', (fault) => faults.push(String(fault.error().stack)));
    context.on(
      'console',
      (message) =>
        /Content Security Policy/i.test(message.text()) &&
        faults.push(message.text() + JSON.stringify(message.location())),
    );
    return context.newPage();
  }

  /** Signs a member in, and opens a page such as `/approvals`. It resolves once the page is live. */
  async function open(member: string, path: string, options?: BrowserContextOptions): Promise<Page> {
    const page = await visitor(options);
    await signIn(page, shared.server, member);
    await page.goto(`/#${path}`);
    await page.locator('.pulse[data-state=live]').waitFor();
    return page;
  }

  return Object.assign(shared, { visitor, open });
}

export const button = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole('button', { name, exact: true });

/** Waits until the text is on screen. */
export const sees = (within: Page | Locator, text: string | RegExp) =>
  within.getByText(text).filter({ visible: true }).first().waitFor();

async function photograph(page: Page, name: string): Promise<void> {
  const folder = process.env.TOLLGATE_SCREENSHOTS;
  if (folder) await page.screenshot({ path: `${folder}/${name}.png` });
}

/**
 * In both themes, axe finds nothing serious, and the page does not scroll sideways.
 * With TOLLGATE_SCREENSHOTS set to a folder, it also leaves NAME-light.png and NAME-dark.png there.
 */
export async function expectAccessible(page: Page, name: string): Promise<void> {
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    await photograph(page, `${name}-${colorScheme}`);
    const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ['violations'] });
    // Only colours differ between the themes.
    const { violations } = await (colorScheme === 'dark' ? axe.withRules('color-contrast') : axe).analyze();
    const serious = violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary }) => `${colorScheme} ${id}: ${html} ${failureSummary}`),
      );
    expect(serious).toEqual([]);
  }
  await expectFitsWidth(page);
}

export async function expectFitsWidth(page: Page, name?: string): Promise<void> {
  if (name) await photograph(page, name);
  const overflow = await page.evaluate(() =>
    [document.documentElement, document.querySelector('main')].map((one) => one.scrollWidth - one.clientWidth),
  );
  expect(overflow).toEqual([0, 0]);
}

/** Replaces an editor's text, as pasting over it would. */
export async function typeCode(page: Page, name: string, text: string): Promise<void> {
  await page.getByRole('textbox', { name }).press('ControlOrMeta+a');
  await page.keyboard.press('Backspace');
  await page.keyboard.insertText(text);
}
