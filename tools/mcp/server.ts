import { setTimeout as sleep } from 'node:timers/promises';
import {
  Client,
  InsufficientScopeError,
  ProtocolError,
  ProtocolErrorCode,
  SdkHttpError,
} from '@modelcontextprotocol/client';
import type { CallToolResult, Tool as McpTool } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { provesNotApplied } from '../../core/calls/outcome.ts';
import { takesLogin } from '../../core/config/mcp.ts';
import type { McpServer } from '../../core/config/mcp.ts';
import { secretsInHeaders } from '../../core/config/secrets.ts';
import { compileSchema } from '../../core/documents/json-schema.ts';
import type { Validator } from '../../core/documents/json-schema.ts';
import { messageOf, Refusal } from '../../core/errors.ts';
import { NumberMask } from '../../core/exact-json.ts';
import type { McpResult } from '../../core/gate/results.ts';
import { isObject } from '../../core/json.ts';
import type { JsonObject } from '../../core/json.ts';
import { presetClass } from '../../core/policy/presets.ts';
import type { Store } from '../../store/store.ts';
import type { Egress } from '../egress/egress.ts';
import { hiddenIn } from '../egress/hidden.ts';
import { withMaskedNumbers } from '../egress/masked-response.ts';
import { byName, ToolFailure } from '../tool.ts';
import type { CallContext, Tool, ToolSource } from '../tool.ts';
import { isTimeout, McpConnection } from './connection.ts';
import type { UpstreamTool } from './forward.ts';
import { HttpTransport } from './http-transport.ts';
import { Bearer, LoginNeeded } from './oauth/bearer.ts';
import { createOutputValidator } from './output-validator.ts';
import { createStdioTransport } from './stdio-transport.ts';

const CONNECT_MS = 20_000;
const LIST_FRESH_MS = 60_000;
const LIST_WAIT_MS = 5000;
const STALE_LIST_WAIT_MS = 1000;
/** A `command` such as npx may have to install the server first. */
const FIRST_START_WAIT_MS = 12_000;
// The step's own time-out governs, through the signal.
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const NEVER_RAN: number[] = [
  ProtocolErrorCode.InvalidParams,
  ProtocolErrorCode.MethodNotFound,
  ProtocolErrorCode.InvalidRequest,
];

type Tools = Map<string, Tool>;

/** One request for the list of tools, which continues after its callers have stopped waiting. */
interface Listing {
  tools: Promise<Tools>;
  result?: Tools;
  started_at: number;
  wait_ms: number;
}

/** The deadline counts from the start of the listing, so that a hundred lookups in a row wait only once. */
async function waitUntilDeadline({ tools, result, started_at }: Listing, wait_ms: number): Promise<Tools | undefined> {
  const remaining_ms = started_at + wait_ms - performance.now();
  if (result !== undefined || remaining_ms <= 0) return result;
  return Promise.race([tools, sleep(remaining_ms, undefined, { ref: false })]);
}

/** One MCP server's tools. It connects on first use, and again after the connection is lost or stops responding. */
export class McpSource implements ToolSource {
  #connection?: McpConnection;
  /** Includes retired connections that still have requests in flight. */
  readonly #openConnections = new Set<McpConnection>();
  #listing?: Listing;
  #knownTools?: Tools;
  #isClosed = false;
  readonly #numbers = new NumberMask();
  readonly #fetch: typeof fetch;
  readonly #bearer?: Bearer;

  constructor(
    private readonly name: string,
    private readonly server: McpServer,
    private readonly folder: string,
    egress: Egress,
    store: () => Store,
  ) {
    if (takesLogin(server)) this.#bearer = new Bearer({ name, server, egress }, store);
    this.#fetch = withMaskedNumbers(this.#bearer?.fetch ?? egress.fetchFor('mcp'), this.#numbers);
  }

