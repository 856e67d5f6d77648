import { readFileSync } from 'node:fs';
import type { NativeConnectionOptions } from '@temporalio/worker';
import { messageOf, Refusal } from '../../core/errors.ts';
import { setting } from '../config/places.ts';

export interface ClusterSettings {
  connection: NativeConnectionOptions;
  namespace: string;
  task_queue?: string;
}

/** The standard `TEMPORAL_*` variables, which the SDK does not read itself. Undefined means the embedded server. */
export function clusterSettings(): ClusterSettings | undefined {
  const address = setting('TEMPORAL_ADDRESS');
  if (!address) return undefined;
  const pem = (name: string): Buffer | undefined => {
    const [data, path] = [setting(`TEMPORAL_TLS_${name}_DATA`), setting(`TEMPORAL_TLS_${name}_PATH`)];
    try {
      return data ? Buffer.from(data) : path ? readFileSync(path) : undefined;
    } catch (error) {
      throw new Refusal('invalid', `TEMPORAL_TLS_${name}_PATH cannot be read: ${messageOf(error)}.`);
    }
  };
  const [crt, key] = [pem('CLIENT_CERT'), pem('CLIENT_KEY')];
  if (!crt !== !key)
    throw new Refusal(
      'invalid',
      'Mutual TLS needs both TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH.',
    );
  const details = {
    serverRootCACertificate: pem('SERVER_CA_CERT'),
    serverNameOverride: setting('TEMPORAL_TLS_SERVER_NAME'),
    clientCertPair: crt && key && { crt, key },
  };
  const wanted = setting('TEMPORAL_TLS');
  const switched = wanted === undefined ? undefined : !/^(0|false)$/i.test(wanted);
  const tls = switched !== false && Object.values(details).some(Boolean) ? details : switched;
  return {
    connection: { address, apiKey: setting('TEMPORAL_API_KEY'), tls },
    namespace: setting('TEMPORAL_NAMESPACE') ?? 'default',
    task_queue: setting('TEMPORAL_TASK_QUEUE'),
  };
}
