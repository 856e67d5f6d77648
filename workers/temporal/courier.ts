import { WorkflowExecutionAlreadyStartedError, WorkflowNotFoundError } from '@temporalio/client';
import type { WorkflowStartOptions } from '@temporalio/client';
import type { DecisionSignal } from '../../core/workflow-reports.ts';
import { attributesOf } from '../../core/workflows.ts';
import type { Workflow } from '../../core/workflows.ts';
import { labelOf } from '../../services/labels.ts';
import type { HeadStarts } from '../../services/runs/engine/head-start.ts';
import { mayHaveWork } from '../../services/storage/open-work.ts';
import type { Tenant } from '../../services/tenant.ts';
import type { Message } from '../../store/tables/outbox.ts';
import { syncSchedules } from './schedules.ts';

/** Safe to repeat: a workflow acts only on what the store says. */
export type Deliver = (message: Message, isFresh?: boolean) => Promise<void>;

/** How much a workflow tells Temporal's UI. The embedded server has none. */
export type Labelling = 'none' | 'summaries' | 'attributes';

/** This bounds how long a crash can hold up a workflow that was in the middle of a task. */
const TASK_TIMEOUT = 8000;

export const unless =
  (expected: new (...args: never[]) => Error) =>
  (error: unknown): undefined => {
    if (!(error instanceof expected)) throw error;
  };

/** Turns a tenant's outbox messages into workflow starts and signals. */
export function courier(tenant: Tenant, headStarts: HeadStarts, labelling: Labelling): Deliver {
  const { tenant_id, tenant_name } = tenant.store;
  const { client, task_queue } = tenant.temporal();
  // An eager start runs in this process. Only while starts are eager will an activity come here to join a head start.
  let startsAreEager = false;

  const optionsFor = (workflowId: string, ref: object): WorkflowStartOptions => ({
    workflowId,
    taskQueue: task_queue,
    args: [{ tenant_id, ...ref }],
    workflowTaskTimeout: TASK_TIMEOUT,
    // Where the server has fairness enabled, a backlog of tasks is served to each tenant in turn.
    priority: { fairnessKey: tenant_id },
  });

  async function labelledOptions(workflow: Workflow): Promise<WorkflowStartOptions> {
    const { id } = workflow;
    if (labelling === 'none') return optionsFor(id, { id });
    const label = await labelOf(tenant, workflow);
    return {
      ...optionsFor(id, { id, is_labelled: true }),
      staticSummary: label?.summary,
      staticDetails: label && `[Open in Tollgate](${tenant.public_url}/#/${workflow.workflow}s/${id})`,
      typedSearchAttributes: labelling === 'attributes' ? attributesOf(tenant_name, label) : undefined,
    };
  }

  async function start(workflow: Workflow, isFresh = false): Promise<void> {
    if (!isFresh && !(await mayHaveWork(tenant.store.read, workflow))) return;
    const options = { ...(await labelledOptions(workflow)), requestEagerStart: true };
    const starting = client.workflow.start(workflow.workflow, options);
    // A turn later, so that the request to Temporal leaves first.
    if (isFresh && startsAreEager && workflow.workflow === 'run')
      setImmediate(() => headStarts.begin(tenant, workflow.id));
    const handle = await starting.catch(unless(WorkflowExecutionAlreadyStartedError));
    startsAreEager = handle?.eagerlyStarted ?? startsAreEager;
  }

  async function wake(workflow: Workflow & { decision?: DecisionSignal }): Promise<void> {
    const [signal, signalArgs] = workflow.decision ? ['decision', [workflow.decision]] : ['wake', []];
    try {
      await client.workflow.getHandle(workflow.id).signal(signal, ...signalArgs);
    } catch (error) {
      unless(WorkflowNotFoundError)(error);
      if (workflow.parent_id) return wake({ workflow: 'goal', id: workflow.parent_id });
      // An execution with nothing to do would hide the one that did the work, and report its failure twice.
      if (!(await mayHaveWork(tenant.store.read, workflow))) return;
      await client.workflow.signalWithStart(workflow.workflow, {
        ...(await labelledOptions(workflow)),
        signal,
        signalArgs,
      });
    }
  }

  return async (message, isFresh) => {
    if (message.kind === 'schedule') await syncSchedules(tenant, message.automation);
    else if (message.kind === 'post') {
      const { destination } = message;
      const options = optionsFor(`${tenant_id}/${destination}`, { destination });
      await client.workflow.signalWithStart('destination', { ...options, signal: 'wake' });
    } else await (message.kind === 'start' && !message.parent_id ? start(message, isFresh) : wake(message));
  };
}
