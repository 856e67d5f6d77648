import { ProtocolErrorCode, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';

type Send = Parameters<StreamableHTTPClientTransport['send']>;

/** The stock transport leaves a call waiting for its time-out when the stream that would carry its answer has gone. */
export class HttpTransport extends StreamableHTTPClientTransport {
  override send(message: Send[0], options?: Send[1]): Promise<void> {
    if (!('method' in message && 'id' in message) || message.method !== 'tools/call')
      return super.send(message, options);
    const error = { code: ProtocolErrorCode.InternalError, message: 'The connection ended before the answer came.' };
    return super.send(message, {
      ...options,
      onRequestStreamEnd: () => {
        options?.onRequestStreamEnd?.();
        // The client drops this if the call has had its answer.
        this.onmessage?.({ jsonrpc: '2.0', id: message.id, error });
      },
    });
  }
}
