import { isObject } from '../json.ts';
import type { Json, JsonObject } from '../json.ts';

/** A tool's result, as MCP carries it. */
export interface McpResult extends JsonObject {
  content: JsonObject[];
}

/** A tool, as MCP lists it. */
export interface McpListing {
  name: string;
  title?: string;
  description: string;
  inputSchema: JsonObject;
  annotations?: object;
}

/** No source's tool has a name without a dot. */
export const WAIT_TOOL = 'wait_for_approval';

const textPart = (text: string): JsonObject => ({ type: 'text', text });

export const resultOf = (value: Json): McpResult => ({
  content: [textPart(typeof value === 'string' ? value : JSON.stringify(value))],
  ...(isObject(value) && { structuredContent: value }),
});

/** Tollgate's word in place of a tool's. Unless the call succeeded it is an error, so that no program takes it for done. */
export const statusResult = (status: string, message: string, approval_id?: string): McpResult => ({
  content: [textPart(message)],
  structuredContent: { status, message, ...(approval_id && { approval_id }) },
  isError: status !== 'succeeded',
});

export const pendingResult = (approval_id: string, situation: string): McpResult =>
  statusResult(
    'pending',
    `Pending: ${situation} To get its result, call ${WAIT_TOOL} with approval_id "${approval_id}".`,
    approval_id,
  );

export const withNote = (result: McpResult, note: string): McpResult => ({
  ...result,
  content: [...result.content, textPart(note)],
});
