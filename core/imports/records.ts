import { z } from 'zod';
import { TenantName } from '../config/schema.ts';
import { kindOf, shapeProblems } from '../documents/shape.ts';
import { describeProblem, messageOf, Refusal } from '../errors.ts';
import { asText } from '../expressions/template.ts';
import { hashOf, inexactValues, isContainer, isExactNumber, isNumber, isObject, parseJson } from '../json.ts';
import type { Json, JsonObject } from '../json.ts';
import { megabytes } from '../limits.ts';
import { Label } from '../names.ts';
import { IMPORT_LIMITS } from './schema.ts';
import type { Objection, RecordKind } from './schema.ts';

export interface FoundRecord {
  /** Where in its file, for messages. */
  place: string;
  kind: RecordKind;
  id: string;
  run_id: string | null;
  hash: string;
  record: JsonObject;
}

export const objection = (quarantine: Objection, message: string): Refusal =>
  new Refusal(quarantine === 'conflicting' ? 'conflict' : 'invalid', message, { quarantine });

export const tooLargeToImport = (): Refusal =>
  objection(
    'too_large',
    `A file may hold ${megabytes(IMPORT_LIMITS.file_bytes)} and ${IMPORT_LIMITS.records} records. Split it.`,
  );

const LargeInteger = z.custom((value) => isExactNumber(value) && /^-?\d{1,199}$/.test(value.rawJSON));
const Key = z.union([Label, z.int(), LargeInteger], {
  error: 'An id is one line of up to 200 characters, or a whole number.',
});
const Text = z.string().min(1);

/** Other keys are kept, whatever they hold. */
const SHAPES = {
  handoff: z.looseObject({
    handoff_id: Key,
    artifact_type: Text,
    source_run_id: Key.nullish(),
    content_path: Text.nullish(),
    content_digest: Text.nullish(),
  }),
  session: z.looseObject({ session_id: Key, messages: z.array(z.looseObject({ role: Text })), run_id: Key.nullish() }),
  event: z.looseObject({ event_id: Key, event_type: Text, run_id: Key.nullish() }),
};

/** An event may name its handoff or its session, so it is looked for first. */
function recognise(record: JsonObject): [RecordKind, spelt: JsonObject] | undefined {
  const { id = null, seq, type = null, at } = record;
  if ('event_id' in record || 'event_type' in record) return ['event', { event_type: type, ...record }];
  // A line of `tollgate events`. Each store numbers its events from 1, so the time is part of the id.
  if (typeof seq === 'number' && typeof at === 'string')
    return ['event', { ...record, event_id: `${seq}@${at}`, event_type: type }];
  if ('handoff_id' in record) return ['handoff', record];
  return 'messages' in record ? ['session', { session_id: id, ...record }] : undefined;
}

type Placed = [place: string, value: Json];

function requireRecordCount(count: number): void {
  if (count > IMPORT_LIMITS.records) throw tooLargeToImport();
}

/** One JSON value, or one on each line. A name's ending does not decide which. */
function* valuesIn(text: string): Generator<Placed> {
  const lines = text
    .split(/\r\n|\r|\n/)
    .flatMap((line, i): [string, string][] => (line.trim() ? [[`Line ${i + 1}`, line]] : []));
  if (lines.length === 0) throw objection('corrupt', 'The file is empty.');
  // A value that spans lines cannot end its first with a brace, unless the next goes on with a comma or a bracket.
  const [first = '', second = ''] = lines.slice(0, 2).map(([, line]) => line.trim());
  const isLines = /^\{.*\}$/s.test(first) && /^[^,\]}]/.test(second);
  if (isLines) {
    requireRecordCount(lines.length);
    for (const [place, line] of lines) yield [place, parsed(place, line)];
  } else {
    const values = unwrapped(parsed('The file', text));
    requireRecordCount(values.length);
    yield* values;
  }
}

function parsed(place: string, text: string): Json {
  try {
    return parseJson(text) as Json;
  } catch (error) {
    throw objection('corrupt', `${place} is not valid JSON: ${messageOf(error).replace(/\s+/g, ' ')}.`);
  }
}

/** A record, a list of them, or a mapping whose values are records or lists of them. */
function unwrapped(value: Json): Placed[] {
  const listed = (name: string, inner: Json): Placed[] =>
    Array.isArray(inner) ? inner.map((item, i) => [`${name}[${i}]`, item]) : [[name, inner]];
  if (Array.isArray(value)) return listed('Item ', value);
  const inside = isObject(value) && !recognise(value) ? Object.entries(value) : [];
  const isMapping = inside.length > 0 && inside.every(([, inner]) => inner === null || isContainer(inner));
  return isMapping ? inside.flatMap(([key, inner]) => listed(JSON.stringify(key), inner)) : [['The file', value]];
}

function recordOf([place, record]: Placed): FoundRecord {
  const found = isObject(record) ? recognise(record) : undefined;
  if (!isObject(record) || !found) {
    const wanted = 'a handoff (with handoff_id), a session (with messages) or an event (with event_id)';
    throw objection('corrupt', `${place} is ${kindOf(record)}, but not ${wanted}.`);
  }
  const [kind, spelt] = found;
  const [problem] = [...inexactValues(record), ...shapeProblems(SHAPES[kind], spelt)];
  if (problem) throw objection('corrupt', `${place} is not a valid ${kind}. ${describeProblem(problem)}`);
  const runKey = spelt[kind === 'handoff' ? 'source_run_id' : 'run_id'] ?? null;
  const run_id = runKey === null ? null : asText(runKey);
  return { place, kind, id: asText(spelt[`${kind}_id`] ?? null), run_id, hash: hashOf(record), record };
}

const TENANT_KEYS = TenantName.keyof().options;

/** A record that names no tenant belongs to whoever imports it. */
function requireOwn({ place, record }: FoundRecord, own: TenantName): void {
  const { tenant, tenant_id, tenant_context, scope } = record;
  for (const claim of [record, tenant, tenant_id, tenant_context, isObject(scope) ? scope : null]) {
    const parts = typeof claim === 'string' || isNumber(claim) ? asText(claim).split('/') : [];
    for (const [i, key] of TENANT_KEYS.entries()) {
      const named = (isObject(claim) ? claim[key] : parts[i]) ?? own[key];
      if (named !== own[key])
        throw objection('foreign', `${place} belongs to the ${key} ${JSON.stringify(named)}, not to ${own[key]}.`);
    }
  }
}

/** Every record of a file, read as it is iterated. It throws at the first fault. */
export function* recordsIn(text: string, tenant: TenantName): Generator<FoundRecord> {
  if (Buffer.byteLength(text) > IMPORT_LIMITS.file_bytes) throw tooLargeToImport();
  for (const found of valuesIn(text).map(recordOf)) {
    requireOwn(found, tenant);
    yield found;
  }
}
