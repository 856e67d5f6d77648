import { describePlace, timeLeft, voteCount } from '../../core/approvals/wording.ts';
import { typedInput } from '../../core/automations/typed-input.ts';
import { allowsTool, PROFILES } from '../../core/chat/authority.ts';
import type { CommandName } from '../../core/chat/authority.ts';
import { runCard, saying } from '../../core/chat/cards.ts';
import type { Card } from '../../core/chat/cards.ts';
import { parseShape } from '../../core/documents/shape.ts';
import { Refusal } from '../../core/errors.ts';
import { own } from '../../core/json.ts';
import { LIMITS } from '../../core/limits.ts';
import { POLICY } from '../../core/members/roles.ts';
import { Id, isReserved, Name } from '../../core/names.ts';
import type { RunSummary } from '../../core/runs/schema.ts';
import { plain } from '../../core/visible.ts';
import { toolsUsed } from '../../services/agents/toolbox.ts';
import { findApproval } from '../../services/approvals/decide.ts';
import { listPending } from '../../services/approvals/inbox.ts';
import { listReceipts } from '../../services/audit/receipts.ts';
import { compiledVersion, latestVersion } from '../../services/automations/versions.ts';
import { getChatVisibility, isRunRoutedTo } from '../../services/chat/audience.ts';
import { isApprovalShownIn, listPendingInChat } from '../../services/chat/pending.ts';
import { followInChat } from '../../services/chat/posts.ts';
import { sendSignInLink } from '../../services/chat/sign-in.ts';
import { hearInChat } from '../../services/conversations/hear.ts';
import { visibleRun } from '../../services/members/access.ts';
import { controlRun } from '../../services/runs/control.ts';
import { listRuns, loadRunView } from '../../services/runs/read.ts';
import { startRun } from '../../services/runs/start.ts';
import type { Caller, Tenant } from '../../services/tenant.ts';
import { vote } from './presses.ts';
import { getReplyRoom, originOf, requireMember } from './speaker.ts';
import type { Speaker, Standing } from './speaker.ts';

interface Asked {
  tenant: Tenant;
  speaker: Speaker;
  standing: Standing;
  text: string;
  /** The first word after the command, and all that follows it. */
  first: string;
  rest: string;
}

interface Command {
  usage: string;
  description: string;
  answer: (asked: Asked) => Card | Promise<Card>;
}

const LISTED = 10;
const ASK_DIRECTLY = 'For the others, ask in a direct chat.';
const idIn = (word: string): string => parseShape('The id', Id, word);

/** A run stands for its only open approval, or else for the last that was settled, so that a latecomer hears who won. */
async function approvalMeant(tenant: Tenant, caller: Caller, id: string): Promise<string> {
  const [open, another] = (await listPending(tenant, caller, { run_id: id, limit: 2 })).items;
  if (another) throw new Refusal('conflict', `${id} has several approvals open. Name one of them.`);
  if (open || !id.startsWith('run_')) return open?.id ?? id;
  const { items } = await listReceipts(tenant, caller, { run_id: id, order: 'newest', limit: LIMITS.page_items });
  const settled = items.find(({ approval_id, actor }) => approval_id && actor !== POLICY)?.approval_id;
  if (!settled) throw new Refusal('conflict', `Nothing of ${id} waits for a decision.`);
  return settled;
}

/** These are turns of the conversation, like the messages around them. */
async function passOn(name: CommandName, { tenant, speaker, standing, text }: Asked): Promise<Card> {
  await hearInChat(tenant, standing.sender, originOf(speaker), { text: `/${name} ${text}`, is_addressed: true });
  return saying('The answer follows in this chat.');
}

