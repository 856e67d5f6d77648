import { ApplicationFailure } from '@temporalio/activity';
import { DeliveryFailure } from '../channels/channel.ts';
import { deliverPosts } from '../channels/deliver.ts';
import type { Adapters } from '../channels/platforms.ts';
import type { DestinationRef } from '../core/chat/posts.ts';
import { messageOf } from '../core/errors.ts';
import type { Tenants } from '../services/members/tenants.ts';
import type { Tenant } from '../services/tenant.ts';
import { withHeartbeat } from './heartbeat.ts';

export interface PostActivities {
  /** True if there may be more to deliver. */
  deliverPosts: (ref: DestinationRef) => Promise<boolean>;
}

export const postActivities = (tenants: Tenants, adapters: Map<Tenant, Adapters>): PostActivities => ({
  async deliverPosts({ tenant_id, destination }) {
    const tenant = tenants.get(tenant_id);
    try {
      return await withHeartbeat((signal) => deliverPosts(tenant, adapters.get(tenant) ?? {}, destination, signal));
    } catch (error) {
      // A new error, because a client library's own may hold the request, and with it a token.
      const nextRetryDelay = error instanceof DeliveryFailure ? error.retry_after_ms : undefined;
      const category = nextRetryDelay === undefined ? undefined : 'BENIGN';
      throw ApplicationFailure.create({
        message: tenant.redact(`${destination}: ${messageOf(error)}`),
        nextRetryDelay,
        category,
      });
    }
  },
});
