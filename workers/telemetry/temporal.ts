import { ApplicationFailure } from '@temporalio/common';
import { DefaultLogger, makeTelemetryFilterString, Runtime } from '@temporalio/worker';
import type { ActivityInterceptorsFactory } from '@temporalio/worker';
import type { Logger } from 'pino';
import { messageOf } from '../../core/errors.ts';
import { GOAL_FAILED, RUN_FAILED } from '../../core/workflows.ts';
import type { WorkflowRef } from '../../core/workflows.ts';
import { tracing } from '../../services/spans.ts';
import { BEGINNINGS } from '../../store/origins.ts';
import type { Kind } from '../../store/origins.ts';
import { framesOf } from './log.ts';
import { scrub } from './secrets.ts';
import type { Telemetry } from './telemetry.ts';

/** A failed run or goal is an event, not a fault of this process. The error is a copy from the sandbox, with no class. */
const isExpectedFailure = (error: unknown): boolean =>
  [RUN_FAILED, GOAL_FAILED].includes((error as Partial<ApplicationFailure> | undefined)?.type ?? '');

/** Sends the SDK's log to ours, and its metrics to our scrape. Gives the function that hushes it for a shutdown. */
export function installRuntime(log: Logger, { sdk_metrics_address: bindAddress }: Telemetry): () => void {
  let isHushed = false;
  // The rest of an entry's fields may hold a whole task.
  const logger = new DefaultLogger('WARN', ({ level, message, meta = {} }) => {
    const fields = meta as Record<string, unknown>;
    const { workflowId: workflow, activityType: activity, tenant, error, fault: err = error } = fields;
    if (!isHushed && !isExpectedFailure(error))
      log[level === 'ERROR' ? 'error' : 'warn']({ tenant, workflow, activity, err }, message);
  });
  const logging = { forward: {}, filter: makeTelemetryFilterString({ core: 'ERROR', other: 'ERROR' }) };
  const conventions = { countersTotalSuffix: true, unitSuffix: true, useSecondsForDurations: true };
  const metrics = bindAddress === undefined ? undefined : { prometheus: { bindAddress, ...conventions } };
  Runtime.install({ logger, shutdownSignals: [], telemetryOptions: { logging, metrics } });
  return () => void (isHushed = true);
}

const SEALED = 'The cause is in Tollgate’s log, because this tenant is sealed.';

/** Temporal keeps a failure's message, stack and causes in the workflow's history, where nothing is sealed. */
function failureForHistory(error: unknown, isSealed: boolean): ApplicationFailure {
  const meant = error instanceof ApplicationFailure ? error : undefined;
  const failure = ApplicationFailure.create({
    message: isSealed ? SEALED : scrub(messageOf(error)),
    type: meant?.type ?? (error as Partial<Error> | undefined)?.name,
    nonRetryable: meant?.nonRetryable ?? undefined,
    nextRetryDelay: meant?.nextRetryDelay ?? undefined,
    category: meant?.category ?? undefined,
  });
  return Object.assign(failure, { stack: [failure.message, ...(isSealed ? [] : framesOf(error))].join('\n') });
}

const isKind = (workflow: string): workflow is Kind => Object.hasOwn(BEGINNINGS, workflow);

/** Activities find their trace in the store, so workflows carry nothing for it and their sandbox runs no more code. */
export const activityInterceptor =
  ({ tenants }: Telemetry): ActivityInterceptorsFactory =>
  ({ info: { activityType, workflowType: kind = '', attempt }, cancellationSignal }) => {
    // For the line that the SDK logs when the activity fails.
    const logged: { tenant?: string; fault?: unknown } = {};
    return {
      inbound: {
        async execute(input, next) {
          const { tenant_id = '', id } = (input.args[0] ?? {}) as Partial<WorkflowRef>;
          const store = tenants.get(tenant_id)?.store;
          const tenant = (logged.tenant = store?.tenant_name);
          const attributes = { 'tollgate.tenant': tenant, [`tollgate.${kind}_id`]: id, 'temporal.attempt': attempt };
          const story = store && id !== undefined && isKind(kind) ? { store, kind, id } : undefined;
          try {
            return await tracing.span({ name: `activity ${activityType}`, attributes, story }, () => next(input));
          } catch (error) {
            logged.fault = error;
            cancellationSignal.throwIfAborted();
            throw failureForHistory(error, store?.sealing !== undefined);
          }
        },
      },
      outbound: { getLogAttributes: (input, next) => next({ ...input, ...logged }) },
    };
  };
