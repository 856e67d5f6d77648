import { SealingStatus } from '../../core/sealing/schema.ts';
import { rewrapKeys, rotateKey, sealingStatus } from '../../services/sealing/keys.ts';
import { route } from '../route.ts';

export const sealingRoutes = [
  route({
    id: 'getSealing',
    method: 'get',
    path: '/sealing',
    summary: 'Say whether the store is sealed, with which keys, and how far a rotation has come',
    answer: SealingStatus,
    handle: ({ tenant, caller }) => sealingStatus(tenant, caller),
  }),
  route({
    id: 'rotateDataKey',
    method: 'post',
    path: '/sealing/rotate',
    summary: 'Begin to reseal everything with a new data key, unless that is under way',
    answer: SealingStatus,
    handle: ({ tenant, caller }) => rotateKey(tenant, caller),
  }),
  route({
    id: 'rewrapDataKeys',
    method: 'post',
    path: '/sealing/rewrap',
    summary: 'Wrap the data keys with the config’s master key',
    answer: SealingStatus,
    handle: ({ tenant, caller }) => rewrapKeys(tenant, caller),
  }),
];
