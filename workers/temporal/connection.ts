import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@temporalio/client';
import { defaultFailureConverter } from '@temporalio/common';
import type { LoadedDataConverter } from '@temporalio/common';
import { NativeConnection } from '@temporalio/worker';
import type { NativeConnectionOptions } from '@temporalio/worker';
import { messageOf, Refusal } from '../../core/errors.ts';
import { payloadConverter } from '../../core/payload-converter.ts';

export interface Temporal {
  /** The worker shares it with the client, which eager starts need. */
  connection: NativeConnection;
  client: Client;
  task_queue: string;
  /** From here on, what the SDK complains of is only the noise of a shutdown. */
  quieten: () => void;
}

const dataConverter: LoadedDataConverter = {
  payloadConverter,
  failureConverter: defaultFailureConverter,
  payloadCodecs: [],
};

const CONNECT_MS = 15_000;

export async function openTemporal(
  options: NativeConnectionOptions,
  namespace: string,
  task_queue: string,
  quieten: () => void,
): Promise<Temporal> {
  const connection = await connect(options, namespace);
  return { connection, client: new Client({ connection, namespace, dataConverter }), task_queue, quieten };
}

/** A server that has only just started listens a little before it knows its namespace. */
export async function connect(
  options: NativeConnectionOptions,
  namespace: string,
  patienceMs = CONNECT_MS,
): Promise<NativeConnection> {
  const deadline = performance.now() + patienceMs;
  let connection: NativeConnection | undefined;
  for (;;) {
    try {
      connection ??= await NativeConnection.connect(options);
      await connection.workflowService.describeNamespace({ namespace });
      return connection;
    } catch (error) {
      if (performance.now() >= deadline)
        throw new Refusal(
          'conflict',
          `Temporal does not serve the namespace ${namespace} at ${options.address ?? ''}: ${messageOf(error)}`,
        );
      await sleep(50);
    }
  }
}
