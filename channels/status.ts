import { splitDestination } from '../core/chat/posts.ts';
import { accountOf, platformsOf } from '../core/chat/routing.ts';
import type { Platform } from '../core/chat/schema.ts';
import { converses } from '../core/conversations/reach.ts';
import type { ChannelStatus } from '../core/conversations/schema.ts';
import { messageOf } from '../core/errors.ts';
import { requireCapability } from '../core/members/roles.ts';
import type { Page } from '../core/pages.ts';
import type { Caller, Tenant } from '../services/tenant.ts';
import { openAdapters } from './platforms.ts';
import type { Adapters } from './platforms.ts';

type Health = Pick<ChannelStatus, 'status' | 'detail'>;

interface Probe {
  adapters: Promise<Adapters>;
  latest: Map<Platform, { at: number; health: Promise<Health> }>;
}

/** Platforms limit these calls, so every reader shares one for this long. */
const FRESH_MS = 30_000;
const probes = new WeakMap<Tenant, Probe>();

function healthOf(tenant: Tenant, platform: Platform): Promise<Health> {
  const probe: Probe = probes.get(tenant) ?? {
    adapters: openAdapters(tenant.config, tenant.public_url),
    latest: new Map(),
  };
  probes.set(tenant, probe);
  const known = probe.latest.get(platform);
  if (known && performance.now() - known.at < FRESH_MS) return known.health;
  const health = probe.adapters
    .then((adapters) => adapters[platform]?.check())
    .then(
      (detail = ''): Health => ({ status: 'ok', detail }),
      (error: unknown): Health => ({ status: 'failing', detail: tenant.redact(messageOf(error)) }),
    );
  probe.latest.set(platform, { at: performance.now(), health });
  return health;
}

export async function listChannels(tenant: Tenant, caller: Caller): Promise<Page<ChannelStatus>> {
  const { config, store } = tenant;
  requireCapability(config, caller, 'read');
  const behind = (await store.read.posts.destinations({ stale: 1 })).map(splitDestination);
  const items = platformsOf(config.channels).map(async (platform): Promise<ChannelStatus> => {
    const chat = platform === 'relay' ? undefined : config.channels[platform];
    return {
      platform,
      ...(await healthOf(tenant, platform)),
      default_channel: chat?.channel?.toString() ?? null,
      profile: chat?.profile ?? null,
      tools: chat?.tools ?? null,
      guest_tools: chat?.guest_tools ?? [],
      grounding: chat?.strict_kb_grounding ? 'strict' : 'off',
      members: Object.keys(config.members).filter((member) => accountOf(config, member, platform)).length,
      allows_guests: Boolean(chat?.allowed_users.length),
      converses: platform !== 'relay' && converses(config, platform),
      backlog: behind.filter((one) => one.platform === platform).length,
    };
  });
  return { items: await Promise.all(items), next_cursor: null };
}
