import { timeLeft } from '../../core/approvals/wording.ts';
import type { GrantScope } from '../../core/grants/schema.ts';
import { describeArguments, describeHolder } from '../../core/grants/wording.ts';
import { plain } from '../../core/visible.ts';
import { commandLine, connect } from '../connection.ts';
import { printList } from '../lists.ts';
import { print, styled } from '../output.ts';
import type { GlobalOptions } from '../output.ts';

interface GrantOptions extends GlobalOptions {
  when?: string;
  anyArgs?: boolean;
  scope?: GrantScope;
  for?: string;
  uses?: number;
  reason?: string;
}

export async function create(options: GrantOptions, approval_id: string): Promise<void> {
  const { anyArgs, when = anyArgs ? 'true' : undefined, scope, for: expires_after, uses: max_uses, reason } = options;
  const client = await connect(options);
  const grant = await client.grants.create({ approval_id, when, scope, expires_after, max_uses, reason });
  print(options, grant, () => [
    `${approval_id} is approved. ${grant.id} covers up to ${grant.max_uses} more calls in ${timeLeft(grant, Date.now())}:`,
    `  tool  ${plain(grant.tool)}`,
    `  args  ${plain(describeArguments(grant))}`,
    `  for   ${plain(describeHolder(grant))}`,
    'End it with:',
    `  ${styled('cyan', commandLine(options, `grant revoke ${grant.id}`))}`,
  ]);
}

export async function list(options: GlobalOptions & { all?: boolean; limit: number }): Promise<void> {
  const page = await (await connect(options)).grants.list({ all: options.all, limit: options.limit });
  printList(
    options,
    page,
    {
      GRANT: (grant) => grant.id,
      TOOL: (grant) => grant.tool,
      FOR: (grant) => describeHolder(grant),
      BY: (grant) => grant.created_by,
      USED: (grant) => `${grant.uses} of ${grant.max_uses}`,
      LEFT: (grant) => (grant.status === 'active' ? timeLeft(grant, Date.now()) : grant.status.replace('_', ' ')),
      ARGS: (grant) => describeArguments(grant),
    },
    `There are no ${options.all ? '' : 'active '}grants.`,
  );
}

export async function revoke(options: GlobalOptions, id: string): Promise<void> {
  const grant = await (await connect(options)).grants.revoke(id);
  print(options, grant, () => [`${grant.id} is revoked, after ${grant.uses} of ${grant.max_uses} uses.`]);
}
