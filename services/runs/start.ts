import { Refusal } from '../../core/errors.ts';
import { own } from '../../core/json.ts';
import { can } from '../../core/members/roles.ts';
import type { Directory } from '../../core/members/roles.ts';
import type { Run, StartRun } from '../../core/runs/schema.ts';
import type { RunState } from '../../core/runs/state.ts';
import { compiledVersion, latestVersion } from '../automations/versions.ts';
import { once } from '../once.ts';
import type { Caller, Tenant } from '../tenant.ts';
import { admitRun } from '../triggers/concurrency.ts';
import { getRun, presentRun } from './read.ts';

export const mayStart = (directory: Directory, member: string, automation: string): boolean =>
  can(directory, member, 'run.start') || (own(directory.members, member)?.may_run?.includes(automation) ?? false);

export async function startRun(tenant: Tenant, caller: Caller, name: string, request: StartRun): Promise<Run> {
  const { config, store } = tenant;
  if (!mayStart(config, caller.member, name)) {
    throw new Refusal(
      'forbidden',
      `${caller.member} may not start ${name}. That takes an operator, or ${name} in their may_run.`,
    );
  }
  const latest = await latestVersion(tenant, name);
  const version = request.version ?? latest;
  const automation = await compiledVersion(tenant, name, version);

  let started: RunState | undefined;
  const id = await store.write((tx) =>
    once(tx, caller, async () => {
      // An old version may have been replaced exactly because it let too much through.
      if (version !== latest && caller.role !== 'admin') {
        throw new Refusal('conflict', `${name} is now at version ${latest}. Only an admin may start an earlier one.`);
      }
      started = await admitRun(tx, automation, { version, input: request.input, requested_by: caller.member });
      return started.id;
    }),
  );
  return started ? presentRun(started, automation, [], null) : getRun(tenant, caller, id);
}
