import { pino } from 'pino';
import { OWNER_LOST_FAILURE } from '../../core/calls/outcome.ts';
import { InFlightCallRegistry } from '../../services/calls/registry.ts';
import { recordCallOutcome } from '../../services/runs/engine/call-outcomes.ts';
import { awaitCallOutcome } from '../../services/runs/engine/watcher.ts';
import { openPostgres } from '../../store/postgres.ts';
import type { Store } from '../../store/store.ts';
import { isCommit, Link } from '../chaos/proxy.ts';
import { call, mcpClient, MEMBERS, outcome } from '../gate/agents.ts';
import { openStore } from '../store/stores.ts';
import { createDatabase, POSTGRES_URL } from '../support/postgres.ts';
import { stage } from '../support/stage.ts';
import { eventually } from '../support/wait.ts';

// The server reaches PostgreSQL through a link that breaks. This file's own store stands for a second process.
(POSTGRES_URL ? describe : describe.skip)('a claimed write, on PostgreSQL', () => {
  let url: string, link: Link, other: Store;
  const on = stage(
    () => ({
      tenant: { org_id: 'acme', workspace_id: 'main', deployment_id: 'main' },
      members: MEMBERS,
      gate: { hold: '100ms' },
      tools: [{ match: 'http.post', effect: 'write' }],
    }),
    {
      async prepare({ env }) {
        url = await createDatabase();
        link = await Link.to(new URL(url).port);
        env.TOLLGATE_DATABASE_URL = Object.assign(new URL(url), { port: link.port }).href;
      },
    },
  );
  beforeAll(async () => (other = await openStore(await openPostgres(url, () => undefined), 'acme')));
  afterEach(() => link.up());
  afterAll(async () => {
    link.down();
    await other.backend.close();
  });

  async function approved(path: string): Promise<string> {
    const gate = await on.server.gate(await on.server.run({ steps: [on.post('pay', path, {}, { timeout: '1h' })] }));
    await on.approve(gate);
    return gate.run_id;
  }

  async function claimOf(run_id: string) {
    const { step_id, item, call } = await eventually(async () =>
      (await other.read.steps.inPlay(run_id)).find(({ call }) => call),
    );
    return { ref: { step_id, item, call_id: call.id }, owner: call.owner };
  }

  /** Cuts the server off while its write is under way, and watches that write from the second process. */
  async function watchWhileCutOff(path: string, onLook = () => undefined) {
    const release = on.hold(path);
    const run_id = await approved(path);
    await eventually(() => on.sent(path).length > 0);
    const { ref, owner } = await claimOf(run_id);
    link.down();
    await eventually(async () => !(await other.backend.isAlive(owner)));
    const calls = new InFlightCallRegistry(other, pino({ enabled: false }));
    const isLost = calls.isLost.bind(calls);
    calls.isLost = (claim) => isLost(claim, onLook);
    const watcher: any = { store: other, redact: String, calls };
    const watched = awaitCallOutcome(watcher, run_id, new AbortController().signal);
    return { run_id, release, watched, stored: async () => (await other.read.steps.findCall(run_id, ref))?.outcome };
  }

  /** Does `meddle` as the next claim's COMMIT passes. If it gives true, the answer is lost. */
  function atClaim(meddle: () => boolean): { hasMet: boolean } {
    const trap = { hasMet: false };
    let isClaiming = false;
    link.losesAnswerTo = (chunk) => {
      isClaiming ||= chunk.includes('set "claimed_at"');
      if (trap.hasMet || !isClaiming || !isCommit(chunk)) return false;
      trap.hasMet = true;
      return meddle();
    };
    return trap;
  }

  async function expectMadeOnce(run_id: string, path: string, attempts: number) {
    expect(await on.server.ended(run_id)).toMatchObject({ status: 'succeeded', steps: [{ attempts }] });
    expect(on.sent(path)).toHaveLength(1);
    expect(await on.receipts(run_id)).toHaveLength(1);
  }

  it('is not taken for lost while its process reconnects', async () => {
    let looks = 0;
    const { run_id, release, watched, stored } = await watchWhileCutOff('/reconnects', () => void looks++);
    await eventually(() => looks >= 3);
    expect(await stored()).toBeUndefined();
    await link.up();
    release();
    await watched;
    await expectMadeOnce(run_id, '/reconnects', 1);
  });

  it('is taken for lost once its process stays away, until that brings the real outcome', async () => {
    const { run_id, release, watched, stored } = await watchWhileCutOff('/away');
    await watched;
    expect(await stored()).toEqual({ failure: OWNER_LOST_FAILURE });
    await link.up();
    release();
    await expectMadeOnce(run_id, '/away', 1);
  });

  it('is made once, and puts nobody in doubt, when the answer to its claim is lost', async () => {
    atClaim(() => true);
    await expectMadeOnce(await approved('/unanswered'), '/unanswered', 2);
  });

  it('is not sent on a claim that was given up while its commit was slow to answer', async () => {
    const gate = await on.server.gate(await on.server.run({ steps: [on.post('pay', '/slow')] }));
    let stalledAt: number;
    atClaim(() => (link.stall(), (stalledAt = Date.now()), false));
    // Its own answer may be caught in the stall.
    const approving = on.approve(gate);
    const { ref } = await claimOf(gate.run_id);
    await other.write((tx) =>
      recordCallOutcome(tx, { redact: String }, gate.run_id, ref, { failure: OWNER_LOST_FAILURE }),
    );
    await eventually(() => Date.now() - stalledAt > 2100);
    await link.up();
    await approving;
    await expectMadeOnce(gate.run_id, '/slow', 2);
  });

  it('is made once by the gateway too, when the answer to its claim is lost', async () => {
    const agent = await mcpClient(on.server);
    const pending = await call(agent, 'http.post', { url: `${on.world.url}/gateway` });
    const trap = atClaim(() => true);
    await on.approve({ id: pending.structuredContent.approval_id });
    await eventually(() => on.sent('/gateway').length > 0);
    expect((await outcome(agent, pending)).structuredContent.status).toBe(200);
    expect([trap.hasMet, on.sent('/gateway').length]).toEqual([true, 1]);
    await agent.close();
  });

  it('is refused with a 503 and Retry-After while the database is out of reach', async () => {
    const token = await on.server.tokenOf('ada');
    const { id } = await on.server.gate(await on.server.run({ steps: [on.post('pay', '/outage')] }));
    const decide = () =>
      on.server.request('POST', `/approvals/${id}/decision`, { token, body: { decision: 'reject' } });
    link.down();
    const { status, headers, json } = await decide();
    expect([status, headers.get('retry-after'), json.type]).toEqual([503, '1', 'unavailable']);
    await link.up();
    expect((await decide()).json.status).toBe('rejected');
  });
});
