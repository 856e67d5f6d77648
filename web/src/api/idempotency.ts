import { useState } from 'react';

/** One for the life of a dialog, so that trying again after a lost answer starts nothing twice. */
export const useIdempotencyKey = (): string =>
  // `randomUUID` is missing on a page that is served over plain HTTP.
  useState(() => crypto.getRandomValues(new Uint32Array(4)).join('-'))[0];
