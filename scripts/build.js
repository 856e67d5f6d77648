// Compiles the source and the control panel, then bundles the workflows so that no start has to.
import { execFileSync } from 'node:child_process';
import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';

rmSync('dist', { recursive: true, force: true });
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: 'inherit' });
execFileSync(process.execPath, ['scripts/build-web.js'], { stdio: 'inherit' });
chmodSync('dist/cli/main.js', 0o755);

// Bundled from the TypeScript, so that stack traces name its lines, with paths relative to the repository.
const { code } = await bundleWorkflowCode({
  workflowsPath: resolve('workflows/index.ts'),
  payloadConverterPath: resolve('core/payload-converter.ts'),
  logger: new DefaultLogger('WARN'),
  webpackConfigHook: (config) => ({
    ...config,
    output: { ...config.output, devtoolModuleFilenameTemplate: '[resource-path]' },
  }),
});
writeFileSync('dist/workflows.bundle.js', code);
