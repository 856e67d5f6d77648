import { z } from 'zod';
import { listChannels } from '../../channels/status.ts';
import {
  ChannelStatus,
  Conversation,
  ConversationQuery,
  GovernanceReceipt,
  Message,
  Turn,
  TurnQuery,
} from '../../core/conversations/schema.ts';
import { pageOf, PageQuery } from '../../core/pages.ts';
import {
  getConversation,
  getTurn,
  listConversations,
  listTurns,
  sendMessage,
} from '../../services/conversations/direct.ts';
import { listGovernance } from '../../services/conversations/governance.ts';
import { ById, lineOf, route } from '../route.ts';

export const conversationRoutes = [
  route({
    id: 'startConversation',
    method: 'post',
    path: '/conversations',
    summary: 'Start a conversation with a message, and get its first turn',
    body: Message,
    status: 201,
    answer: Turn,
    handle: (call) => sendMessage(call.tenant, call.caller, undefined, call.body, lineOf(call)),
  }),
  route({
    id: 'listConversations',
    method: 'get',
    path: '/conversations',
    summary: 'List your conversations, newest first. An admin gets everyone’s',
    query: ConversationQuery,
    answer: pageOf(Conversation),
    handle: ({ tenant, caller, query }) => listConversations(tenant, caller, query),
  }),
  route({
    id: 'getConversation',
    method: 'get',
    path: '/conversations/{id}',
    summary: 'Get a conversation',
    params: ById,
    answer: Conversation,
    handle: ({ tenant, caller, params }) => getConversation(tenant, caller, params.id),
  }),
  route({
    id: 'sendMessage',
    method: 'post',
    path: '/conversations/{id}/turns',
    summary: 'Send the next message',
    params: ById,
    body: Message,
    status: 201,
    answer: Turn,
    handle: (call) => sendMessage(call.tenant, call.caller, call.params.id, call.body, lineOf(call)),
  }),
  route({
    id: 'listTurns',
    method: 'get',
    path: '/conversations/{id}/turns',
    summary: 'List a conversation’s messages with their answers, oldest first',
    params: ById,
    query: PageQuery,
    answer: pageOf(Turn),
    handle: ({ tenant, caller, params, query }) => listTurns(tenant, caller, params.id, query),
  }),
  route({
    id: 'getTurn',
    method: 'get',
    path: '/conversations/{id}/turns/{number}',
    summary: 'Get a message, or wait for its answer',
    params: ById.extend({ number: z.coerce.number().pipe(z.int32().min(1)) }),
    query: TurnQuery,
    answer: Turn,
    handle: (call) => getTurn(call.tenant, call.caller, call.params, call.query.wait, lineOf(call)),
  }),
  route({
    id: 'listGovernanceReceipts',
    method: 'get',
    path: '/governance-receipts',
    summary: 'List what was offered, hidden, used and blocked for each message, newest first',
    query: ConversationQuery,
    answer: pageOf(GovernanceReceipt),
    handle: ({ tenant, caller, query }) => listGovernance(tenant, caller, query),
  }),
  route({
    id: 'listChannels',
    method: 'get',
    path: '/channels',
    summary: 'List the configured channels, with their status and bounds',
    answer: pageOf(ChannelStatus),
    handle: ({ tenant, caller }) => listChannels(tenant, caller),
  }),
];