/** `/help`, Slack's manifest and the commands registered with Discord and Telegram are all made from this. */
export const COMMANDS: Record<CommandName, Command> = {
  pending: {
    usage: '',
    description: 'List what waits for a decision',
    async answer({ tenant, speaker, standing }) {
      const room = getReplyRoom(speaker);
      const { items, hasMore } = await listPendingInChat(tenant, requireMember(standing), room, LISTED);
      const lines = items.map(
        (one, i) =>
          `${i + 1}. ${plain(one.title.slice(0, 80))} (${one.tool})\n${plain([one.id, describePlace(one)].filter(Boolean).join(' in '))}; votes ${voteCount(one)}; ${timeLeft(one, Date.now())} left`,
      );
      if (lines.length === 0)
        return saying(
          room
            ? `No approval that is routed to this chat is pending. ${ASK_DIRECTLY}`
            : 'Nothing waits for a decision.',
        );
      return {
        title: hasMore ? `The newest ${LISTED} pending approvals` : 'Pending approvals',
        body: lines.join('\n'),
        tone: 'waiting',
      };
    },
  },
  rework: {
    usage: '<approval or run> <feedback>',
    description: 'Send an approval back, saying what should change',
    async answer({ tenant, speaker, standing, first, rest }) {
      const id = await approvalMeant(tenant, requireMember(standing), idIn(first));
      const room = getReplyRoom(speaker);
      // The reply may quote the reason of an earlier decision.
      if (room && !(await isApprovalShownIn(tenant, (await findApproval(tenant.store.read, id)).state, room)))
        throw new Refusal('forbidden', `${id} is not routed to this chat. Ask in a direct chat.`);
      return vote(tenant, standing, id, { decision: 'rework', reason: rest });
    },
  },
  run: {
    usage: '<automation> [name=value …]',
    description: 'Start an automation, and follow it here',
    async answer({ tenant, speaker, standing, first, rest }) {
      const caller = requireMember(standing);
      const name = parseShape('The automation’s name', Name, first);
      const version = await latestVersion(tenant, name);
      const { steps, on_failure, definition } = await compiledVersion(tenant, name, version);
      const barred = (await toolsUsed(tenant, [...steps, ...on_failure])).find(
        (tool) => !allowsTool(standing.bounds, tool),
      );
      if (barred) throw new Refusal('forbidden', `${name} uses ${barred}, which this channel may not.`);
      const input = Object.fromEntries(
        assignments(rest).map(([key, text]) => [key, typedInput(text, own(definition.inputs, key))]),
      );
      const { id } = await startRun(tenant, caller, name, { input, version });
      const here = `${speaker.platform}:${speaker.address}` as const;
      const isRoutedHere = await isRunRoutedTo(tenant.config, tenant.store.read, { id, automation: name }, here, true);
      await followInChat(tenant, id, isRoutedHere ? here : `${speaker.platform}:@${speaker.user_id}`);
      return saying(`Started ${id}.${isRoutedHere ? '' : ' It is not routed here, so it follows by direct message.'}`);
    },
  },
  status: {
    usage: '[run]',
    description: 'Show a run, or list the latest',
    async answer({ tenant, speaker, standing, first }) {
      const caller = requireMember(standing);
      // Strangers may be reading along.
      const mayShow = ({ requested_by }: { requested_by: string }): boolean =>
        PROFILES[standing.bounds.profile].decides || requested_by === caller.member;
      const { config, store } = tenant;
      const room = getReplyRoom(speaker);
      const isRoutedHere = async (run: RunSummary): Promise<boolean> =>
        !room || (!isReserved(run.automation) && (await isRunRoutedTo(config, store.read, run, room)));
      if (first) {
        const run = await visibleRun(tenant, caller, idIn(first));
        if (!mayShow(run)) throw new Refusal('forbidden', 'Here you can see only the runs that you started.');
        if (!(await isRoutedHere(run)))
          throw new Refusal('forbidden', `${run.id} is not routed to this chat. Ask in a direct chat.`);
        const visibility = getChatVisibility(config, store.read, `${speaker.platform}:${speaker.address}`);
        return runCard(await loadRunView(tenant, run, await visibility.mayReadRun(run)));
      }
      const lines: string[] = [];
      for (const run of (await listRuns(tenant, caller, { limit: LISTED })).items)
        if (mayShow(run) && (await isRoutedHere(run))) lines.push(`${run.id}  ${run.automation}: ${run.status}`);
      return lines.length === 0
        ? saying(room ? `None of the latest runs is routed to this chat. ${ASK_DIRECTLY}` : 'There are no runs.')
        : { title: 'The latest runs', body: lines.join('\n'), tone: 'quiet' };
    },
  },
  cancel: {
    usage: '<run>',
    description: 'End a run and withdraw its approvals',
    answer: async ({ tenant, standing, first }) =>
      saying(`${(await controlRun(tenant, requireMember(standing), idIn(first), 'cancel')).id} is cancelled.`),
  },
  plan: {
    usage: '<description>',
    description: 'Have the planner draft a workflow for review',
    answer: (asked) => passOn('plan', asked),
  },
  mcp: {
    usage: '[name | off]',
    description: 'Keep this conversation to one source of tools or knowledge',
    answer: (asked) => passOn('mcp', asked),
  },
  login: {
    usage: '',
    description: 'Get a link that signs you in to the control panel',
    async answer({ tenant, speaker, standing }) {
      await sendSignInLink(tenant, requireMember(standing), `${speaker.platform}:@${speaker.user_id}`);
      return saying('Your sign-in link is on its way, by direct message.');
    },
  },
  help: {
    usage: '',
    description: 'List these commands',
    answer({ speaker, standing }) {
      const names = standing.caller ? PROFILES[standing.bounds.profile].commands : (['mcp', 'help'] as const);
      const lines = names.map((name) => `${usageOf(speaker, name)}: ${COMMANDS[name].description}`);
      return {
        title: 'Commands',
        body: [...lines, ...(standing.caller ? [] : ['The others are for members.'])].join('\n'),
        tone: 'quiet',
      };
    },
  },
};

// Slack keeps /status for itself, so there every command also sits under one of ours.
const usageOf = ({ platform }: Speaker, name: CommandName): string =>
  `${platform === 'slack' ? '/tollgate ' : '/'}${name} ${COMMANDS[name].usage}`.trim();

/** Chat apps turn straight quotes into curly ones as people type. */
function assignments(text: string): [string, string][] {
  const pattern = /\s*([\w-]+)=(?:["“]([^"”]*)["”]|['‘]([^'’]*)['’]|(\S*))(?=\s|$)/gy;
  const found = [...text.matchAll(pattern)];
  const unread = text.slice(found.reduce((length, [match]) => length + match.length, 0)).trim();
  if (unread)
    throw new Refusal('malformed', `Write inputs as name=value, with quotes around spaces. This is not: ${unread}`);
  return found.map(([, name = '', double, single, bare]) => [name, double ?? single ?? bare ?? '']);
}

export function answerCommand(
  tenant: Tenant,
  speaker: Speaker,
  standing: Standing,
  typed: string,
  text: string,
): Card | Promise<Card> {
  const name = PROFILES[standing.bounds.profile].commands.find((allowed) => allowed === typed.toLowerCase());
  if (!name) throw new Refusal('not_found', `There is no command "${typed}" here. Try ${usageOf(speaker, 'help')}.`);
  const [, first = '', rest = ''] = /^\s*(\S*)\s*(.*)$/s.exec(text) ?? [];
  if (!first && COMMANDS[name].usage.startsWith('<'))
    throw new Refusal('malformed', `Write it as ${usageOf(speaker, name)}`);
  return COMMANDS[name].answer({ tenant, speaker, standing, text, first, rest: rest.trim() });
}
