// Writes the Python SDK's types and methods from the OpenAPI document. With --check, it fails if they are out of date instead.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { methodsModule } from './python-methods.js';
import { Types } from './python-types.js';

const isCheck = process.argv.includes('--check');
// A check must not rebuild what running tests are using.
if (!isCheck) await import('./setup.js');
await import('./python-env.js');
const { openApiDocument } = await import('../dist/api/openapi.js');
const { ROUTES } = await import('../dist/api/routes.js');

const document = openApiDocument(ROUTES, '');
const types = new Types(document.components.schemas);
// The methods come first, because they name the types that have no name in the document.
const MODULES = { _api_generated: methodsModule(document, types), types_generated: types.module() };

const COMMAND = 'node scripts/generate-python.js';
for (const [name, source] of Object.entries(MODULES)) {
  const file = `sdk/python/tollgate/${name}.py`;
  const ruff = (input, ...args) =>
    execFileSync('.venv/bin/ruff', [...args, '--quiet', '--stdin-filename', file], { input, encoding: 'utf8' });
  const header = `"""Generated from the OpenAPI document by \`${COMMAND}\`. Do not edit."""`;
  const text = ruff(ruff(`${header}\n\n${source}\n`, 'check', '--fix-only'), 'format');
  if (existsSync(file) && readFileSync(file, 'utf8') === text) continue;
  if (!isCheck) writeFileSync(file, text);
  else {
    console.error(`${file} is out of date. Run \`${COMMAND}\`.`);
    process.exitCode = 1;
  }
}
