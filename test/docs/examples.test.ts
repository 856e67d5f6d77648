// Follows each page of the manual. A page that starts no server of its own is a tenant of one shared server.
import { randomBytes, randomUUID } from 'node:crypto';
import { chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse } from 'yaml';
import { isObject } from '../../core/json.ts';
import { MAIN, Project, Server } from '../support/server.ts';
import { startOutside } from './outside.ts';
import type { Outside } from './outside.ts';
import { all, BLOCKS, fileOf, isRun, kindOf, nameOf } from './pages.ts';
import type { Block } from './pages.ts';
import { Reader } from './reader.ts';
import { SCENES } from './scenes.ts';

const RUN = BLOCKS.filter(isRun);
const isConfig = (block: Block) => kindOf(block) === 'config';
const isStep = (block: Block) => !['config', 'file'].includes(kindOf(block));
const blocksOf = (page: string) => RUN.filter((block) => block.page === page);
const hasOwnServer = (page: string) => blocksOf(page).some(({ text }) => /tollgate serve|npm start/.test(text));
const SECRETS = Object.fromEntries(
  RUN.flatMap(({ text }) => all(text, /\$\{(\w+)\}/g)).map((name) => [name, randomUUID()]),
);

const merged = (a: any, b: any) =>
  isObject(a) && isObject(b)
    ? { ...a, ...Object.fromEntries(Object.keys(b).map((key) => [key, merged(a[key], b[key])])) }
    : Array.isArray(a)
      ? [...a, ...b]
      : b;

let outside: Outside;
let server: Server;
const projects: Project[] = [];
const tenants: Record<string, { config: string; admin_token: string }> = {};
const readers = new Map<string, Reader>();

/** A folder in which Tollgate is installed, with the page's files and these of its configs. */
function furnish(key: string, page: string, configs: Block[], isTenant = true): Project {
  const [project, scene] = [new Project(), SCENES[nameOf(page)] ?? {}];
  projects.push(project);
  const config = [scene.config ?? {}, ...configs.map(({ text }) => parse(outside.localise(text)))].reduce(merged, {
    tenant: { org_id: key },
    http: { allow: [outside.world.host] },
  });
  for (const model of Object.values<any>(config.models ?? {})) model.base_url ??= outside.model.url;
  const path = project.write('tollgate.yaml', config);

  for (const [file, text] of Object.entries(scene.files ?? {})) project.write(file, text);
  for (const block of blocksOf(page).filter(fileOf)) project.write(fileOf(block), block.text);
  // Without this, curl succeeds whatever the answer.
  project.write('home/.curlrc', 'fail\n');
  project.write('package.json', '{ "type": "module" }');
  chmodSync(project.write('bin/tollgate', `#!/bin/sh\nexec "${process.execPath}" "${MAIN}" "$@"\n`), 0o755);
  mkdirSync(join(project.folder, 'node_modules'));
  symlinkSync(resolve('.'), join(project.folder, 'node_modules/tollgate'));

  const admin_token = randomUUID();
  Object.assign(project.env, SECRETS, {
    TOLLGATE_API_TOKEN: admin_token,
    PATH: `${project.folder}/bin:${project.env.PATH}`,
  });
  if (isTenant) tenants[key] = { config: path, admin_token };
  return project;
}

const FOLLOWED = [...new Set(RUN.filter((block) => !isConfig(block)).map(({ page }) => page))];
const CONFIGS = RUN.filter(isConfig).map((block, index) => ({ ...block, key: `config-${index}` }));

beforeAll(async () => {
  outside = await startOutside();
  for (const page of FOLLOWED) {
    // A config below the page's last step is an alternative, which those steps do not assume.
    const blocks = blocksOf(page);
    const assumed = blocks
      .slice(
        0,
        blocks.findLastIndex((block) => !isConfig(block)),
      )
      .filter(isConfig);
    const project = furnish(nameOf(page).toLowerCase(), page, assumed, !hasOwnServer(page));
    readers.set(page, new Reader(project, outside, SCENES[nameOf(page)] ?? {}));
  }
  for (const block of CONFIGS)
    furnish(block.key, block.page, [block]).write('sealing.key', randomBytes(32).toString('base64'));
  server = await Server.start({ tenants }, { env: SECRETS });
}, 180_000);

afterAll(async () => {
  await Promise.all([...readers.values()].map((reader) => reader.stop()));
  await server?.remove();
  await Promise.all([outside.close(), ...projects.map((project) => project.remove())]);
});

it.each(CONFIGS)('serves a tenant from $key, in $page', async ({ key }) => {
  expect(await server.seenWith(tenants[key].admin_token).admin.me()).toMatchObject({ role: 'admin' });
});

it.concurrent.each(FOLLOWED)(
  'runs the examples of %s',
  async (page) => {
    const reader = readers.get(page);
    if (!hasOwnServer(page)) {
      reader.project.env.TOLLGATE_URL = server.url;
      reader.signed_url = `${server.url}/t/${nameOf(page)}`;
    }
    const steps = blocksOf(page).filter(isStep);
    // A page's Python is one program.
    const python = steps.filter(({ language }) => language === 'python');
    for (const block of steps.filter((block) => !python.includes(block))) await reader.follow(block);
    if (python.length > 0) await reader.follow({ ...python[0], text: python.map(({ text }) => text).join('\n') });
    await reader.finish();
    await reader.stop();
  },
  600_000,
);
