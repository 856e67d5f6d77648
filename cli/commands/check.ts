import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Plan } from '../../core/automations/schema.ts';
import type { ToolClass, ToolList } from '../../core/policy/schema.ts';
import type { Problem } from '../../core/problems.ts';
import { plain } from '../../core/visible.ts';
import { aboutFile, documentsAt } from '../../workers/config/documents.ts';
import { placesOf } from '../../workers/config/places.ts';
import { faultOf, print, problemLine, someOf, styled, table } from '../output.ts';
import type { GlobalOptions } from '../output.ts';
import { onServerOrHere } from '../rulebook.ts';
import type { LocalAutomations } from './orchestration-files.ts';

const orchestrationFiles = () => import('./orchestration-files.ts');

interface Checker {
  plan: (text: string) => Promise<Plan>;
  tools: () => Promise<ToolList>;
  /** Gives the warnings, or refuses. */
  orchestration: (text: string, local: LocalAutomations) => Promise<Problem[]>;
}

export function withChecker<T>(options: GlobalOptions, work: (checker: Checker) => Promise<T>): Promise<T> {
  return onServerOrHere(
    options,
    (server) =>
      work({
        plan: server.automations.plan,
        tools: server.tools.list,
        orchestration: async (text, local) =>
          (await orchestrationFiles()).settleServerCheck(text, await server.orchestrations.check(text), local),
      }),
    (rulebook) =>
      work({
        plan: async (text) =>
          (await (await import('../../services/automations/plan.ts')).planAutomation(rulebook, text)).plan,
        tools: async () => (await import('../../services/automations/tools.ts')).listTools(rulebook),
        orchestration: async (text, local) => (await orchestrationFiles()).checkOffline(text, rulebook.config, local),
      }),
  );
}

interface Report {
  file: string;
  valid: boolean;
  problems: Problem[];
  warnings: Problem[];
}

async function report(file: string, check: () => Promise<Problem[]>): Promise<Report> {
  try {
    return { file, valid: true, problems: [], warnings: await check() };
  } catch (error) {
    const { problems, detail } = faultOf(error);
    return { file, valid: false, problems: problems ?? [{ path: [], message: detail }], warnings: [] };
  }
}

/** With no files, it checks the config and the automations and orchestrations folders beside it. */
export async function validate(given: GlobalOptions, paths: string[]): Promise<number> {
  const isConfig = (file: string): boolean =>
    /^tollgate\.ya?ml$/i.test(basename(file)) || resolve(file) === placesOf(given).config_file;
  const options = { ...given, config: given.config ?? paths.find(isConfig) };
  const places = placesOf(options);
  const beside = ['automations', 'orchestrations']
    .map((folder) => relative('', join(dirname(places.config_file), folder)))
    .filter((folder) => existsSync(folder));
  const files = (paths.length === 0 ? beside : paths).flatMap(documentsAt).filter((file) => !isConfig(file));

  const reports: Report[] = [];
  if (places.config_was_named || existsSync(places.config_file)) {
    const { openRulebook } = await import('../../workers/config/rulebook.ts');
    const { loadSites } = await import('../../workers/config/sites.ts');
    const config = await report(options.config ?? basename(places.config_file), () =>
      loadSites(places).then(async () => (await openRulebook(places)).tools.close().then(() => [])),
    );
    if (!config.valid || files.length === 0 || paths.length === 0 || paths.some(isConfig)) reports.push(config);
  }
  const unchecked = reports.every(({ valid }) => valid) ? [] : files;
  if (files.length > unchecked.length) {
    const { automationsIn, isOrchestration } = await orchestrationFiles();
    let local: LocalAutomations | undefined;
    await withChecker(options, async (checker) => {
      const check = async (text: string): Promise<Problem[]> =>
        isOrchestration(text)
          ? checker.orchestration(text, (local ??= await automationsIn([...beside.flatMap(documentsAt), ...files])))
          : (await checker.plan(text)).warnings;
      for (const file of files) reports.push(await report(file, () => aboutFile(file, check)));
    });
  }
  const valid = reports.length > 0 && reports.every((one) => one.valid);
  print(options, { valid, files: reports, unchecked }, () =>
    reports.length === 0
      ? ['There is no tollgate.yaml here, and no file was named.']
      : [
          ...reports.flatMap(({ file, problems, warnings }) => [
            ...problems.map((problem) => problemLine(file, problem)),
            ...warnings.map((warning) => problemLine(file, warning, 'warning')),
            ...(problems.length === 0 ? [`${file}: ${styled('green', 'valid')}`] : []),
          ]),
          ...unchecked.map((file) => `${file}: not checked until the config is valid`),
        ],
  );
  return valid ? 0 : 1;
}

const GATES = { pass: 'passes', release: 'auto-approved', ask: 'asks', deny: 'denied' };

function explain({ reason, depends_on }: Pick<ToolClass, 'reason' | 'depends_on'>): string {
  return depends_on.length > 0 ? `${reason}; may change with: ${[...new Set(depends_on)].join('; ')}` : reason;
}

export async function plan(options: GlobalOptions, file: string): Promise<void> {
  const planned = await withChecker(options, (checker) => aboutFile(file, checker.plan));
  const asking = planned.steps.filter(({ gate }) => gate === 'ask').length;
  print(options, planned, () => [
    ...table(
      ['STEP', 'TOOL', 'GATE', 'WHO', 'WHY'],
      planned.steps.map((step) => [
        step.on_failure ? `${step.id} (on failure)` : step.id,
        step.tool,
        step.gate === 'ask' && step.risk !== 'normal' ? `asks (${step.risk} risk)` : GATES[step.gate],
        step.gate === 'ask' ? `${step.quorum} of ${someOf(step.approvers)}` : '',
        explain(step),
      ]),
    ),
    '',
    `${asking} of ${planned.steps.length} steps will ask.`,
    ...planned.warnings.map((warning) => problemLine(file, warning, 'warning')),
  ]);
}

export async function tools(options: GlobalOptions, pattern = ''): Promise<number> {
  const { matches } = await import('../../core/policy/judge.ts');
  const listed = await withChecker(options, (checker) => checker.tools());
  const items = listed.items.filter(({ name }) => matches(`${pattern}*`, name));
  print(options, { ...listed, items }, () => [
    ...table(
      ['TOOL', 'EFFECT', 'GATE', 'RISK', 'WHY'],
      items.map((tool) => [
        tool.name,
        tool.effect,
        GATES[tool.gate],
        tool.gate === 'pass' ? '' : tool.risk,
        explain(tool),
      ]),
    ),
    ...listed.unavailable.map(({ error }) => `${styled('red', 'error')}: ${plain(error)}`),
  ]);
  return listed.unavailable.length > 0 ? 1 : 0;
}
