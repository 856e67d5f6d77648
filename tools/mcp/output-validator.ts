import type { jsonSchemaValidator } from '@modelcontextprotocol/client';
import { compileSchema } from '../../core/documents/json-schema.ts';
import { describeProblem } from '../../core/errors.ts';
import type { NumberMask } from '../../core/exact-json.ts';
import type { Json, JsonObject } from '../../core/json.ts';

/** Replaces the SDK's check of `structuredContent`, which rounds numbers and runs patterns on a backtracking engine. */
export const createOutputValidator = (numbers: NumberMask): jsonSchemaValidator => ({
  getValidator(schema) {
    const validate = compileSchema(numbers.unmask(schema as JsonObject), false);
    return (content) => {
      const problems = validate(numbers.unmask(content as Json));
      return problems.length === 0
        ? { valid: true, data: content as never, errorMessage: undefined }
        : { valid: false, data: undefined, errorMessage: problems.slice(0, 3).map(describeProblem).join(' ') };
    };
  },
});
