import { approversOf } from '../approvals/lifecycle.ts';
import type { ApprovalState } from '../approvals/schema.ts';
import type { Config } from '../config/schema.ts';
import { own } from '../json.ts';
import { expand, unknownMember } from '../members/roles.ts';
import type { Directory } from '../members/roles.ts';
import { matches } from '../policy/judge.ts';
import type { Risk } from '../policy/terms.ts';
import type { Path, Problem } from '../problems.ts';
import type { Destination } from './posts.ts';
import { splitDestination } from './posts.ts';
import { Platform } from './schema.ts';
import type { Channels } from './schema.ts';

export type Audiences = Pick<Config, 'members' | 'groups' | 'channels'>;

/** More people than this get one message in a channel, not one each. */
const LARGE_GROUP = 10;

export const platformsOf = (channels: Partial<Record<Platform, unknown>>): Platform[] =>
  Platform.options.filter((platform) => channels[platform]);

const platformIn = (recipient: string): Platform | undefined =>
  Platform.options.find((platform) => recipient.split(':')[0] === platform);

/** Strangers can read a public demo, so nothing goes to its channel unless that is named. */
const privatePlatforms = ({ channels }: Audiences): Platform[] =>
  platformsOf(channels).filter((platform) => platform === 'relay' || channels[platform]?.profile !== 'public_demo');

function defaultChannel(channels: Channels, platform: Platform): Destination[] {
  const address = platform === 'relay' ? channels.relay && '' : channels[platform]?.channel;
  return address === undefined ? [] : [`${platform}:${address}`];
}

export const defaultChannels = (config: Audiences): Destination[] =>
  privatePlatforms(config).flatMap((platform) => defaultChannel(config.channels, platform));

export function accountOf({ members }: Directory, member: string, platform: Platform): string | undefined {
  return own(members, member)?.[platform]?.toString();
}

function directMessages(config: Audiences, members: string[], platforms: Platform[]): Destination[] {
  return platforms.flatMap((platform) => {
    const accounts = members.flatMap((member) => accountOf(config, member, platform) ?? []);
    const shared = privatePlatforms(config).includes(platform) ? defaultChannel(config.channels, platform) : [];
    const oneForAll = platform === 'relay' || (accounts.length > LARGE_GROUP && shared.length > 0);
    return accounts.length > 0 && oneForAll
      ? shared
      : accounts.map((account): Destination => `${platform}:@${account}`);
  });
}

/** `approvers` are also who a platform without a default channel stands for. */
export function destinationsOf(config: Audiences, recipients: string[], approvers: string[] = []): Destination[] {
  const people = recipients
    .filter((recipient) => !platformIn(recipient))
    .flatMap((name) => (name === 'approvers' ? approvers : name));
  const places = recipients.flatMap((recipient): Destination[] => {
    const platform = platformIn(recipient);
    if (!platform || !config.channels[platform]) return [];
    if (recipient !== platform) return [recipient as Destination];
    const shared = defaultChannel(config.channels, platform);
    return shared.length > 0 ? shared : directMessages(config, approvers, [platform]);
  });
  return [...new Set([...places, ...directMessages(config, expand(config, people), platformsOf(config.channels))])];
}

type Route = Channels['routes'][number];

/** The first route that matches. A subject without a `tool` or a `risk` matches no route that requires one. */
export const findRoute = (
  { channels }: Audiences,
  subject: { automation: string | null; tool?: string; risk?: Risk },
): Route | undefined =>
  channels.routes.find(
    ({ automation, tool, risk }) =>
      (automation === undefined || automation === subject.automation) &&
      (tool === undefined || (subject.tool !== undefined && matches(tool, subject.tool))) &&
      (risk === undefined || risk === subject.risk),
  );

export const getRoutedDestinations = (config: Audiences, route?: Route, approvers?: string[]): Destination[] =>
  destinationsOf(config, route?.to ?? privatePlatforms(config), approvers);

export const isDirectChat = (destination: Destination): boolean =>
  splitDestination(destination).address.startsWith('@');

/**
 * A shared chat cannot show a restricted approval's content, so it is replaced by the direct chats of the approvers on
 * its platform. It stays only if none of them has an account there.
 */
export function cardDestinations(config: Audiences, approval: ApprovalState, isRestricted: boolean): Destination[] {
  const approvers = approversOf(config, approval);
  const route = findRoute(config, { ...approval, risk: approval.terms.risk });
  const destinations = getRoutedDestinations(config, route, approvers).flatMap((destination) => {
    const { platform } = splitDestination(destination);
    if (!isRestricted || platform === 'relay' || isDirectChat(destination)) return destination;
    const accounts = approvers.flatMap((member) => accountOf(config, member, platform) ?? []);
    return accounts.length > 0 ? accounts.map((account): Destination => `${platform}:@${account}`) : destination;
  });
  return [...new Set(destinations)];
}

/** The channels that the operator has named anywhere in the config. */
export const configuredChannels = (config: Audiences): Destination[] =>
  destinationsOf(config, [
    ...platformsOf(config.channels),
    ...config.channels.routes.flatMap(({ to }) => to.filter(platformIn)),
  ]);

export function recipientProblems(
  config: Directory & { channels?: Partial<Record<Platform, unknown>> },
  recipient: string,
  path: Path,
): Problem[] {
  const platform = platformIn(recipient);
  if (!platform) return unknownMember(config, recipient, path);
  if (!config.channels?.[platform]) {
    return [{ path, message: `${platform} is not set up.`, suggestion: `Add channels.${platform} to tollgate.yaml.` }];
  }
  const wellFormed = platform === 'relay' ? recipient === platform : /^\w+(:[#\w-]{1,80})?$/.test(recipient);
  return wellFormed
    ? []
    : [{ path, message: `"${recipient}" is not a channel.`, suggestion: 'Write it as slack:C0123.' }];
}