  /** While a refresh is overdue, this returns the last known tools. */
  async tools(): Promise<Tools> {
    const listing = this.#getListing(LIST_FRESH_MS);
    if (!this.#knownTools) return this.#waitForListing(listing);
    return (await waitUntilDeadline(listing, STALE_LIST_WAIT_MS)) ?? this.#knownTools;
  }

  refreshTools(): Promise<Tools> {
    return this.#waitForListing(this.#getListing(0));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#openConnections].map((connection) => connection.close()));
    await this.#bearer?.settled();
  }

  #getListing(max_age_ms: number): Listing {
    const current = this.#listing;
    if (current && (!current.result || performance.now() - current.started_at < max_age_ms)) return current;
    const isFirstStart = !this.#connection && !this.server.url;
    const listing: Listing = {
      started_at: performance.now(),
      wait_ms: isFirstStart ? FIRST_START_WAIT_MS : LIST_WAIT_MS,
      tools: this.#listTools().then(
        (tools) => (this.#knownTools = listing.result = tools),
        (error: unknown) => {
          this.#listing = undefined;
          throw this.#unreachable(error);
        },
      ),
    };
    // Every caller may have stopped waiting by the time that it fails.
    listing.tools.catch(() => undefined);
    return (this.#listing = listing);
  }

  async #waitForListing(listing: Listing): Promise<Tools> {
    const tools = await waitUntilDeadline(listing, listing.wait_ms);
    if (tools) return tools;
    throw this.#unreachable(new Error(`it has not listed its tools within ${listing.wait_ms / 1000} s`));
  }

