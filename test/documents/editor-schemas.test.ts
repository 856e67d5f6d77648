import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import formats from 'ajv-formats';
import { parse } from 'yaml';

const read = (file: string) => readFileSync(file, 'utf8');
const validator = (name: string) =>
  formats.default(new Ajv({ strict: false })).compile(JSON.parse(read(`schemas/${name}.schema.json`)));
const [automation, config] = [validator('automation'), validator('tollgate')];

it('keeps the editor schemas in step with the formats', () => {
  const { status, stderr } = spawnSync(process.execPath, ['scripts/generate.js', '--check'], { encoding: 'utf8' });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
});

const examples = readdirSync('examples', { recursive: true, encoding: 'utf8' }).filter((file) => /\.yaml$/.test(file));
it.each(examples)('accepts the example %s', (file) => {
  const validate = file.endsWith('tollgate.yaml') ? config : automation;
  validate(parse(read(`examples/${file}`)));
  expect(validate.errors).toBeNull();
});

it('marks unknown keys and missing ones', () => {
  expect(automation({ name: 'a', steps: [{ id: 'a', tool: 'file.list', neds: [] }] })).toBe(false);
  expect(automation({ name: 'a', steps: [{ id: 'a' }] })).toBe(false);
  expect(config({ member: {} })).toBe(false);
});

it('accepts a variable where the config wants a host or a URL', () => {
  expect(config({ http: { allow: ['${API_HOST}'] }, mcp: { crm: { url: '${CRM_URL}' } } })).toBe(true);
  expect(config({ http: { allow: ['https://api.example.com'] } })).toBe(false);
});
