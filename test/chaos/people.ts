import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Bank } from './bank.ts';
import type { Client } from './client.ts';
import { dice } from './dice.ts';
import type { Case, Diary } from './evidence.ts';
import { payThroughGateway } from './gateway-agent.ts';
import { PEOPLE, startOf } from './work.ts';

const APPROVE = { decision: 'approve' };
const REJECT = { decision: 'reject' };
const MAX_RETRIES = 3;
const HABITS = [
  'approve',
  'approve',
  'approve',
  'repeat',
  'repeat',
  'race',
  'race',
  'edit',
  'edit',
  'reject',
  'cancel',
];

/** Those who start and decide things. They write down what they sent, and what they were told. */
export class People {
  readonly diary: Diary = { cases: [], decisions: [], cancels: [], retries: [] };
  readonly #seen = new Set<string>();

  constructor(
    private readonly seed: number,
    private readonly client: Client,
    private readonly bank: Bank,
  ) {}

  async start(one: Case): Promise<void> {
    this.diary.cases.push(one);
    if (one.gateway) return payThroughGateway(this.client, one);
    const [path, body] = startOf(one);
    // Some are sent to both processes at once, as by a client that gave up too early.
    const copies = dice(this.seed, 'start', one.name).chance(0.2) ? [1, 2] : [1];
    const answers = await Promise.all(copies.map(() => this.client.send('POST', path, body, { key: one.name })));
    if (answers[0].status >= 300) throw new Error(`${one.name} was refused: ${answers[0].text}`);
    one.ids = answers.map(({ json }) => json.id);
  }

  /** Retries a failed run as an operator would, without asking the bank. `seq` is that of its `run.failed` event. */
  async retryRun(run_id: string, seq: number): Promise<void> {
    const { retries } = this.diary;
    if (retries.filter((retry) => retry.run_id === run_id).length >= MAX_RETRIES) return;
    const retry: Diary['retries'][number] = { run_id };
    retries.push(retry);
    const sendRetry = () => this.client.send('POST', `/runs/${run_id}/retry`, {}, { key: `retry-${seq}` });
    // Both API processes get it, with one Idempotency-Key.
    [{ status: retry.code }] = await Promise.all([sendRetry(), sendRetry()]);
  }

  /** Gives the work of dealing with each approval that is new in the inbox. */
  async readInbox(): Promise<Promise<unknown>[]> {
    // A gateway call is decided only once its agent has the approval's id. See `payThroughGateway`.
    const isKnownToAgent = ({ id }) => this.diary.cases.some(({ ids }) => ids?.includes(id));
    const fresh = (await this.client.list('/approvals/pending')).filter(
      (approval) => !this.#seen.has(approval.id) && (approval.source !== 'gateway' || isKnownToAgent(approval)),
    );
    for (const { id } of fresh) this.#seen.add(id);
    return fresh.map((one) => (one.source === 'uncertain_write' ? this.#investigate(one) : this.#consider(one)));
  }

  async #consider(approval: any): Promise<void> {
    const { id, source, args, summary, supersedes, requested_at, expires_at, run_id, goal_id } = approval;
    const luck = dice(this.seed, 'habit', args.json?.ref ?? summary);
    const [first, second, third] = luck.shuffle(PEOPLE);
    const say = (member: string, body: object, key?: string) => this.#decide(id, member, body, key);
    const edit = (more: number) =>
      source === 'step'
        ? { ...APPROVE, args: { ...args, json: { ...args.json, amount: args.json.amount + more } } }
        : APPROVE;
    const key = randomUUID();
    const habits = {
      approve: () => [say(first, APPROVE)],
      reject: () => [say(first, REJECT)],
      repeat: () => [say(first, APPROVE, key), say(first, APPROVE, key), say(first, APPROVE)],
      race: () => [say(first, APPROVE), say(second, REJECT), say(third, APPROVE)],
      edit: () => [say(first, edit(1e6)), say(second, edit(2e6)), say(third, APPROVE)],
      cancel: () => [
        say(first, APPROVE),
        sleep(luck.between(0, 100)).then(() => (source === 'gateway' ? undefined : this.#cancel(goal_id ?? run_id))),
      ],
    };
    // One that expires soon is left alone, or decided just as it does.
    if (Date.parse(expires_at) - Date.parse(requested_at) < 60_000 && !supersedes) {
      if (luck.chance(0.3)) return;
      await sleep(Math.max(0, Date.parse(expires_at) - Date.now() + luck.between(-500, 100)));
    }
    const answers = await Promise.all(habits[supersedes ? 'approve' : luck.pick(HABITS)]());
    const statuses = answers.map((answer) => answer?.status).filter(Boolean);
    if (statuses.every((status) => status === 'pending'))
      await Promise.all([say(second, APPROVE), say(third, APPROVE)]);
    // A goal whose handoff is rejected waits to be told where to go.
    if (source === 'handoff' && statuses.includes('rejected')) await this.#cancel(goal_id);
  }

  /** Asks the bank, and waits for a payment that is still under way there. */
  async #investigate({ id, args, run_id }: any): Promise<void> {
    let tries: string[];
    while ((tries = await this.bank.statement(args.json.ref)).includes('under_way')) await sleep(100);
    const { choices } = await this.client.must('GET', `/approvals/${id}`);
    const choice = tries.includes('made') ? 'mark_done' : choices.includes('run_again') ? 'run_again' : 'fail';
    const people = dice(this.seed, 'doubt', run_id).shuffle(PEOPLE);
    await Promise.all(people.map((member) => this.#decide(id, member, { ...APPROVE, choice })));
  }

  /** Gives the approval's status, as the answer has it. */
  async #decide(approval_id: string, member: string, body: any, key?: string) {
    const entry: Diary['decisions'][number] = { approval_id, member, ...body, sent_at: Date.now() };
    this.diary.decisions.push(entry);
    const { status, json } = await this.client.send('POST', `/approvals/${approval_id}/decision`, body, {
      as: member,
      key,
    });
    return (entry.answer = {
      code: status,
      id: json.id ?? approval_id,
      status: json.current_status ?? json.status,
      winner: json.winning_decision?.actor,
    });
  }

  async #cancel(id: string): Promise<undefined> {
    const { status } = await this.client.send('POST', `/${id.startsWith('goal') ? 'goals' : 'runs'}/${id}/cancel`, {});
    if (status === 200) this.diary.cancels.push(id);
  }
}
