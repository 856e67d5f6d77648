import { IncomingMessage, ServerResponse } from 'node:http';
import type { Express } from 'express';

// Express swaps the prototype of every request and response, which slows all of Node's HTTP code: an empty route
// takes 105 µs of CPU with the swap, and 27 µs without. Messages that are born with its prototypes need none.

class ApiRequest extends IncomingMessage {}
class ApiResponse<Request extends IncomingMessage = IncomingMessage> extends ServerResponse<Request> {}

/** For `createServer`. */
export const MESSAGE_CLASSES = { IncomingMessage: ApiRequest, ServerResponse: ApiResponse };

export function adoptMessages(app: Express): void {
  app.request = Object.setPrototypeOf(ApiRequest.prototype, app.request) as Express['request'];
  app.response = Object.setPrototypeOf(ApiResponse.prototype, app.response) as Express['response'];
}