  async #listTools(): Promise<Tools> {
    // A server with a call in flight may only be busy, and that call's own timeout will have it probed.
    if (this.#connection?.requestCount === 0 && this.#knownTools) void this.#connection.probeLiveness();
    const listed = await this.#inSession((client) =>
      client.listTools(undefined, { timeout: CONNECT_MS, cacheMode: 'bypass' }),
    );
    return byName(hiddenIn(listed.tools, this.#bearer?.shown ?? []).map((tool) => this.#toTool(tool)));
  }

  async #getConnection(): Promise<McpConnection> {
    await this.#connection?.probe;
    if (this.#isClosed) throw new ToolFailure('unsent', 'Tollgate is stopping.');
    const connection = (this.#connection = this.#connection?.isRetired === false ? this.#connection : this.#connect());
    await connection.connected;
    return connection;
  }

  /** A server that has restarted turns its old sessions away unheard, so the request is safe to make on a new one. */
  async #inSession<T>(request: (client: Client) => Promise<T>, renewed = false): Promise<T> {
    const connection = await this.#getConnection();
    try {
      return this.#numbers.unmask(await connection.sendRequest(request));
    } catch (error) {
      // The client reports an aborted request as a timeout too.
      if (isTimeout(error)) void connection.probeLiveness();
      const status = error instanceof SdkHttpError && connection.client.transport?.sessionId ? error.status : 0;
      const sessionGone = [400, 404].includes(status) && !renewed;
      // With a 403, the session may be an earlier login's.
      if (sessionGone || status === 403) connection.retire();
      if (!sessionGone) throw error;
      return this.#inSession(request, true);
    }
  }

  #connect(): McpConnection {
    const { command = '', args, env, url, headers } = this.server;
    const client = new Client(
      { name: 'tollgate', version: '1' },
      { versionNegotiation: { mode: 'auto' }, jsonSchemaValidator: createOutputValidator(this.#numbers) },
    );
    const transport = url
      ? new HttpTransport(new URL(url), { fetch: this.#fetch, requestInit: { headers, redirect: 'manual' } })
      : createStdioTransport({ command, args, env, cwd: this.folder, stderr: 'pipe' }, this.#numbers);
    let lastWords = '';
    if (transport instanceof StdioClientTransport) {
      transport.stderr?.on('data', (chunk: Buffer) => (lastWords = (lastWords + chunk.toString()).slice(-1000)));
    }
    const connected = client.connect(transport, { timeout: CONNECT_MS }).catch((error: unknown) => {
      connection.retire();
      throw this.#unreachable(error, lastWords);
    });
    let closed: Promise<void> | undefined;
    const close = (): Promise<void> =>
      // Deferred until `closed` is set, because closing calls `onclose`, which calls this again.
      (closed ??= Promise.resolve()
        // Before the handshake has ended, the client does not own the transport yet.
        .then(() => Promise.allSettled([client.transport ? client.close() : transport.close()]))
        .then(() => void this.#openConnections.delete(connection)));
    const connection = new McpConnection(client, connected, close);
    client.onclose = () => void connection.retire();
    this.#openConnections.add(connection);
    return connection;
  }

  #unreachable(error: unknown, lastWords = ''): ToolFailure {
    if (error instanceof ToolFailure) return error;
    // The client wraps what its first request throws.
    const { cause } = error as Error;
    if (cause instanceof LoginNeeded) return cause;
    const known = cause instanceof ToolFailure ? cause : undefined;
    const reason = this.#hide(messageOf(known ?? error)).replace(/\.$/, '');
    const message = `The MCP server "${this.name}" did not answer: ${reason}. ${lastWords}`;
    return new ToolFailure(known?.kind ?? 'unsent', message.trim());
  }

  /** Some servers echo their credentials, which must reach no result, card or agent. */
  #hide<Value>(value: Value): Value {
    const configured = [this.server.headers, this.server.env].flatMap((values) => secretsInHeaders(values));
    return hiddenIn(value, [...configured, ...(this.#bearer?.shown ?? [])]);
  }

  #toTool(definition: McpTool): UpstreamTool {
    const input_schema = definition.inputSchema as JsonObject;
    let validate: Validator | undefined;
    return {
      name: `${this.name}.${definition.name}`,
      description: definition.description ?? '',
      declared: this.server.preset && presetClass(this.server.preset, definition.name),
      hints: definition.annotations,
      input_schema,
      check(args) {
        try {
          validate ??= compileSchema(input_schema, false);
        } catch (error) {
          throw new Refusal('invalid', `The server's schema for ${definition.name} is faulty: ${messageOf(error)}.`);
        }
        return validate(args);
      },
      title: definition.title,
      call: async (args, context) => resultOf(await this.#call(definition, args, context)),
      forward: async (args, context) => passedOn(await this.#call(definition, args, context)),
    };
  }

  async #call(
    toolDefinition: McpTool,
    args: JsonObject,
    { signal, idempotency_key }: CallContext,
  ): Promise<CallToolResult> {
    const request = {
      name: toolDefinition.name,
      arguments: args,
      _meta: { 'tollgate/idempotency-key': idempotency_key },
    };
    const result = await this.#inSession((client) =>
      client.callTool(request, { signal, timeout: LONGEST_TIMER_MS, toolDefinition }),
    ).catch((error: unknown) => {
      throw this.#explain(error);
    });
    return this.#hide(result);
  }

  #explain(error: unknown): Error {
    if (error instanceof ToolFailure) return error;
    const message = this.#hide(messageOf(error));
    if (error instanceof SdkHttpError && provesNotApplied(error.status))
      return new ToolFailure(error.status === 429 ? 'busy' : 'refused', message);
    if (error instanceof InsufficientScopeError)
      return new ToolFailure('refused', `${message}. Set mcp.${this.name}.oauth.scope, and log in again.`);
    // The client reports a result that breaks the tool's output schema with these same codes, after the tool has run.
    const neverRan =
      error instanceof ProtocolError &&
      NEVER_RAN.includes(error.code) &&
      !/structured content|output schema/i.test(error.message);
    return neverRan ? new ToolFailure('refused', message) : new Error(message);
  }
}

// Clients of the 2025 protocol take only an object as structured content.
const passedOn = ({ content, structuredContent, isError }: CallToolResult): McpResult =>
  ({ content, ...(isObject(structuredContent) && { structuredContent }), isError }) as McpResult;

function resultOf({ content, structuredContent, isError }: CallToolResult): object {
  const text = content.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');
  // The tool ran, and may have failed after its effect.
  if (isError) throw new ToolFailure('refused', text || 'The tool reported an error.', undefined, 'unknown');
  const others = content.filter((part) => part.type !== 'text');
  return {
    text,
    ...(structuredContent !== undefined && { json: structuredContent }),
    ...(others.length > 0 && { content: others }),
  };
}
