import type { Failure } from '../../core/calls/outcome.ts';
import { LIMITS } from '../../core/limits.ts';
import type { ToolCall } from './tool-call.ts';

/** The engine repeats a `lost` read, so nothing fails if the loop turns out to be within its limit. */
const LOOP_FULL_FAILURE: Failure = { kind: 'lost', message: 'The results of its loop have reached their limit.' };

/**
 * Aborts a loop's reads as soon as its results pass `LIMITS.loop_result_bytes`. The engine fails the loop when it next
 * advances the run, by which time every other item's result could have been downloaded and stored.
 */
export class LoopResultMeter {
  readonly #loops = new Map<string, { bytes: number; calls: Set<ToolCall> }>();

  addCall(call: ToolCall): void {
    const { owner_id, loop: stored } = call.options;
    if (!stored) return;
    const key = `${owner_id} ${stored.step_id}`;
    const loop = this.#loops.get(key) ?? { bytes: 0, calls: new Set() };
    this.#loops.set(key, loop);
    loop.bytes = stored.bytes;
    loop.calls.add(call);
    void call.ended.then((outcome) => {
      loop.calls.delete(call);
      if (loop.calls.size === 0) this.#loops.delete(key);
      if (!('bytes' in outcome) || (loop.bytes += outcome.bytes) <= LIMITS.loop_result_bytes) return;
      for (const other of loop.calls) if (other.effect === 'read') other.abort(LOOP_FULL_FAILURE);
    });
  }
}
