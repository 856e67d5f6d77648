import { resolve } from 'node:path';

export const LOCAL_MODEL = 'Xenova/all-MiniLM-L6-v2';

/** What a test server needs to download the model, and a cache that outlasts it. */
export const modelEnvironment = () => ({
  XDG_CACHE_HOME: resolve('node_modules/.cache'),
  HF_ENDPOINT: process.env.HF_ENDPOINT,
  NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS,
});
