import type { Page } from 'playwright-core';
import { eventually } from '../support/wait.ts';
import { button, expectAccessible, journeys, panelStage, PHONE, sees } from './browser.ts';
import { drag, field, LAUNCH, middleOf, node, nodeSays } from './studio-fixtures.ts';

journeys('the Studio', () => {
  const at = panelStage(() => ({ members: { ada: { role: 'operator' }, vera: { role: 'viewer' } } }));
  const automation = (name: string, more = {}) =>
    at.server.admin.automations.save(name, { name, steps: [at.get('look', '/look')], ...more });
  const draft = (name: string) => at.server.admin.orchestrations.get(name);
  const dialog = (page: Page) => page.getByRole('dialog');
  async function launch(name: string, path = `/orchestrations/${name}`, options = {}): Promise<Page> {
    const { orchestrations } = await at.server.as('ada');
    await orchestrations.save(name, LAUNCH);
    await orchestrations.publish(name);
    return at.open('ada', path, options);
  }
  async function retype(page: Page, text: string): Promise<void> {
    await page.getByRole('textbox', { name: 'YAML' }).press('Control+a');
    await page.keyboard.press('Backspace');
    await page.keyboard.insertText(text);
  }
  async function save(page: Page, revision: number): Promise<void> {
    await page.keyboard.press('Control+s');
    await sees(page, `Saved as revision ${revision}`);
  }
  beforeAll(() =>
    Promise.all(
      ['plan-launch', 'build-launch', 'announce', 'collect-feedback', 'weekly-report'].map((name) => automation(name)),
    ),
  );

  it('makes and publishes a graph by drag and drop', async () => {
    const page = await at.open('ada', '/orchestrations');
    await sees(page, 'No orchestrations yet');
    await button(page, 'New orchestration').click();
    await field(page, 'Name').fill('dragged');
    await button(page, 'Create').click();
    const [x, y] = await middleOf(node(page, 'done'));

    await field(page, 'Search the palette').fill('weekly');
    await drag(page, await middleOf(button(page, 'Add weekly-report')), [x, y - 200]);
    await nodeSays(page, 'weekly-report', 'problem');
    expect(await button(page, 'Publish').isDisabled()).toBe(true);

    await drag(page, await middleOf(node(page, 'weekly-report').locator('.source')), [x + 40, y]);
    await field(page, 'Transition').fill('reported');
    await field(page, 'Approval boundary').check();
    await field(page, 'Quorum').fill('9');
    await sees(page, /needs 9 approvers/);
    await page.locator('.edge-label.tone-bad').waitFor();
    await expectAccessible(page, 'studio-problem');
    await field(page, 'Quorum').fill('2');
    await field(page, 'Artifact contract').check();
    await field(page, 'Artifact type').fill('report');
    await page.getByRole('textbox', { name: 'Artifact schema' }).fill('{"type": "object"}');
    await drag(page, [x, y], [x + 120, y + 80]);

    await button(page, 'Publish').click();
    await button(dialog(page), 'Publish').click();
    await sees(page, 'Version 1 published');
    const { root, nodes, edges } = (await at.server.admin.orchestrations.version('dragged', 1)).definition;
    expect(root).toBe('weekly-report');
    expect(edges).toEqual([
      {
        from: root,
        transition: 'reported',
        to: 'done',
        approval: { quorum: 2 },
        artifact: { type: 'report', schema: { type: 'object' } },
      },
    ]);
    expect(nodes.done.position.x - nodes[root].position.x).toBeGreaterThan(60);
    expect(nodes.done.position.y - nodes[root].position.y).toBeGreaterThan(220);
  });

  it('does the same with the keyboard alone', async () => {
    const page = await at.open('ada', '/orchestrations');
    const { keyboard } = page;
    const tabTo = (target, key = 'Tab') =>
      eventually(async () => (await target.evaluate((one) => one === document.activeElement)) || keyboard.press(key));
    async function press(target): Promise<void> {
      await tabTo(target);
      await keyboard.press('Enter');
    }
    async function fillIn(key: string, text: string): Promise<void> {
      await keyboard.press(key);
      await dialog(page).waitFor();
      await keyboard.type(text);
      await dialog(page).waitFor({ state: 'detached' });
    }
    async function connect(to: string): Promise<void> {
      await keyboard.press('t');
      await tabTo(field(dialog(page), 'To'));
      await keyboard.type(to);
      await fillIn('Tab', '\n');
    }
    await tabTo(button(page, 'New orchestration'));
    await fillIn('Enter', 'typed\n');
    await button(page, 'Add announce').waitFor();
    await fillIn('n', 'announce\n');
    await fillIn('n', 'timer\n');
    await connect('done');
    await press(node(page, 'announce'));
    await connect('timer');

    await press(node(page, 'timer'));
    await keyboard.press('Shift+ArrowRight');
    await keyboard.press('i');
    await tabTo(field(page, 'Id'));
    await keyboard.type('cool_off\n');
    await tabTo(field(page, 'Duration'));
    await keyboard.type('2d');
    await tabTo(button(page, 'Outline'), 'Shift+Tab');
    await keyboard.press('Enter');
    await press(button(page, 'Delete done'));
    await sees(page, /\d problems/);
    await keyboard.press('Control+z');
    await sees(page, 'on woken go to done');
    await eventually(() => button(page, 'Publish').isEnabled());
    await tabTo(button(page, 'Publish'), 'Shift+Tab');
    await keyboard.press('Enter');
    await eventually(() => button(dialog(page), 'Publish').isEnabled());
    await press(button(dialog(page), 'Publish'));
    await sees(page, 'Version 1 published');

    const { nodes, edges } = (await draft('typed')).definition;
    expect(edges).toEqual([
      { from: 'cool_off', transition: 'woken', to: 'done' },
      { from: 'announce', transition: 'next', to: 'cool_off' },
    ]);
    expect(nodes.cool_off).toEqual({
      wait: { timer: '2d' },
      position: { ...nodes.cool_off.position, x: nodes.done.position.x + 32 },
    });
  });

  it('renames, deletes and undoes, tries a transition, and keeps comments and versions', async () => {
    const page = await launch('launch');
    await page.locator('.edge-label', { hasText: 'planned' }).click();
    await page.getByRole('textbox', { name: 'Artifact schema' }).waitFor({ state: 'attached' });
    await expectAccessible(page, 'studio');

    await node(page, 'plan').click();
    await field(page, 'Id').fill('build');
    await sees(page, 'There is already a node called build');
    await field(page, 'Id').fill('draw_up');
    await node(page, 'legal').click();
    await expectAccessible(page, 'studio-wait');
    await page.keyboard.press('Delete');
    await nodeSays(page, 'announce', 'problem');
    await button(page, /^\d problems$/).click();
    await expectAccessible(page, 'studio-problems');
    await button(page, 'Undo').click();
    await button(page, 'Redo').click();
    await node(page, 'legal').waitFor({ state: 'detached' });
    await button(page, 'Undo').click();

    await button(page, 'Dry run').click();
    await field(page, 'From').selectOption('draw_up');
    await button(page, 'Save and try it').click();
    await sees(page, 'needs an artifact of type "plan"');
    await field(page, 'Artifact type').fill('plan');
    await field(page, 'Artifact value').fill('{"text": "Ship it"}');
    await button(page, 'Try it').click();
    await sees(page, 'It would go to build');
    await sees(page, 'People approve first');
    await button(page, 'Outline').click();
    await expectAccessible(page, 'studio-outline');
    const { source, definition } = await draft('launch');
    expect(source).toContain('draw_up: { automation: plan-launch } # the model writes this');
    expect(source).toContain('# A plan costs money to build.');
    expect(JSON.stringify(definition)).toBe(
      JSON.stringify((await at.server.admin.orchestrations.version('launch', 1)).definition).replace(
        /(?<!"type":)"plan"/g,
        '"draw_up"',
      ),
    );

    await button(page, 'Versions').click();
    await sees(page, 'Added node draw_up');
    await expectAccessible(page, 'studio-versions');
    await button(page, 'Copy to the draft: version 1').click();
    await node(page, 'plan').waitFor();

    await button(page, 'Edit as YAML').click();
    await retype(page, 'root: [');
    await button(dialog(page), 'Save draft').click();
    await dialog(page).getByRole('alert').waitFor();
    await retype(page, LAUNCH.replaceAll('abandoned', 'given_up'));
    await button(dialog(page), 'Save draft').click();
    await node(page, 'given_up').waitFor();
    await sees(page, 'Saved as revision 3');

    await button(page, 'Edit as YAML').click();
    await retype(page, LAUNCH.replaceAll('abandoned', 'given_up').replace('14d', '1d'));
    await at.server.admin.orchestrations.save('launch', LAUNCH);
    await node(page, 'abandoned').waitFor();
    await button(dialog(page), 'Save draft').click();
    await button(page, 'Review and merge').click();
    await button(page, 'Merge').click();
    await save(page, 5);
    expect((await draft('launch')).definition.nodes).toMatchObject({
      abandoned: {},
      legal: { wait: { timeout: '1d' } },
    });
  });

  it('loses nothing to a reload, or to another author who saves first', async () => {
    const page = await launch('shared');
    await field(page, 'Most hops').fill('30');
    await field(page, 'Deadline').fill('10d');
    await field(page, 'Most cost').fill('5');
    await page.reload();
    await sees(page, 'Unsaved edits');
    await field(page, 'Description').fill('Undone later');

    await at.server.admin.orchestrations.save(
      'shared',
      LAUNCH.replace('max_hops: 20, deadline: 90d, max_tokens: 5000', 'max_hops: 40, deadline: 20d, max_tokens: 900'),
    );
    await sees(page, 'admin saved revision 2 while you were editing');
    await page.keyboard.press('Control+s');
    await button(page, 'Review and merge').click();
    await page.getByRole('radio', { name: 'Theirs: 40' }).check();
    await expectAccessible(page, 'studio-merge');
    await button(page, 'Merge').click();
    await button(page, 'Undo').click();
    await save(page, 3);
    const { policy, description } = (await draft('shared')).definition;
    expect(policy).toEqual({ max_hops: 40, deadline: '10d', max_tokens: 900, max_cost: 5 });
    expect(description).toMatch(/^Plan a launch/);

    await at.server.admin.orchestrations.save('shared', LAUNCH.replaceAll('legal', 'counsel'));
    await node(page, 'counsel').waitFor();
    await sees(page, 'Saved as revision 4');
  });

  it('filters the library, and refreshes and republishes what is stale', async () => {
    const page = await launch('aging', '/orchestrations');
    const names = (...expected: string[]) =>
      eventually(async () => {
        const shown = await page.locator('tbody a').allTextContents();
        expect(shown.filter((name) => ['aging', 'broken'].includes(name))).toEqual(expected);
        return true;
      });
    await at.server.admin.orchestrations.save(
      'broken',
      LAUNCH.replace('automation: announce', 'automation: nowhere').replace('build-launch', 'plan-launch'),
    );
    await automation('build-launch', { description: 'Changed' });
    await sees(page, '1 problem');
    await expectAccessible(page, 'library');
    for (const [filter, name] of Object.entries({
      Draft: 'broken',
      Published: 'aging',
      Invalid: 'broken',
      Stale: 'aging',
    })) {
      await button(page, filter).click();
      await names(name);
    }
    await page.getByRole('link', { name: 'aging' }).click();
    await nodeSays(page, 'build', '1 problem');
    await button(page, 'Refresh and republish').click();
    await sees(page, 'Changed pin of build-launch');
    await expectAccessible(page, 'studio-publish');
    await button(dialog(page), 'Publish').click();
    await sees(page, 'Version 2 published');
    expect((await at.server.admin.orchestrations.version('aging', 2)).pins['build-launch']).toBe(2);

    await page.goBack();
    // The list is first drawn from the cache, and archiving an old revision is rightly refused.
    await page
      .getByRole('row', { name: /^aging/ })
      .getByRole('cell', { name: '2', exact: true })
      .waitFor();
    await button(page, 'Archive aging').click();
    await names('broken');
    await button(page, 'Archived').click();
    await page.getByRole('link', { name: 'aging' }).click();
    await button(page, 'Restore').click();
    await button(page, 'Save draft').waitFor();
  });

  it('works at phone width, and lets a viewer look but not touch', async () => {
    const phone = await launch('pocket', '/orchestrations', PHONE);
    await phone.getByRole('link', { name: 'pocket' }).waitFor();
    await expectAccessible(phone, 'library-phone');
    await phone.getByRole('link', { name: 'pocket' }).tap();
    await node(phone, 'build').tap();
    await expectAccessible(phone, 'studio-phone');
    await button(phone, 'Add a node').tap();
    await button(dialog(phone), 'Add Pause for review').tap();
    await button(phone, 'Save draft').tap();
    await sees(phone, 'Saved as revision 2');
    expect((await draft('pocket')).definition.nodes.review).toEqual({ terminal: 'pause' });

    const page = await at.open('vera', '/orchestrations/pocket');
    await sees(page, 'You can look');
    await node(page, 'build').click();
    await page.keyboard.press('ArrowRight');
    await page.keyboard.press('Delete');
    expect(await field(page, 'Id').isDisabled()).toBe(true);
    expect(await button(page, /Publish|Save draft|Add a node|Delete node|Discard/).count()).toBe(0);
    await button(page, 'Dry run').click();
    await field(page, 'Transition').fill('built');
    await button(page, 'Try it').click();
    await sees(page, 'It would go to legal');
  });
});
