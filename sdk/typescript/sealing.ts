import type { SealingStatus } from '../../core/sealing/schema.ts';
import type { RequestOptions, Transport } from './transport.ts';

export type { SealingStatus };

export const sealingApi = (http: Transport) => ({
  status: (): Promise<SealingStatus> => http.json('GET', '/sealing'),
  /** Resolves once the rotation has begun. It has ended when `rotation` is null. */
  rotate: (options?: RequestOptions): Promise<SealingStatus> => http.json('POST', '/sealing/rotate', options),
  rewrap: (options?: RequestOptions): Promise<SealingStatus> => http.json('POST', '/sealing/rewrap', options),
});
