export { z } from 'zod';
export { everyItem, Tollgate } from './client.ts';
export type { TollgateOptions } from './client.ts';
export { defineTool, ToolRefusal } from './define-tool.ts';
export type { ToolContext, ToolDefinition } from './define-tool.ts';
export { TollgateError } from './transport.ts';
export type { ProblemDetails, RequestOptions } from './transport.ts';

export type { Approval, Decision, DecisionResult, Vote, WinningDecision } from '../../core/approvals/schema.ts';
export type { Event } from '../../core/audit/events.ts';
export type { Receipt } from '../../core/audit/receipts.ts';
export type { Automation, Plan, Step } from '../../core/automations/schema.ts';
export type { Json, JsonObject } from '../../core/json.ts';
export type { Page } from '../../core/pages.ts';
export type { Problem } from '../../core/problems.ts';
export type { Run, RunItem, RunStep, RunSummary } from '../../core/runs/schema.ts';
