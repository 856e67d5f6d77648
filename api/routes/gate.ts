import { GateAnswer, GateRequest } from '../../core/gate/schema.ts';
import { askGate } from '../../services/gate/tool-call.ts';
import { lineOf, route } from '../route.ts';

export const gateRoutes = [
  route({
    id: 'gateToolCall',
    method: 'post',
    path: '/gate/tool-call',
    summary: 'Ask whether an outside agent may make a call. An approval answers `allow` once',
    body: GateRequest,
    answer: GateAnswer,
    handle: (call) => askGate(call.tenant, call.caller, call.body, lineOf(call)),
  }),
];
