// Runs in a thread of its own, so that neither loading nor embedding holds up the server.
import { existsSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { Tokenizer } from '@huggingface/tokenizers';
import { env, InferenceSession, Tensor } from 'onnxruntime-web';
import writeFileAtomic from 'write-file-atomic';

/** With `hub`, files that the folder lacks are downloaded from there. */
export interface ModelPlace {
  folder: string;
  hub?: string;
}

const MOST_TOKENS = 256;
const { folder, hub } = workerData as ModelPlace;

async function modelFile(name: string): Promise<Buffer> {
  const file = join(folder, name);
  if (hub && !existsSync(file)) {
    const response = await fetch(`${hub}/${name}`);
    if (!response.ok) throw new Error(`${hub}/${name} answered ${response.status}.`);
    await mkdir(dirname(file), { recursive: true });
    await writeFileAtomic(file, Buffer.from(await response.arrayBuffer()));
  }
  return readFile(file);
}

const json = async (name: string): Promise<object> => JSON.parse(String(await modelFile(name))) as object;
// The package's own types do not resolve under Node's module rules.
const Encoder = Tokenizer as new (...files: object[]) => { encode(text: string): { ids: number[] } };
const tokenizer = new Encoder(await json('tokenizer.json'), await json('tokenizer_config.json'));
env.wasm.numThreads = 1;
const session = await InferenceSession.create(await modelFile('onnx/model_quantized.onnx'));

/** The mean of the tokens' vectors. */
async function embed(text: string): Promise<number[]> {
  const { ids } = tokenizer.encode(text);
  // The last token marks the end, and stays.
  if (ids.length > MOST_TOKENS) ids.splice(MOST_TOKENS - 1, ids.length - MOST_TOKENS);
  const input = (name: string): Tensor => {
    const values = name === 'input_ids' ? ids : ids.map(() => Number(name === 'attention_mask'));
    return new Tensor('int64', BigInt64Array.from(values, BigInt), [1, ids.length]);
  };
  const outputs = await session.run(Object.fromEntries(session.inputNames.map((name) => [name, input(name)])));
  const states = outputs.last_hidden_state?.data as Float32Array;
  const mean = new Array<number>(states.length / ids.length).fill(0);
  states.forEach((value, i) => (mean[i % mean.length] = (mean[i % mean.length] ?? 0) + value / ids.length));
  return mean;
}

// Answers go back in the order asked. A failure ends the thread, and its owner starts another.
let queue = Promise.resolve();
parentPort?.on('message', (text: string) => {
  queue = queue.then(async () => parentPort?.postMessage(await embed(text)));
});
