// The reference page of the limits. The figures come from the code, and each must have its words here.
import { CONVERSATION_LIMITS } from '../../dist/core/conversations/schema.js';
import { GRANT_LIMITS } from '../../dist/core/grants/schema.js';
import { IMPORT_LIMITS } from '../../dist/core/imports/schema.js';
import { KNOWLEDGE_LIMITS } from '../../dist/core/knowledge/schema.js';
import { LIMITS } from '../../dist/core/limits.js';
import { MEMORY_LIMITS } from '../../dist/core/memory/schema.js';
import { MAX_EDGES, MAX_NODES } from '../../dist/core/orchestrations/schema.js';
import { PLANNER_LIMITS } from '../../dist/core/planner/schema.js';
import { SESSION_LIMITS } from '../../dist/core/sessions/schema.js';
import { page, table } from './markdown.js';

const SUBJECTS = [
  [
    'Files, requests and runs',
    { ...LIMITS, nodes: MAX_NODES, edges: MAX_EDGES },
    {
      document_bytes: 'A config, automation or orchestration file',
      problems: 'Mistakes reported for one file',
      request_bytes: 'A request’s body',
      request_values: 'Values in a request’s JSON',
      pipelined_requests: 'Unanswered requests on one connection. Past that, it is closed',
      result_containers: 'Objects and lists in a result’s JSON',
      page_items: 'Items in a page',
      decisions_at_once: 'Approvals decided in one request',
      reason_characters: 'A decision’s reason',
      value_bytes: 'A call’s arguments or result, a file that is read, or a run’s output',
      run_view_bytes:
        'Results in one response of `GET /runs/{id}`. The largest are left out; ask for one with `?result_of=STEP`',
      scope_bytes: 'All the results that one step or a run’s output reads',
      schema_nodes: 'Objects and lists in a JSON Schema, and in all of an automation’s `inputs`',
      mcp_message_bytes: 'A message from an MCP server',
      provider_response_bytes: 'A response from a model or an embedding provider, decompressed',
      parser_memory_bytes: 'Memory for reading one large definition or upload',
      function_memory_bytes: 'Memory of one process of a functions module, unless it sets `max_memory_mb`',
      definition_reading_seconds: 'Parsing or validating an automation or an orchestration',
      expressions: 'Expressions in an automation',
      aliased_values: 'Keys and values that the aliases of a YAML file expand to',
      function_processes: 'Processes of one functions module',
      function_check_ms: 'Checking arguments against a function’s schema',
      nesting: 'Levels of nesting in a value',
      number_digits: 'Digits of a number, on each side of the decimal point',
      steps: 'Steps in `steps`, and in `on_failure`',
      attempts: '`retry.attempts`',
      loop_items: 'Items in a loop',
      open_items: 'Items of a loop that are open at once, as at their gates. Later ones start as those end',
      concurrency: 'A loop’s `concurrency`',
      loop_result_bytes: 'All the results of one loop',
      expression_nodes: 'Nodes in an expression',
      expression_cost: 'Operations of the expressions of one step, item, output or policy decision',
      pattern_characters: 'A regular expression',
      pattern_size: 'Instructions of a compiled regular expression',
      schema_check_ms: 'Checking one value against a JSON Schema',
      agent_turns: 'An agent’s turns',
      agent_tools: 'An agent’s tools',
      calls_per_turn: 'Calls in one reply',
      transcript_bytes: 'An agent’s transcript',
      nodes: 'An orchestration’s nodes',
      edges: 'An orchestration’s edges',
      objective_characters: 'A goal’s objective',
      artifact_bytes: 'An artifact’s value',
      artifact_file_bytes: 'An artifact’s file',
    },
  ],
  [
    'Grants',
    GRANT_LIMITS,
    {
      days: 'A grant’s life',
      uses: 'Its uses',
      condition_characters: 'Its condition',
      active_per_tool: 'Active grants for one tool',
    },
  ],
  [
    'Conversations',
    CONVERSATION_LIMITS,
    {
      message_characters: 'A message',
      open_turns: 'Unanswered messages in one conversation',
      history_turns: 'Earlier turns that the agent sees',
      history_characters: 'Their text',
      recalled_memories: 'Notes recalled for a message',
      summarised_turns: 'Turns in one summary',
      summary_tries: 'Tries at a summary',
      wait_seconds: 'A request’s `wait` for a reply',
    },
  ],
  [
    'The planner',
    PLANNER_LIMITS,
    {
      questions: 'Questions asked at once',
      repairs: 'Repairs of an invalid draft',
      messages: 'Answers and changes in one session',
      catalogue_characters: 'Descriptions and schemas of tools that it sees. Past that, it sees names alone',
    },
  ],
  [
    'Memory',
    MEMORY_LIMITS,
    {
      note_characters: 'A note',
      query_characters: 'A query or a question',
      query_terms: 'Distinct words of a query that are keywords',
      results: 'Results of a search',
      sources: 'Notes in one consolidation',
      ancestors: 'Earlier notes that a summary names',
    },
  ],
  [
    'Knowledge base',
    KNOWLEDGE_LIMITS,
    {
      collections: 'Collections',
      upload_bytes: 'An upload as sent, in base64',
      reading_seconds: 'Reading an upload',
      document_characters: 'A document’s text',
      document_passages: 'Its passages: one for each heading, and for each 700 characters under it',
      documents_per_answer: 'Documents fetched from each base for an answer',
      sentences_per_answer: 'Sentences in an answer',
      answer_seconds: 'Answering a question',
    },
  ],
  [
    'Sessions and imports',
    { ...SESSION_LIMITS, ...IMPORT_LIMITS },
    {
      link_minutes: 'A sign-in link’s life',
      session_days: 'A session’s life',
      file_bytes: 'An imported file',
      records: 'Records in it',
    },
  ],
];

/** A limit's name ends with its unit, if it has one. */
function amount(name, value) {
  const unit = /(bytes|characters|ms|seconds|minutes|days)$/.exec(name)?.[0];
  if (unit === 'bytes') {
    const power = Math.floor(Math.log2(value) / 10);
    return `${value / 1024 ** power} ${['bytes', 'KB', 'MB', 'GB'][power]}`;
  }
  return [value.toLocaleString('en'), unit].join(' ').trim();
}

function section([subject, limits, words]) {
  const odd = Object.keys({ ...limits, ...words }).filter((name) => !(name in limits && name in words));
  if (odd.length > 0) throw new Error(`scripts/reference/limits.js and the code disagree about ${odd.join(', ')}.`);
  const rows = Object.entries(words).map(([name, what]) => [what, amount(name, limits[name])]);
  return [`## ${subject}`, table(['What', 'Limit'], rows)];
}

export const limitsPage = () =>
  page(
    'Limits',
    'Past a limit on its input, Tollgate refuses the file or the request, or fails the step, and names the limit. None is configurable. A write whose result is too large has still been sent, so it becomes an [uncertain write](../deciding/policy.md#uncertain-writes).',
    'A step’s `timeout` is a day at most, and any other duration ten years. [Waits](../writing/waits.md#limits) and [sealing](../operating/sealing.md#limits) have limits of their own, and each token has a [rate limit](../operating/production.md#rate-limits).',
    SUBJECTS.map(section),
  );
