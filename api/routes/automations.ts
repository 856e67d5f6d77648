import { z } from 'zod';
import {
  Automation,
  AutomationSummary,
  AutomationVersion,
  Plan,
  SavedAutomation,
} from '../../core/automations/schema.ts';
import { requireCapability } from '../../core/members/roles.ts';
import { Name } from '../../core/names.ts';
import { pageOf, PageQuery } from '../../core/pages.ts';
import { ToolList } from '../../core/policy/schema.ts';
import { planAutomation } from '../../services/automations/plan.ts';
import { listTools } from '../../services/automations/tools.ts';
import { getAutomation, listAutomations, saveAutomation } from '../../services/automations/versions.ts';
import { route } from '../route.ts';

export const automationRoutes = [
  route({
    id: 'saveAutomation',
    method: 'put',
    path: '/automations/{name}',
    summary: 'Save an automation as a new version',
    // Any name gets this far, so that a bad one is explained with the file's other mistakes.
    params: z.object({ name: z.string() }),
    document: Automation,
    answer: SavedAutomation,
    handle: ({ tenant, caller, params, text }) => saveAutomation(tenant, caller, params.name, text),
  }),
  route({
    id: 'listAutomations',
    method: 'get',
    path: '/automations',
    summary: 'List the latest version of each automation',
    query: PageQuery.extend({ cursor: Name.optional() }),
    answer: pageOf(AutomationSummary),
    handle: ({ tenant, caller, query }) => listAutomations(tenant, caller, query),
  }),
  route({
    id: 'getAutomation',
    method: 'get',
    path: '/automations/{name}',
    summary: 'Get a version of an automation',
    params: z.object({ name: Name }),
    query: z.strictObject({
      version: z.coerce.number().pipe(z.int32().min(1)).optional().describe('Default: the latest'),
    }),
    answer: AutomationVersion,
    handle: ({ tenant, caller, params, query }) => getAutomation(tenant, caller, params.name, query.version),
  }),
  route({
    id: 'planAutomation',
    method: 'post',
    path: '/plans',
    summary: 'Check an automation without saving it, and say which steps will ask',
    document: Automation,
    answer: Plan,
    async handle({ tenant, caller, text }) {
      requireCapability(tenant.config, caller, 'read');
      return (await planAutomation(tenant, text)).plan;
    },
  }),
  route({
    id: 'listTools',
    method: 'get',
    path: '/tools',
    summary: 'List each tool with its class, and why',
    answer: ToolList,
    handle({ tenant, caller }) {
      requireCapability(tenant.config, caller, 'read');
      return listTools(tenant);
    },
  }),
];
