import { DecryptCommand, EncryptCommand, KMSClient } from '@aws-sdk/client-kms';
import { messageOf } from '../../core/errors.ts';
import type { MasterKey } from '../../core/sealing/schema.ts';
import type { AwsKms } from '../../core/sealing/settings.ts';

export function awsKms({ key_id, region, endpoint }: AwsKms, within_ms: number): MasterKey {
  async function bytesFrom(
    send: (client: KMSClient, options: { abortSignal: AbortSignal }) => Promise<Uint8Array | undefined>,
  ): Promise<Buffer> {
    const client = new KMSClient({ region, endpoint });
    try {
      return Buffer.from((await send(client, { abortSignal: AbortSignal.timeout(within_ms) })) ?? []);
    } catch (error) {
      // KMS says most in the exception's name, and sometimes nothing else.
      throw new Error(`${(error as Error).name}: ${messageOf(error)}`, { cause: error });
    } finally {
      client.destroy();
    }
  }

  return {
    name: `aws_kms ${key_id}`,
    async wrap(key, context) {
      const command = new EncryptCommand({ KeyId: key_id, Plaintext: key, EncryptionContext: context });
      const blob = await bytesFrom(async (client, options) => (await client.send(command, options)).CiphertextBlob);
      return blob.toString('base64');
    },
    unwrap(wrapped, context) {
      // Without a KeyId, KMS would use whichever key the blob names, if our role may.
      const request = { KeyId: key_id, CiphertextBlob: Buffer.from(wrapped, 'base64'), EncryptionContext: context };
      return bytesFrom(async (client, options) => (await client.send(new DecryptCommand(request), options)).Plaintext);
    },
  };
}
