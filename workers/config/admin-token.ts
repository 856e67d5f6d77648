import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Entry } from '@napi-rs/keyring';
import { messageOf, Refusal } from '../../core/errors.ts';
import { setting, USER_FOLDERS } from './places.ts';
import { readOrCreateSecret } from '../storage/secret-files.ts';

export interface FoundToken {
  token: string;
  source: string;
}

const TOKEN_FILE = join(USER_FOLDERS.config, 'token');
const KEYCHAIN = 'the system keychain';

/** The token that the environment gives, if it gives one. */
export async function givenToken(): Promise<FoundToken | undefined> {
  const [token, file] = [setting('TOLLGATE_API_TOKEN'), setting('TOLLGATE_API_TOKEN_FILE')];
  if (token) return checked(token, 'TOLLGATE_API_TOKEN');
  if (!file) return undefined;
  const { decodeText } = await import('../../core/documents/text.ts');
  try {
    return checked(decodeText(file, readFileSync(file)), file);
  } catch (error) {
    throw new Refusal('invalid', `TOLLGATE_API_TOKEN_FILE cannot be used: ${messageOf(error)}`);
  }
}

function checked(text: string, source: string): FoundToken {
  const token = text.trim();
  if (!/^[!-~]+$/.test(token))
    throw new Refusal('invalid', `${source} must hold one token, in ASCII and without spaces.`);
  return { token, source };
}

/** Undefined where there is no keychain, as on most servers. */
async function inKeychain<T>(use: (entry: Entry) => T): Promise<T | undefined> {
  try {
    const { Entry } = await import('@napi-rs/keyring');
    // The kernel's keyring, Linux's other store, forgets at each reboot.
    return use(new Entry('tollgate', TOKEN_FILE, { linux: { store: 'secret-service' } }));
  } catch {
    return undefined;
  }
}

/** The token that a server of this user made earlier. A file exists only where the keychain did not work, so it stands. */
export async function keptToken(): Promise<FoundToken | undefined> {
  if (existsSync(TOKEN_FILE)) return checked(readFileSync(TOKEN_FILE, 'utf8'), TOKEN_FILE);
  const token = await inKeychain((entry) => entry.getPassword());
  return token ? { token, source: KEYCHAIN } : undefined;
}

export async function ensureAdminToken(): Promise<FoundToken> {
  const found = (await givenToken()) ?? (await keptToken());
  if (found) return found;
  const token = `tg_${randomBytes(32).toString('base64url')}`;
  const kept = await inKeychain((entry) => {
    entry.setPassword(token);
    return entry.getPassword();
  });
  return kept
    ? { token: kept, source: KEYCHAIN }
    : checked(
        readOrCreateSecret(TOKEN_FILE, () => `${token}\n`),
        TOKEN_FILE,
      );
}
