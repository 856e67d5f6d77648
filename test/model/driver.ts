import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { createDatabase, POSTGRES_URL } from '../support/postgres.ts';
import { Server } from '../support/server.ts';
import { eventually as waitUntil } from '../support/wait.ts';
import { renderAutomation, renderConfig } from './definitions.ts';
import { getRunName } from './history.ts';
import type { DecisionEntry, HistoryEntry, Policy, StepSpec } from './history.ts';
import type { MockService } from './mock-service.ts';

export const OPEN_STATUSES = ['running', 'waiting', 'paused'];
const GRANT_USES = 2;

export interface RunView {
  name: string;
  id: string;
  automation: string;
  status?: string;
  /** Pending, in the order of their refs. */
  approvals: any[];
}

type RunCommand = Extract<HistoryEntry, { type: 'retry' | 'cancel' | 'pause' | 'resume' }>;

/** Operates a real server through its API, its CLI and signals, and appends each command to `history`. */
export class Driver {
  runs: RunView[] = [];
  /** The file of the latest backup, and the runs in it. */
  backup?: { file: string; runs: RunView[] };
  readonly latestSteps: Record<string, StepSpec[]> = {};
  #runCount = 0;

  constructor(
    readonly server: Server,
    readonly service: MockService,
    readonly history: HistoryEntry[],
  ) {}

  static async start(service: MockService, history: HistoryEntry[], policy: Policy): Promise<Driver> {
    history.push({ type: 'policy', policy });
    return new Driver(await Server.start(renderConfig(policy, service.url)), service, history);
  }

