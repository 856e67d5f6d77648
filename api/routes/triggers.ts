import { z } from 'zod';
import { Label, Name } from '../../core/names.ts';
import { pageOf } from '../../core/pages.ts';
import { preview } from '../../core/triggers/preview.ts';
import { Preview, PreviewQuery, SavedTrigger, TriggerQuery } from '../../core/triggers/schema.ts';
import { controlTrigger, listTriggers } from '../../services/triggers/manage.ts';
import { route } from '../route.ts';

const ACTIONS = [
  ['pause', 'Start no runs from a trigger until it is resumed'],
  ['resume', 'Let a paused trigger fire again, from now on'],
] as const;

export const triggerRoutes = [
  route({
    id: 'listTriggers',
    method: 'get',
    path: '/triggers',
    summary: 'List triggers, with what each did last and its next firings',
    query: TriggerQuery,
    answer: pageOf(SavedTrigger),
    handle: ({ tenant, caller, query }) => listTriggers(tenant, caller, query),
  }),
  route({
    id: 'previewSchedule',
    method: 'get',
    path: '/triggers/preview',
    summary: 'Say when a cron or an interval would fire',
    query: PreviewQuery,
    answer: Preview,
    handle: ({ query }) => Promise.resolve(preview(query, Date.now())),
  }),
  ...ACTIONS.map(([action, summary]) =>
    route({
      id: `${action}Trigger`,
      method: 'post',
      path: `/automations/{name}/triggers/{id}/${action}`,
      summary,
      params: z.object({ name: Name, id: Label }),
      answer: SavedTrigger,
      handle: ({ tenant, caller, params: { name, id } }) =>
        controlTrigger(tenant, caller, { automation: name, id }, action),
    }),
  ),
];
