import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { invalid, Refusal } from '../../core/errors.ts';
import type { Artifact } from '../../core/goals/artifacts.ts';
import { measure, tooLarge } from '../../core/json.ts';
import { LIMITS } from '../../core/limits.ts';
import { locateInside } from '../../tools/files/workspace.ts';
import type { Tenant } from '../tenant.ts';

const refusal = (key: keyof Artifact, message: string): Refusal =>
  invalid('The artifact', [{ path: ['artifact', key], message }]);

/** The one check on every artifact, whoever gives it. A file's artifact comes back with the file's digest. */
export async function admitArtifact(
  { workspace }: Tenant,
  artifact: Artifact | undefined,
): Promise<Artifact | undefined> {
  if (!artifact) return undefined;
  const { value = null, path, digest: claimed } = artifact;
  if (measure('The artifact’s value', value) > LIMITS.artifact_bytes)
    throw tooLarge('The artifact’s value', LIMITS.artifact_bytes);
  if (path === undefined) {
    if (claimed !== undefined) throw refusal('digest', 'A digest is of a file. Give its `path`.');
    return artifact;
  }
  const file = await locateInside(workspace, path);
  const found = await stat(file).catch(() => undefined);
  if (!found?.isFile()) throw refusal('path', `There is no file "${path}" in the workspace.`);
  if (found.size > LIMITS.artifact_file_bytes) throw tooLarge('The artifact’s file', LIMITS.artifact_file_bytes);
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash).catch(() => {
    throw refusal('path', `"${path}" cannot be read.`);
  });
  const hex = hash.digest('hex');
  if (claimed !== undefined && claimed.toLowerCase().replace(/^sha256:/, '') !== hex)
    throw refusal('digest', `"${path}" does not match this digest.`);
  return { ...artifact, digest: `sha256:${hex}` };
}
