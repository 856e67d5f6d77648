import type { Locator, Page } from 'playwright-core';

export const node = (page: Page, id: string) => page.locator(`.react-flow__node[data-id="${id}"]`);
export const field = (within: Page | Locator, label: string) => within.getByLabel(label, { exact: true });

/** Waits until a screen reader would say this of the node. */
export const nodeSays = (page: Page, id: string, words: string) =>
  node(page, id)
    .and(page.locator(`[aria-label*="${words}"]`))
    .waitFor();

export async function middleOf(target: Locator): Promise<[x: number, y: number]> {
  const { x, y, width, height } = await target.boundingBox();
  return [x + width / 2, y + height / 2];
}

export async function drag(page: Page, from: [number, number], to: [number, number]): Promise<void> {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 6 });
  await page.mouse.up();
}

export const LAUNCH = `# How a product is launched.
description: Plan a launch, build it, and announce it once legal has signed off.
root: plan
nodes:
  plan: { automation: plan-launch } # the model writes this
  build: { automation: build-launch }
  legal:
    wait: { condition: legal-review, timeout: 14d, on_timeout: resume }
  announce: { automation: announce }
  abandoned: { terminal: fail }
  done: { terminal: complete }
edges:
  # A plan costs money to build.
  - from: plan
    transition: planned
    to: build
    artifact: { type: plan, schema: { type: object, required: [text] } }
    approval: { title: 'Build this plan?', expires_after: 2d }
  - { from: build, transition: replan, to: plan }
  - { from: build, transition: built, to: legal }
  - { from: legal, transition: woken, to: announce }
  - { from: legal, transition: timed_out, to: abandoned }
  - { from: announce, transition: announced, to: done }
policy: { max_hops: 20, deadline: 90d, max_tokens: 5000 }
`;
