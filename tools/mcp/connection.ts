import { SdkError, SdkErrorCode } from '@modelcontextprotocol/client';
import type { Client } from '@modelcontextprotocol/client';

const PROBE_TIMEOUT_MS = 2000;
/** One timeout may only mean that the machine or this process was paused: timers run before pending input is read. */
const MAX_FAILED_PROBES = 2;

export const isTimeout = (error: unknown): boolean =>
  error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;

/** One session with an MCP server, which is given up when the server stops responding. */
export class McpConnection {
  requestCount = 0;
  /** A retired connection takes no new request, and closes when those in flight have ended. */
  isRetired = false;
  /** Set while a liveness probe is pending. */
  probe?: Promise<void>;

  constructor(
    readonly client: Client,
    /** Resolves after the handshake. */
    readonly connected: Promise<void>,
    readonly close: () => Promise<void>,
  ) {}

  async sendRequest<Response>(request: (client: Client) => Promise<Response>): Promise<Response> {
    this.requestCount++;
    try {
      return await request(this.client);
    } finally {
      this.requestCount--;
      if (this.isRetired) this.retire();
    }
  }

  /** A server that is busy with a blocking write fails a probe too, so that write keeps its whole timeout. */
  retire(): void {
    this.isRetired = true;
    if (this.requestCount === 0) void this.close();
  }

  /** Retires the connection unless the server responds. An error response also shows that it is alive. */
  probeLiveness(): Promise<void> {
    const options = { timeout: PROBE_TIMEOUT_MS };
    const sendProbe = async (attempt = 1): Promise<void> => {
      try {
        // The 2026 protocol has no ping.
        await (this.client.getProtocolEra() === 'modern' ? this.client.discover(options) : this.client.ping(options));
      } catch (error) {
        if (!isTimeout(error)) return;
        if (attempt < MAX_FAILED_PROBES) await sendProbe(attempt + 1);
        else this.retire();
      }
    };
    return (this.probe ??= sendProbe().finally(() => (this.probe = undefined)));
  }
}
