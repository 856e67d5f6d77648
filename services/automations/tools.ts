import { judge } from '../../core/policy/judge.ts';
import type { ToolList } from '../../core/policy/schema.ts';
import type { Rulebook } from '../tenant.ts';

/** Each tool, with what a plain step that calls it would meet. */
export async function listTools({ config, tools, redact }: Rulebook): Promise<ToolList> {
  const listed = await tools.list({ refresh: true });
  const items = listed.tools.map((tool) => {
    const { effect, gate, terms, reason, depends_on } = judge(config, { tool });
    const { name, description, input_schema } = tool;
    return { name, description, effect, gate, risk: terms.risk, reason, depends_on, input_schema };
  });
  const unavailable = listed.unavailable.map(({ source, error }) => ({ source, error: redact(error) }));
  return { items, next_cursor: null, unavailable };
}