  async saveVersion(automation: string, steps: StepSpec[]): Promise<void> {
    const revision = this.history.push({ type: 'version', automation, steps });
    this.latestSteps[automation] = steps;
    await this.#request(
      'PUT',
      `/automations/${automation}`,
      renderAutomation(automation, steps, this.service.url, revision),
    );
  }

  async startRun(automation: string): Promise<void> {
    const name = `r${++this.#runCount}`;
    this.history.push({ type: 'start', run: name, automation });
    const { json } = await this.#request('POST', `/automations/${automation}/runs`, { input: { name } });
    const run = { name, id: json.id, automation, approvals: [] };
    this.runs.push(run);
    await this.waitUntilIdle(run);
  }

  async controlRun(run: RunView, type: RunCommand['type'], options = {}): Promise<void> {
    const entry: RunCommand = { type, run: run.name, ...options };
    this.history.push(entry);
    entry.status = (await this.#request('POST', `/runs/${run.id}/${type}`, options)).status;
    await this.waitUntilIdle(run);
  }

  /** Sends the decisions concurrently. An edit adds `amount_increase` to the amount. */
  async decideApproval(
    run: RunView,
    approval: any,
    decisions: (Pick<DecisionEntry, 'member' | 'action'> & { amount_increase?: number })[],
  ): Promise<void> {
    const { id: approval_id, tool, args } = approval;
    for (const { member } of decisions) await this.server.tokenOf(member);
    const requests = decisions.map(async ({ member, action, amount_increase = 0 }) => {
      const payment = { ...args.json, amount: args.json.amount + amount_increase };
      const entry: DecisionEntry = { type: 'decision', run: run.name, approval_id, member, tool, payment, action };
      this.history.push(entry);
      const body = {
        approve: { decision: 'approve' },
        reject: { decision: 'reject' },
        edit: { decision: 'approve', args: { ...args, json: payment } },
        grant: { approval_id, when: 'true', scope: 'anyone', max_uses: GRANT_USES },
      }[action] ?? { decision: 'approve', choice: action };
      if (action === 'grant') entry.max_uses = GRANT_USES;
      const path = action === 'grant' ? '/grants' : `/approvals/${approval_id}/decision`;
      // 403 and 422 refuse an edit that the policy denies, or a grant that this approval cannot make.
      const refusals = ['edit', 'grant'].includes(action) ? [403, 409, 422] : [409];
      const { status, json } = await this.#request('POST', path, body, member, refusals);
      Object.assign(entry, { status, winner: json.winning_decision?.actor ?? undefined });
    });
    await Promise.all(requests);
    await this.waitUntilIdle(run);
  }

  async releaseRequest(ref: string): Promise<void> {
    this.service.releaseRequest(ref);
    await this.waitUntilIdle(this.runs.find(({ name }) => name === getRunName(ref)));
  }

  /** Kills the server with SIGKILL. A `policy` takes effect at the restart. */
  async crashServer(policy?: Policy): Promise<void> {
    await this.#killServer();
    if (policy) {
      this.server.write('tollgate.yaml', renderConfig(policy, this.service.url));
      this.history.push({ type: 'policy', policy });
    }
    await this.server.boot();
    await this.#waitUntilAllIdle();
  }

  async createBackup(): Promise<void> {
    const open_runs = this.runs.filter(({ status }) => OPEN_STATUSES.includes(status)).map(({ name }) => name);
    const file = `backup-${this.history.push({ type: 'backup', open_runs })}.db`;
    await this.#runCli('storage', 'backup', file);
    this.backup = { file, runs: structuredClone(this.runs) };
  }

  /** Loses the store, restores the latest backup into an empty one, and resumes all that the restore paused. */
  async restoreBackup(): Promise<void> {
    const { server, backup } = this;
    await this.#killServer();
    server.killTemporal();
    rmSync(join(server.folder, '.tollgate'), { recursive: true, maxRetries: 5 });
    if (POSTGRES_URL) server.env.TOLLGATE_DATABASE_URL = await createDatabase();
    await this.#runCli('storage', 'restore', backup.file);
    this.history.push({ type: 'restore' });
    this.runs = structuredClone(backup.runs);
    for (const member of server.tokens.keys()) if (member !== 'admin') server.tokens.delete(member);
    await server.boot();
    await this.#runCli('storage', 'resume');
    await this.#waitUntilAllIdle();
  }

  /** Waits until the run can do nothing more without a command, and updates `run`. */
  async waitUntilIdle(run: RunView): Promise<void> {
    await waitUntil(async () => {
      const isHeld = this.service.listHeldRefs().some((ref) => getRunName(ref) === run.name);
      const { status, steps } = (await this.#request('GET', `/runs/${run.id}`)).json;
      const approvals = (await this.#request('GET', `/approvals/pending?run_id=${run.id}`)).json.items;
      if (!isHeld && ['running', 'waiting'].includes(status)) {
        const blockers = await this.#listActiveUnits(run, steps);
        const isBlocked = ({ approval_id }) => approvals.some(({ id }) => id === approval_id);
        if (status === 'running' || blockers.length === 0 || !blockers.every(isBlocked))
          throw new Error(this.#describeBusyRun(run, { status, blockers, pending: approvals.map(({ id }) => id) }));
      }
      if (status === 'succeeded' && run.status !== status) this.history.push({ type: 'succeeded', run: run.name });
      run.status = status;
      run.approvals = approvals.toSorted((a, b) => a.args.json.ref.localeCompare(b.args.json.ref));
      return true;
    }, 120_000);
  }

  #describeBusyRun({ name }: RunView, state: object): string {
    const entries = this.history.filter((entry) => ('run' in entry ? entry.run === name : entry.type !== 'version'));
    return [
      `Run ${name} is not idle. Its history and state:`,
      ...[...entries, state].map((item) => JSON.stringify(item)),
    ].join('\n');
  }

  /** The steps and loop items that have started and not ended. */
  async #listActiveUnits({ id }: RunView, steps: any[]): Promise<any[]> {
    const isActive = ({ status }) => ['running', 'waiting', 'retrying'].includes(status);
    const units = [];
    for (const step of steps.filter(isActive))
      units.push(
        ...(step.items ? (await this.#request('GET', `/runs/${id}/steps/${step.id}/items`)).json.items : [step]),
      );
    return units.filter(isActive);
  }

  async #waitUntilAllIdle(): Promise<void> {
    for (const run of this.runs) await this.waitUntilIdle(run);
  }

  async #killServer(): Promise<void> {
    await this.server.kill('SIGKILL');
    this.history.push({ type: 'crash' });
    for (const ref of this.service.listHeldRefs()) this.service.releaseRequest(ref);
  }

  async #runCli(...args: string[]): Promise<void> {
    const { code, stderr } = await this.server.cli(args, { TOLLGATE_URL: this.server.url });
    if (code !== 0) throw new Error(`tollgate ${args.join(' ')} exited with ${code}: ${stderr}`);
  }

  async #request(method: string, path: string, body?: object, member = 'admin', refusals = [409]) {
    const response = await this.server.request(method, path, { body, token: await this.server.tokenOf(member) });
    if (response.status >= 300 && !refusals.includes(response.status))
      throw new Error(`${method} ${path} returned ${response.status}: ${response.text}`);
    return response;
  }
}
