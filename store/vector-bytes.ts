// A vector as SQLite, a backup and a sealed chunk keep it.

/** `signs` is a text of ones and zeros. */
export const packSigns = (signs: string): Buffer =>
  Buffer.from(signs.match(/.{1,8}/g)?.map((byte) => parseInt(byte, 2)) ?? []);

export const packNumbers = (numbers: number[]): Buffer => Buffer.from(Float32Array.from(numbers).buffer);

/** It copies the bytes, as a Buffer may start anywhere in a larger one. */
export const unpackNumbers = (bytes: Buffer): Float32Array => new Float32Array(new Uint8Array(bytes).buffer);
