const MB = 1024 * 1024;

/** Past any of these Tollgate refuses, and names the limit. */
export const LIMITS = {
  document_bytes: 1 * MB,
  request_bytes: 2 * MB,
  value_bytes: 8 * MB,
  loop_result_bytes: 32 * MB,
  mcp_message_bytes: 16 * MB,
  provider_response_bytes: 48 * MB,
  parser_memory_bytes: 320 * MB,
  function_memory_bytes: 320 * MB,
  function_processes: 4,
  function_check_ms: 10_000,
  nesting: 64,
  number_digits: 1000,
  steps: 1000,
  loop_items: 10_000,
  open_items: 500,
  concurrency: 100,
  agent_turns: 1000,
  agent_tools: 128,
  calls_per_turn: 100,
  transcript_bytes: 32 * MB,
  objective_characters: 16_000,
  artifact_bytes: MB / 4,
  artifact_file_bytes: 1024 * MB,
  attempts: 1000,
  expression_nodes: 2000,
  expression_ms: 1000,
  reason_characters: 4000,
  decisions_at_once: 500,
  page_items: 500,
  problems: 200,
} as const;

export const megabytes = (bytes: number): string => `${bytes / MB} MB`;
