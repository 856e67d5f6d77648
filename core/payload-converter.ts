import {
  BinaryPayloadConverter,
  CompositePayloadConverter,
  JsonPayloadConverter,
  UndefinedPayloadConverter,
} from '@temporalio/common';
import type { Payload } from '@temporalio/common';
import { parseJson } from './exact-json.ts';

class ExactJsonPayloadConverter extends JsonPayloadConverter {
  override fromPayload<Value>(payload: Payload): Value {
    return payload.data ? (parseJson(new TextDecoder().decode(payload.data)) as Value) : super.fromPayload(payload);
  }
}

/** Temporal's default converter, except that it reads JSON with `parseJson`. Temporal loads it by this name. */
export const payloadConverter = new CompositePayloadConverter(
  new UndefinedPayloadConverter(),
  new BinaryPayloadConverter(),
  new ExactJsonPayloadConverter(),
);
