import { globSync, statSync } from 'node:fs';
import { ensureTemporal } from '../../dist/workers/temporal/binary.js';

const BUNDLE = 'dist/workflows.bundle.js';

export default async function setUp() {
  // `tsc` alone does not rebuild the bundle, and stale workflows hang on the results of newer activities.
  const changed = globSync('workflows/*.ts').find((file) => statSync(file).mtimeMs > statSync(BUNDLE).mtimeMs);
  if (changed) throw new Error(`${changed} is newer than ${BUNDLE}. Run \`npm run build\`.`);
  // Fetched once, here, because each test server has a home folder of its own.
  process.env.TOLLGATE_TEMPORAL_BIN = await ensureTemporal(console.log);
}
