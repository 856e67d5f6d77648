import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse } from 'yaml';
import { Tollgate } from '../../sdk/typescript/index.ts';
import type { Project } from '../support/server.ts';
import { eventually } from '../support/wait.ts';
import type { Outside } from './outside.ts';
import { kindOf } from './pages.ts';
import type { Block } from './pages.ts';
import type { Scene } from './scenes.ts';

const START = JSON.parse(readFileSync('package.json', 'utf8')).scripts.start.replace(/^node \S+/, 'tollgate');
const WAITS_FOR_A_PERSON = /tollgate run (?!.*--detach)|goal follow|gate\/tool-call|^node |bin\/python /;
const patternOf = (shown: string) =>
  new RegExp(
    `^${shown
      .trim()
      .replaceAll(/[^\w\s…]/g, '\\$&')
      .replaceAll('…', '.*')
      .replaceAll(/\s+/g, '\\s+')}$`,
    's',
  );

/** Someone who follows one page from top to bottom, in a folder of their own. */
export class Reader {
  /** All that the page's commands have printed. */
  printed = '';
  signed_url: string;
  readonly automations: string[] = [];
  readonly orchestrations: string[] = [];
  private readonly background: ReturnType<Reader['spawn']>[] = [];

  constructor(
    readonly project: Project,
    readonly outside: Outside,
    readonly scene: Scene,
  ) {}

  get client() {
    const { TOLLGATE_URL: url, TOLLGATE_API_TOKEN: token } = this.project.env;
    return new Tollgate({ url, token });
  }

  async follow(block: Block): Promise<void> {
    const [kind, text] = [
      kindOf(block),
      this.outside.localise(block.text, this.project.env.TOLLGATE_URL, this.signed_url),
    ];
    if (kind === 'automation' || kind === 'orchestration') return this.keep(kind, text);
    if (kind === 'js') return void (await this.run(`node ${this.project.write('example.mjs', text)}`));
    if (kind === 'python')
      return void (await this.run(`${resolve('.venv/bin/python')} ${this.project.write('example.py', text)}`));
    if (kind === 'console') {
      const [, command, shown] = /^\$ ((?:.*\\\n)*.*)\n([^]*)/.exec(text);
      return expect((await this.run(command)).trim()).toMatch(patternOf(shown));
    }
    if (kind !== 'sh') throw new Error(`This block is neither run nor listed in NOT_RUN:\n${block.text}`);
    if (/^\w+\(\) \{/.test(text)) return void (await this.run(text + this.scene.call));
    for (const command of text.trim().split(/(?<!\\)\n/)) await this.run(command.replace(/ +# .*/, ''));
  }

  async keep(kind: 'automation' | 'orchestration', text: string): Promise<void> {
    const { name } = parse(text);
    this.project.write(`${kind}s/${name}.yaml`, text);
    this[`${kind}s`].push(name);
    if (kind === 'automation') expect((await this.client.automations.save(name, text)).warnings).toEqual([]);
  }

  /** Runs a command, which must succeed, and gives what it printed. A server stays in the background. */
  async run(written: string): Promise<string> {
    const variable = /^export (\w+)=(\S+)$/.exec(written);
    if (variable) return (this.project.env[variable[1]] = variable[2]);
    for (const [words, prepare] of Object.entries(this.scene.before ?? {})) {
      if (written.includes(words)) await prepare(this);
    }
    const command = await this.filled(written.replace(/^npm start/, START).replaceAll('npx tollgate', 'tollgate'));
    if (command.includes('tollgate serve')) return this.serve(command);
    if (command.includes('--follow')) return this.start(command, () => this.scene.followed(this));

    const running = this.spawn(command);
    await this.scene.during?.(command, running);
    const code = await (WAITS_FOR_A_PERSON.test(command) ? this.helping(running.ended) : running.ended);
    if (code !== 0) throw new Error(`${command}\nended with ${code}:\n${running.output}`);
    return running.stdout;
  }

  /** `apr_…` is the newest pending approval. Any other such id is the last of its kind that was printed. */
  private async filled(command: string): Promise<string> {
    const approval = command.includes('apr_…') && (await this.pending());
    return command.replaceAll(/\b([a-z]+)_…/g, (placeholder, kind) =>
      kind === 'apr'
        ? approval.id
        : (this.printed.match(new RegExp(`\\b${kind}_[\\w-]{12,}`, 'g'))?.at(-1) ?? placeholder),
    );
  }

  pending() {
    return eventually(async () => (await this.client.approvals.pending()).items[0]);
  }

  async serve(command = 'tollgate serve'): Promise<string> {
    await this.stop();
    const address = (output: string) => /ready\D*(http:\/\/[\d.:]+)/.exec(output)?.[1];
    const output = await this.start(`${command} --port 0`, address);
    return (this.signed_url = this.project.env.TOLLGATE_URL = address(output));
  }

  private async start(command: string, isUp: (output: string) => unknown): Promise<string> {
    const running = this.spawn(`exec env ${command}`);
    this.background.push(running);
    await eventually(() => running.child.exitCode !== null || isUp(running.output), 80_000);
    if (running.child.exitCode !== null) throw new Error(`${command}\nended:\n${running.output}`);
    return running.output;
  }

  async stop(): Promise<void> {
    for (const { child, ended } of this.background.splice(0).reverse()) {
      child.kill();
      await ended;
    }
  }

  private spawn(command: string) {
    const { folder: cwd, env } = this.project;
    const child = spawn('bash', ['-eo', 'pipefail', '-c', command], { cwd, env, timeout: 240_000 });
    const running = { child, stdout: '', output: '', ended: once(child, 'close').then(([code]) => code) };
    child.stdout.setEncoding('utf8').on('data', (chunk) => (running.stdout += chunk));
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (chunk) => ((running.output += chunk), (this.printed += chunk)));
    return running;
  }

  /** Until `work` is done, approves all that is asked and ends each wait early. */
  async helping<T>(work: Promise<T>): Promise<T> {
    const { approvals, waits } = this.client;
    const done = work.then(
      () => true,
      () => true,
    );
    while (!(await Promise.race([done, sleep(100)]))) {
      for (const { id, choices } of (await approvals.pending()).items)
        await approvals.decide(id, { decision: 'approve', choice: choices?.[0] });
      for (const { id, kind } of (await waits.list({ status: 'waiting' })).items)
        if (kind !== 'approval') await waits.resolve(id, { payload: this.scene.payloads?.[kind] });
    }
    return work;
  }

  /** Takes each orchestration and automation to its end, and starts those that the page's commands did not. */
  async finish(): Promise<void> {
    const { goals, runs } = this.client;
    const patience = () => ({ signal: AbortSignal.timeout(80_000) });
    for (const orchestration of this.orchestrations) {
      const { id } = await goals.start({ orchestration, objective: 'Follow the manual' });
      expect(await this.helping(goals.wait(id, patience()))).toMatchObject({ status: 'completed' });
    }
    for (const automation of this.automations) {
      const [started] = (await runs.list({ automation })).items;
      const { id } = started ?? (await runs.start(automation, { input: this.scene.input }));
      expect(await this.helping(runs.wait(id, patience()))).toMatchObject({ automation, status: 'succeeded' });
    }
    await this.scene.after?.(this);
  }
}
