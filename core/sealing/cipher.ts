import { createCipheriv, createDecipheriv, createHmac, createSecretKey, hkdfSync, randomBytes } from 'node:crypto';
import type { KeyObject } from 'node:crypto';

export const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const ALGORITHM = 'aes-256-gcm';

/** Gives the nonce, the ciphertext and the tag, in base64url. */
export function encrypt(
  key: KeyObject | Buffer,
  plain: Buffer,
  bound_to: string,
  nonce: Buffer = randomBytes(NONCE_BYTES),
): string {
  const cipher = createCipheriv(ALGORITHM, key, nonce).setAAD(Buffer.from(bound_to));
  return Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]).toString('base64url');
}

/** Undefined if the key, the binding or any bit differs. */
export function decrypt(key: KeyObject | Buffer, encrypted: string, bound_to: string): Buffer | undefined {
  const bytes = Buffer.from(encrypted, 'base64url');
  if (bytes.length < NONCE_BYTES + TAG_BYTES) return undefined;
  const decipher = createDecipheriv(ALGORITHM, key, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
  decipher.setAAD(Buffer.from(bound_to)).setAuthTag(bytes.subarray(-TAG_BYTES));
  const plain = decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES));
  try {
    decipher.final();
    return plain;
  } catch {
    return undefined;
  }
}

/** Where a value belongs. `kind` is its table and column. Without an `id`, equal texts seal alike and can be found. */
export interface Binding {
  tenant_id: string;
  kind: string;
  id?: string[];
}

const SEALED = /^sealed:(\d{1,9}):/;

/** The version of the data key that a stored value names. */
export function versionOf(stored: string): number | undefined {
  const digits = SEALED.exec(stored)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

const associated = ({ tenant_id, kind, id }: Binding): string => JSON.stringify([tenant_id, kind, id ?? null]);

export class DataKey {
  readonly #secret: Buffer;
  readonly #prefix: string;
  readonly #derived = new Map<string, KeyObject>();

  constructor(
    readonly version: number,
    secret: Buffer,
  ) {
    this.#secret = secret;
    this.#prefix = `sealed:${version}:`;
  }

  seal(text: string, binding: Binding): string {
    const [plain, bound_to] = [Buffer.from(text), associated(binding)];
    // A nonce that is a MAC of the text repeats only when the text does.
    const nonce = binding.id
      ? undefined
      : createHmac('sha256', this.#for(`nonce ${binding.kind}`))
          .update(bound_to)
          .update(plain)
          .digest();
    return this.#prefix + encrypt(this.#for(binding.kind), plain, bound_to, nonce?.subarray(0, NONCE_BYTES));
  }

  open(stored: string, binding: Binding): string | undefined {
    return decrypt(this.#for(binding.kind), stored.slice(this.#prefix.length), associated(binding))?.toString();
  }

  /** Each column has a key of its own, so GCM's bound of 2^32 random nonces holds for each apart. */
  #for(purpose: string): KeyObject {
    let key = this.#derived.get(purpose);
    if (!key) {
      key = createSecretKey(Buffer.from(hkdfSync('sha256', this.#secret, 'tollgate', purpose, KEY_BYTES)));
      this.#derived.set(purpose, key);
    }
    return key;
  }
}
