import { stat } from 'node:fs/promises';
import { parseConfig } from '../../core/config/parse.ts';
import { Config, RELOADED } from '../../core/config/schema.ts';
import { messageOf, Refusal } from '../../core/errors.ts';
import { hashOf } from '../../core/json.ts';
import type { Directory } from '../../core/members/roles.ts';
import { alertAdmins } from '../../services/members/alert.ts';
import { applyRoster } from '../../services/members/roster.ts';
import type { Tenant } from '../../services/tenant.ts';
import { repeat } from '../chores.ts';
import { readDocument } from './documents.ts';

const LOOK_MS = 500;

/**
 * Keeps a tenant's members and policy in step with its file. The file is read, not watched, as editors and
 * Kubernetes replace it in ways that a watch can miss. Gives the function that stops it.
 */
export async function followConfig(tenant: Tenant, file: string): Promise<() => void> {
  const look = (): Promise<string | Refusal> => readDocument(file).catch((error: unknown) => error as Refusal);
  const readModifiedAt = (): Promise<number> =>
    stat(file).then(
      ({ mtimeMs }) => Math.floor(mtimeMs),
      () => 0,
    );
  let modified_at = await readModifiedAt();
  const first = await look();
  // A file that is missing or empty names no members. That must not revoke everyone.
  let hasRoster = typeof first === 'string' && first.trim() !== '';
  // What the start read may be older than this, so a file that says anything is taken once more.
  let taken = hasRoster ? undefined : String(first);
  let seen: string | undefined;
  let applied: Directory | undefined;

  async function followRoster(): Promise<void> {
    const { members, groups } = tenant.config;
    if (!hasRoster || (applied?.members === members && applied.groups === groups)) return;
    await applyRoster(tenant, { modified_at, previous: applied });
    applied = { members, groups };
  }
  await followRoster();

  return repeat(`Reloading ${file}`, LOOK_MS, tenant.log, async () => {
    const found = await look();
    // Half a file may be valid, and would remove members for good. So a change counts once it has been seen twice.
    const isSettled = String(found) === seen;
    seen = String(found);
    if (isSettled && seen !== taken) {
      if (await take(tenant, file, found)) [hasRoster, modified_at] = [true, await readModifiedAt()];
      taken = seen;
    }
    await followRoster();
  });
}

/** True if the file was used. */
async function take(tenant: Tenant, file: string, found: string | Refusal): Promise<boolean> {
  const { config, store, log } = tenant;
  let next: Config;
  try {
    if (found instanceof Refusal) throw found;
    if (!found.trim()) throw new Error('It is empty.');
    next = parseConfig(found, process.env).config;
    if (hashOf(next.tenant) !== hashOf(config.tenant)) throw new Error('It now names another tenant.');
  } catch (error) {
    log.error(tenant.redact(`${file} was not reloaded. ${messageOf(error)}`));
    const text = 'A change to tollgate.yaml was refused, so the earlier members and policy stand. The log says why.';
    await store.write((tx) => alertAdmins(tenant, tx, { type: 'config.refused', data: {}, text }));
    return false;
  }

  const changed = Config.keyof().options.filter((key) => JSON.stringify(next[key]) !== JSON.stringify(config[key]));
  if (changed.length === 0) return true;
  const sections = RELOADED.filter((key) => changed.includes(key));
  const needs_restart = changed.filter((key) => !(sections as string[]).includes(key));
  // Every service reads this one object, so they all change at the same instant.
  Object.assign(config, Object.fromEntries(sections.map((key) => [key, next[key]])));
  if (sections.length > 0) log.info(`Reloaded ${sections.join(', ')} from ${file}.`);
  if (needs_restart.length > 0) log.warn(`The change to ${needs_restart.join(', ')} in ${file} needs a restart.`);
  await store.write((tx) => tx.emit('config.reloaded', {}, { sections, needs_restart }));
  return true;
}
