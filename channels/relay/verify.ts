import { randomBytes } from 'node:crypto';
import type { RequestListener } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import express from 'express';
import { DECISIONS_PATH, draftOf, objectionTo, PROTOCOL } from '../../core/chat/hitl.ts';
import type { Dispatch, RelayDecision } from '../../core/chat/hitl.ts';
import { Config } from '../../core/config/schema.ts';
import { messageOf } from '../../core/errors.ts';
import { timestamp } from '../../core/time.ts';
import { Egress } from '../../tools/egress/egress.ts';
import { answerWith, decisionsRoute } from './inlet.ts';
import { sendDispatch } from './outlet.ts';

export interface Probe {
  url: string;
  secret: string;
  identity: string;
  timeout_ms: number;
  /** Where the relay reaches the listener that `serve` feeds. */
  public_url: string;
  serve: (app: RequestListener) => void;
}

/** Whoever typed the URL has named it, wherever it resolves to. */
function egressTo({ url, secret }: Probe): Egress {
  const config = Config.parse({ channels: { relay: { url, secret } } });
  return new Egress({ ...config, egress: { private: ['0.0.0.0/0', '::/0'] } });
}

export interface Conformance {
  protocol: string;
  conformant: boolean;
  failed: number;
  checks: { check: string; ok: boolean; note?: string }[];
}

const ACKNOWLEDGE_MS = 25_000;
const randomHex = (): string => randomBytes(16).toString('hex');

/** Sends a relay one real approval that releases nothing, and holds its answer to the rules that the server applies. */
export async function verifyRelay(probe: Probe): Promise<Conformance> {
  const sentAt = Date.now();
  const dispatch: Dispatch = {
    protocol: PROTOCOL,
    approval_id: randomHex(),
    run_id: 'probe',
    pipeline: 'hitl-verify',
    step: 'probe',
    risk: 'low',
    issued_at: timestamp(sentAt),
    expires_at: timestamp(sentAt + probe.timeout_ms),
    quorum: { required: 1, collected: 0 },
    approvers: [probe.identity],
    ...draftOf('This tests the relay. Any answer will do, and none releases anything.'),
    actions: [{ verb: 'approve' }, { verb: 'skip' }, { verb: 'adjust', accepts: 'text' }],
    callback: { url: probe.public_url + DECISIONS_PATH, nonce: randomHex() },
  };
  const arrival = new Promise<RelayDecision | number>((resolve) => {
    // The relay is given a moment to read our answer before the listener closes.
    const arrive = (what: RelayDecision | number): void => void setTimeout(resolve, 50, what);
    const judge = (decision: RelayDecision) => {
      arrive(decision);
      const objection = objectionTo(decision, dispatch, Date.now());
      return Promise.resolve(
        objection ? answerWith(objection.status) : { status: 200, body: { status: 'recorded', resolved: true } },
      );
    };
    probe.serve(express().use(decisionsRoute(probe.secret, judge, arrive)));
  });

  const checks: Conformance['checks'] = [];
  const check = (name: string, fault: string | false | undefined): boolean => {
    checks.push({ check: name, ok: !fault, ...(fault && { note: fault }) });
    return !fault;
  };
  const refusal = await sendDispatch(egressTo(probe), probe, dispatch).then(
    () => Date.now() - sentAt > ACKNOWLEDGE_MS && 'It took longer than 25 s.',
    (error: unknown) => messageOf((error as Error).cause ?? error),
  );
  if (check('the dispatch is acknowledged', refusal)) {
    const decision = await Promise.race([arrival, sleep(probe.timeout_ms, undefined, { ref: false })]);
    const wellFormed =
      check('a decision arrives', decision === undefined && `Nothing reached ${dispatch.callback.url} in time.`) &&
      check(
        'it is signed within the window',
        decision === 401 && 'Check the secret, the signed bytes and the clock.',
      ) &&
      check('it parses', decision === 400 && 'It is not a decision in JSON of up to 64 KB.');
    if (wellFormed && typeof decision === 'object') checkRules(decision, dispatch, sentAt, check);
  }
  const failed = checks.filter(({ ok }) => !ok).length;
  return { protocol: PROTOCOL, conformant: failed === 0, failed, checks };
}

function checkRules(
  decision: RelayDecision,
  dispatch: Dispatch,
  now: number,
  check: (name: string, fault: string | false | undefined) => boolean,
): void {
  check(
    'it echoes the payload hash',
    decision.payload_hash !== dispatch.payload_hash && 'Send payload_hash back as it came.',
  );
  if (!check('it passes the gate’s rules', objectionTo(decision, dispatch, now)?.reason)) return;
  const forgeries = {
    'a replay': objectionTo(decision, undefined, now),
    'an altered hash': objectionTo({ ...decision, ...draftOf('something else') }, dispatch, now),
    'an outsider': objectionTo({ ...decision, approver: { id: randomHex() } }, dispatch, now),
    'a late decision': objectionTo(decision, dispatch, Date.parse(dispatch.expires_at)),
  };
  for (const [forgery, objection] of Object.entries(forgeries))
    check(`${forgery} is refused`, !objection && 'It was accepted.');
}
