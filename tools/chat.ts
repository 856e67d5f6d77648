import { z } from 'zod';
import type { Destination } from '../core/chat/posts.ts';
import { configuredChannels, destinationsOf, recipientProblems } from '../core/chat/routing.ts';
import { Recipients } from '../core/chat/schema.ts';
import type { Config } from '../core/config/schema.ts';
import { invalid } from '../core/errors.ts';
import { fixedSource } from './tool.ts';
import type { ToolSource } from './tool.ts';
import { typedTool } from './typed-tool.ts';

const Args = z.strictObject({
  text: z.string().min(1).max(100_000),
  title: z.string().optional().describe('Default: the automation’s name'),
  to: z
    .union([z.string(), Recipients], { error: 'Expected a recipient, or a list of them.' })
    .optional()
    .describe('Default: the chat in which the automation was drafted, or else the run’s thread'),
});

export interface Note {
  key: string;
  run_id: string;
  title?: string;
  text: string;
  to?: string[];
}

export type QueueNote = (note: Note) => Promise<Destination[]>;

export function chatTools(config: Config, queue: QueueNote): ToolSource {
  const recipients = ({ to }: z.infer<typeof Args>): string[] | undefined =>
    to === undefined ? undefined : [to].flat();
  const configured = configuredChannels(config);
  const tool = typedTool({
    name: 'chat.post',
    description: 'Queues a message for chat, and gives { to }. It is delivered even across restarts and outages.',
    declared: {
      effect: 'write',
      by: 'Tollgate',
      idempotent: true,
      release: {
        reason: 'it goes to the run’s thread or a configured channel',
        applies(args) {
          const parsed = Args.safeParse(args);
          return (
            parsed.success &&
            destinationsOf(config, recipients(parsed.data) ?? []).every((one) => configured.includes(one))
          );
        },
      },
    },
    input: Args,
    permit(args) {
      const problems = (recipients(args) ?? []).flatMap((recipient) =>
        recipientProblems(config, recipient, ['args', 'to']),
      );
      if (problems.length > 0) throw invalid('The call to chat.post', problems);
    },
    call: async (args, { idempotency_key, run_id }) => ({
      to: await queue({ ...args, to: recipients(args), key: idempotency_key, run_id }),
    }),
  });
  return fixedSource([tool]);
}
