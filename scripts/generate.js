// Writes the editor schemas and docs/reference from the code. With --check, it fails if they are out of date instead.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { z } from 'zod';

// A check must not rebuild what running tests are using.
if (!process.argv.includes('--check')) await import('./setup.js');
const { Automation } = await import('../dist/core/automations/schema.js');
const { Orchestration } = await import('../dist/core/orchestrations/schema.js');
const { Config } = await import('../dist/core/config/schema.js');
const { filePages } = await import('./reference/files.js');
const { interfacePages } = await import('./reference/interfaces.js');
const { limitsPage } = await import('./reference/limits.js');

/** An editor sees `${NAME}` before it is replaced, so it fits any text in the config. */
function allowVariables({ jsonSchema }) {
  if (jsonSchema.type !== 'string' || !(jsonSchema.pattern || jsonSchema.format)) return;
  const { pattern, format } = jsonSchema;
  delete jsonSchema.pattern;
  delete jsonSchema.format;
  jsonSchema.anyOf = [{ pattern, format }, { pattern: String.raw`\$\{\w+\}` }];
}

// Draft 7 is the dialect that every YAML editor reads.
const editorSchema = (schema, override) =>
  JSON.stringify(z.toJSONSchema(schema, { io: 'input', target: 'draft-7', override }));

const pages = { ...filePages(Config, Automation, Orchestration), ...interfacePages(), limits: limitsPage() };
const FILES = {
  'schemas/automation.schema.json': editorSchema(Automation),
  'schemas/orchestration.schema.json': editorSchema(Orchestration),
  'schemas/tollgate.schema.json': editorSchema(Config, allowVariables),
  ...Object.fromEntries(Object.entries(pages).map(([name, text]) => [`docs/reference/${name}.md`, text])),
};

for (const [file, source] of Object.entries(FILES)) {
  const text = file.endsWith('.md') ? source : await format(source, { ...(await resolveConfig(file)), filepath: file });
  if (existsSync(file) && readFileSync(file, 'utf8') === text) continue;
  if (process.argv.includes('--check')) {
    console.error(`${file} is out of date. Run \`node scripts/generate.js\`.`);
    process.exitCode = 1;
  } else {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
}
