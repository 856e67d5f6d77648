import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { EventSourceParserStream } from 'eventsource-parser/stream';

/** It doubles with each time-out, or repeats would bury a server that is only slow. */
const PATIENCE_MS = 10_000;
const PAUSE_MS = 250;

/** Plain HTTP to both API processes. It repeats a request, with one Idempotency-Key, until it has a definite answer. */
export class Client {
  /** Answers that no fault excuses: any 5xx but a 503 that says when to try again. */
  readonly errors: string[] = [];
  readonly tokens: Record<string, string>;
  #turn = 0;

  constructor(
    private readonly urls: string[],
    admin: string,
    private readonly over: AbortSignal,
  ) {
    this.tokens = { admin };
  }

  async send(method: string, path: string, body?: object, { as = 'admin', key = randomUUID() as string } = {}) {
    const headers = {
      authorization: `Bearer ${this.tokens[as]}`,
      'idempotency-key': key,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream, */*',
    };
    for (let turn = this.#turn++, patience = PATIENCE_MS; ; turn++) {
      this.over.throwIfAborted();
      try {
        const options = { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(patience) };
        const response = await fetch(this.urls[turn % this.urls.length] + path, options);
        const [{ status }, text] = [response, await response.text()];
        const json = /[/+]json\b/.test(response.headers.get('content-type')) ? JSON.parse(text) : undefined;
        if (status < 500 && status !== 429) return { status, text, json };
        if (![429, 503].includes(status) || !response.headers.has('retry-after'))
          this.errors.push(`${method} ${path} was answered with ${status}.`);
      } catch (error) {
        // Its process is down, or too slow to wait for.
        if (error.name === 'TimeoutError') patience *= 2;
      }
      await sleep(PAUSE_MS);
    }
  }

  async must(method: string, path: string, body?: object): Promise<any> {
    const { status, text, json } = await this.send(method, path, body);
    if (status >= 300) throw new Error(`${method} ${path} was answered with ${status}: ${text}`);
    return json ?? text;
  }

  async list(path: string): Promise<any[]> {
    const all = [];
    for (let cursor = ''; cursor !== null;) {
      const { items, next_cursor } = await this.must('GET', `${path}?limit=500${cursor && `&cursor=${cursor}`}`);
      all.push(...items);
      cursor = next_cursor;
    }
    return all;
  }

  /** Follows one process's events from the first, and resumes as a browser would. */
  async follow(url: string, onEvent: (event: any) => void): Promise<void> {
    for (let last = '0'; !this.over.aborted; await sleep(PAUSE_MS)) {
      try {
        const headers = { authorization: `Bearer ${this.tokens.admin}`, 'last-event-id': last };
        const { body } = await fetch(`${url}/events/stream`, { headers, signal: this.over });
        const frames = body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
        for await (const { id, data } of frames) {
          last = id;
          onEvent(JSON.parse(data));
        }
      } catch {
        // The stream broke.
      }
    }
  }
}
