import { readFileSync } from 'node:fs';
import { findViolations } from './oracle.ts';

const tool = 'http.post';
const payment = { ref: 'r1.pay', amount: 5 };
const editedPayment = { ...payment, amount: 6 };

const createPolicy = (settings = {}) => ({ type: 'policy', policy: { [tool]: settings } });
const createVersion = (gate: string) => ({
  type: 'version',
  automation: 'a',
  steps: [{ id: 'pay', kind: 'single', tool, amount: payment.amount, gate }],
});
const createRequest = (response = 'ok', overrides = {}) => ({
  ...{ type: 'request', run: 'r1', tool, payment, idempotency_key: 'key', response },
  ...overrides,
});
let approvalCount = 0;
const createDecision = (action: string, overrides = {}) => ({
  ...{ type: 'decision', run: 'r1', approval_id: `apr_${++approvalCount}`, member: 'ada', tool, payment, action },
  ...{ status: 200, ...overrides },
});
const START = { type: 'start', run: 'r1', automation: 'a' };
const RETRY = { type: 'retry', run: 'r1', status: 200 };
const RESTORE = { type: 'restore' };
const createBackup = (...open_runs: string[]) => ({ type: 'backup', open_runs });

const GATED = [createPolicy(), createVersion('default'), START];
const RELEASED = [createPolicy(), createVersion('skip_approval'), START];
const IDEMPOTENT = [createPolicy({ idempotent: true }), createVersion('skip_approval'), START];

const findCodes = (history: object[]) => findViolations(history as any).map(({ code }) => code);

it.each<[string, object[]]>([
  ['an approved write', [...GATED, createDecision('approve'), createRequest(), { type: 'succeeded', run: 'r1' }]],
  ['a repeat after a 422', [...RELEASED, createRequest('422'), RETRY, createRequest()]],
  ['a repeat after run_again', [...RELEASED, createRequest('500'), createDecision('run_again'), createRequest()]],
  ['a repeat of an idempotent write', [...IDEMPOTENT, createRequest('500'), createRequest()]],
  [
    'an approved repeat of a forgotten write',
    [...RELEASED, createBackup('r1'), createRequest(), RESTORE, createDecision('approve'), createRequest()],
  ],
])('accepts %s', (_name, history) => expect(findCodes(history)).toEqual([]));

describe.each(
  Object.entries<Record<string, object[]>>({
    unauthorized_write: {
      'no decision': [...GATED, createRequest()],
      'a decision that got 409': [...GATED, createDecision('approve', { status: 409 }), createRequest()],
      'the arguments from before an edit': [
        ...GATED,
        createDecision('edit', { payment: editedPayment }),
        createRequest(),
      ],
      'a denied tool': [...GATED, createDecision('approve'), createPolicy({ deny: true }), createRequest()],
      'a removed rule': [...GATED, createPolicy({ auto_approve: true }), createPolicy(), createRequest()],
      'a rule at high risk': [createPolicy({ auto_approve: true }), createVersion('high_risk'), START, createRequest()],
      'a cancelled run': [...RELEASED, { type: 'cancel', run: 'r1', status: 200 }, createRequest()],
    },
    replaced_version_release: {
      'a plain retry': [...RELEASED, createRequest('422'), createVersion('high_risk'), RETRY, createRequest()],
    },
    restored_run_release: {
      'a run that was open at the backup': [...RELEASED, createBackup('r1'), RESTORE, createRequest()],
    },
    conflicting_outcomes: {
      'two accepted decisions': [
        ...GATED,
        createDecision('approve', { approval_id: 'raced' }),
        createDecision('reject', { approval_id: 'raced', member: 'grace' }),
      ],
      'a 409 that names another winner': [
        ...GATED,
        createDecision('approve', { approval_id: 'raced' }),
        createDecision('reject', { approval_id: 'raced', member: 'grace', status: 409, winner: 'linus' }),
      ],
    },
    repeated_write: {
      'a retry after a false check': [...RELEASED, createRequest('false_check'), RETRY, createRequest()],
      'a plain approval after a 302': [...RELEASED, createRequest('302'), createDecision('approve'), createRequest()],
      'one run_again for two requests': [
        ...[...RELEASED, createRequest('500'), createDecision('run_again')],
        ...[createRequest('422'), createRequest()],
      ],
      'a run that was closed at the backup': [
        ...RELEASED,
        createBackup(),
        createRequest(),
        RESTORE,
        RETRY,
        createRequest(),
      ],
    },
    wrong_idempotency_key: {
      'a new key for equal arguments': [
        ...IDEMPOTENT,
        createRequest('500'),
        createRequest('ok', { idempotency_key: 'new' }),
      ],
    },
    missing_write: {
      'a run that succeeds with no request': [...GATED, { type: 'succeeded', run: 'r1' }],
    },
  }),
)('%s', (code, histories) => {
  it.each(Object.entries(histories))('is reported for %s', (_name, history) =>
    expect(findCodes(history)).toEqual([code]),
  );
});

it('imports nothing from the product', () => {
  const sources = ['oracle', 'history'].map((name) => readFileSync(`test/model/${name}.ts`, 'utf8'));
  expect(sources.join().match(/from '(\.\.|tollgate).*/g)).toBeNull();
});
