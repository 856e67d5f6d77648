import { button, expectAccessible, journeys, panelStage, sees } from './browser.ts';

journeys('retry', () => {
  const fixture = panelStage();

  it('explains a rollback, continues on the latest version, and lists the attempts of the write', async () => {
    const { server, get, post } = fixture;
    const createVersion = (build: number, healthPath: string) => ({
      name: 'deploy',
      steps: [post('deploy', '/deploy', { build }, { skip_approval: true }), get('health', healthPath)],
      on_failure: [post('rollback', '/rollback', {}, { skip_approval: true })],
    });
    fixture.answer('/mistyped', 404);
    const { id } = await fixture.finish(createVersion(41, '/mistyped'));
    await server.admin.automations.save('deploy', createVersion(42, '/health'));

    const page = await fixture.open('admin', `/runs/${id}`);
    await button(page, 'Retry').click();
    const dialog = page.getByRole('dialog');
    await dialog.getByRole('checkbox').check();
    await button(dialog, 'Retry the run').click();
    await sees(dialog, 'may have been rolled back');
    await expectAccessible(page, 'retry-dialog');
    await dialog.getByLabel('Start from').selectOption('deploy');
    await button(dialog, 'Retry the run').click();
    await sees(page, 'Before the retry');

    const question = await server.gate(id);
    await page.goto(`/#/approvals/${question.id}`);
    await sees(page.getByRole('table', { name: 'Attempts of this write' }), 'Took effect');
    await sees(page, 'A different call');
    await expectAccessible(page, 'uncertain-write');
    await fixture.approve(question, { choice: 'run_again' });
    expect(await server.ended(id)).toMatchObject({ status: 'succeeded', version: 2 });
    expect(fixture.sent('/deploy')).toEqual([{ build: 41 }, { build: 42 }]);
  });
});
