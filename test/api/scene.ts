import { ROUTES } from '../../api/routes.ts';
import { newKeyFileText } from '../../tools/sealing/key-file.ts';
import { parlour } from '../conversations/scene.ts';
import { guestTenant } from '../support/tenants.ts';
import { startProtectedServer } from '../tools/protected-server.ts';
import { conversationRules } from './rules/conversations.ts';
import { goalRules } from './rules/goals.ts';
import { knowledgeRules } from './rules/knowledge.ts';
import { mcpLoginRules } from './rules/mcp-logins.ts';
import { memberRules } from './rules/members.ts';
import type { Rule, Scene } from './rules/rule.ts';
import { GATED, runRules } from './rules/runs.ts';
import { sealingRules } from './rules/sealing.ts';
import { storageRules } from './rules/storage.ts';

export { GATED };

/** Whom each route serves, by operation id, and how to make what it acts on. */
export const RULES = {
  ...runRules,
  ...goalRules,
  ...conversationRules,
  ...knowledgeRules,
  ...memberRules,
  ...sealingRules,
  ...mcpLoginRules,
  ...storageRules,
};

export interface Operation extends Rule {
  id: string;
  method: string;
  path: string;
  takesQuery: boolean;
}

export const OPERATIONS: Operation[] = ROUTES.map(({ id, method, path, query }) => ({
  ...{ id, method: method.toUpperCase(), path, takesQuery: Object.keys((query as any)?.shape ?? {}).length > 0 },
  ...RULES[id],
}));

/** One sealed server, with a member of each role, a model, and the automation `gated`. A rival tenant has the same members. */
export function office() {
  const roles = ['agent', 'viewer', 'approver', 'operator'].map((role) => [role, { role }]);
  const members = {
    ...Object.fromEntries(roles),
    owner: { role: 'operator' },
    bot: { role: 'agent', may_run: ['gated'] },
  };
  const settings = {
    members,
    tools: [{ match: 'file.write', effect: 'write' }],
    gate: { hold: '1ms' },
    sealing: { key_file: 'key' },
  };
  const rival = guestTenant('rival');
  const prepare = (server) => {
    for (const file of ['key', 'rival/key']) server.write(file, newKeyFileText());
    rival.moveInto(server, settings);
  };
  let locked;
  beforeAll(async () => void (locked = await startProtectedServer()));
  afterAll(() => locked.close());
  const scene = parlour(() => ({ ...settings, mcp: { locked: { url: locked.url } }, tenants: rival.entry }), {
    prepare,
  }) as Scene;
  let openapi: any;
  beforeAll(async () => {
    scene.owner = await scene.server.as('owner');
    await scene.server.admin.automations.save('gated', GATED);
    openapi = (await scene.server.request('GET', '/openapi.json', { token: null })).json;
  });

  return Object.assign(scene, {
    openapi: () => openapi,
    rival,
    specOf: ({ method, path }: Operation) => openapi.paths[path][method.toLowerCase()],
    /** Makes whatever the route acts on, and gives a request that those whom it serves would see succeed. */
    async requestFor({ path, target }: Operation) {
      const { query = {}, body, listed, ...parameters } = (await target?.(scene)) ?? {};
      return { path: path.replace(/\{(\w+)\}/g, (_, name) => String(parameters[name])), query, body, listed };
    },
  });
}
