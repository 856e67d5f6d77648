import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { chromium } from 'playwright-core';
import type { Page } from 'playwright-core';
import which from 'which';
import type { Server } from '../support/server.ts';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const PLACES = [chromium.executablePath(), '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome'];

const find = (): string | undefined =>
  process.env.TOLLGATE_CHROMIUM ??
  NAMES.map((name) => which.sync(name, { nothrow: true })).find(Boolean) ??
  PLACES.find(existsSync);

/** Installs it where that needs no question: as root, with apt. */
export function chromiumPath(): string {
  if (!find() && process.getuid?.() === 0 && which.sync('apt-get', { nothrow: true })) {
    // Test files run side by side, and apt takes one caller at a time.
    execSync(`flock /run/tollgate-apt.lock sh -c 'apt-get update -qq && apt-get install -qq --yes chromium'`, {
      env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
      stdio: ['ignore', 'ignore', 'inherit'],
    });
  }
  const path = find();
  if (path) return path;
  throw new Error(
    'The control panel’s tests need Chromium or Chrome. Install it (`sudo apt-get install chromium`, or ' +
      '`npx playwright-core install chromium`), or set TOLLGATE_CHROMIUM to its path.',
  );
}

export const launchChromium = () =>
  chromium.launch({ executablePath: chromiumPath(), args: ['--disable-gpu', '--disable-quic'] });

export const DESKTOP = { viewport: { width: 1360, height: 860 } };

/** Gives a page that has not loaded yet a session, without the clicks. */
export async function signIn(page: Page, server: Server, member: string): Promise<void> {
  const secret = (await server.admin.sessions.link(member)).url.split('/').at(-1);
  const { csrf_token } = await (await page.request.post(`${server.url}/sign-in`, { data: { secret } })).json();
  // Only once, so that signing out holds.
  await page.addInitScript(
    `if (!sessionStorage.seen) localStorage['tollgate.csrf/'] = sessionStorage.seen = '${csrf_token}'`,
  );
}
