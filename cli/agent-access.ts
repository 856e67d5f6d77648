import { readFileSync } from 'node:fs';
import { DEFAULT_PORT } from '../core/network.ts';

export interface AgentOptions {
  url?: string;
  tokenFile?: string;
}

const setting = (name: string): string | undefined => [process.env[name]].find(Boolean);

function checked(text: string, source: string): string {
  const token = text.trim();
  if (/^[!-~]+$/.test(token)) return token;
  throw new Error(`${source} must hold one token, in ASCII and without spaces.`);
}

/** Other encodings are refused, as loading `decodeText` would slow every hook. */
export function tokenIn(file: string): string {
  const text = readFileSync(file, 'utf8');
  if (text.includes('\0')) throw new Error(`${file} is not UTF-8 text. Save it as UTF-8.`);
  return checked(text, file);
}

/**
 * Where an agent's helper finds the server, and what it shows there. It never looks for the kept admin token, and has
 * the server refuse any token but an agent's: the agent can read this one, and must not be able to approve with it.
 */
export function agentAccess({ url = setting('TOLLGATE_URL'), tokenFile }: AgentOptions): {
  url: string;
  token: string;
  headers: Record<string, string>;
} {
  const inline = tokenFile ? undefined : setting('TOLLGATE_API_TOKEN');
  const file = tokenFile ?? setting('TOLLGATE_API_TOKEN_FILE');
  const token = inline ? checked(inline, 'TOLLGATE_API_TOKEN') : file && tokenIn(file);
  if (!token) throw new Error('There is no token. Give an agent’s with --token-file or TOLLGATE_API_TOKEN.');
  return {
    url: (url ?? `http://127.0.0.1:${DEFAULT_PORT}`).replace(/\/+$/, ''),
    token,
    headers: { authorization: `Bearer ${token}`, 'tollgate-role': 'agent' },
  };
}
