import type { Problem } from '../core/problems.ts';

/** What each prefix of an id names, and the command that lists those or shows one. */
const IDS = [
  { prefix: 'apr_', kind: 'approval', command: 'pending' },
  { prefix: 'run_', kind: 'run', command: 'runs' },
  { prefix: 'goal_', kind: 'goal', command: 'goals' },
  { prefix: 'wait_', kind: 'wait', command: 'waits' },
  { prefix: 'grt_', kind: 'grant', command: 'grant list' },
  { prefix: 'tok_', kind: 'token', command: 'token list' },
];

function aboutMissing(detail: string): string | undefined {
  const [, kind, id = ''] = /^There is no (\w+) (\S+)\.$/.exec(detail) ?? [];
  if (kind === 'automation') return 'Give the path of its file, or save that first with `tollgate save FILE`.';
  if (kind === 'orchestration') return 'Publish its file with `tollgate orchestration publish FILE`.';
  const wanted = IDS.find((one) => one.kind === kind);
  if (!wanted) return undefined;
  const given = IDS.find(({ prefix }) => id.startsWith(prefix));
  const mixUp = given && given !== wanted ? `That id is for \`tollgate ${given.command}\`. ` : '';
  return `${mixUp}\`tollgate ${wanted.command}\` lists ${kind}s, with their whole ids.`;
}

function aboutProblem({ path: [key, name], message }: Problem): string | undefined {
  const isUnknown = message.startsWith('Unknown key') && name === undefined;
  if (isUnknown && key === 'nodes') return 'If this is an orchestration, use `tollgate orchestration publish FILE`.';
  if (isUnknown && key === 'steps') return 'If this is an automation, use `tollgate save FILE` or `tollgate run FILE`.';
  if (key === 'input' && name !== undefined && message === 'This is required.') return `Give it as -i ${name}=VALUE.`;
  if (key === 'choice' && message.startsWith('Choose')) return 'Give it with --choice.';
  return undefined;
}

/** The server words a refusal for every surface. This adds what to type on this one. */
export function adviceOn({ detail, problems = [] }: { detail: string; problems?: Problem[] }): string | undefined {
  if (/^\S+ may not decide /.test(detail))
    return 'This command acts as the member whose token is in TOLLGATE_API_TOKEN, or else as admin.';
  return aboutMissing(detail) ?? problems.map(aboutProblem).find(Boolean);
}
