// The runtime loads this module for a tool that came without today's validators. It reads no file and needs only Ajv,
// so it works in any bundle.
import { isObject, type Json, type JsonObject } from '../../../runtime/shared/json.js';
import type { JsonSchema, ValidatorSupport, Validators } from '../../../runtime/shared/registry.js';
import { keywordProblem } from '../../schema/keywords.js';
import { mapSubschemas, SUBSCHEMA_KEYWORDS } from '../../schema/walk.js';
import { writeValidators } from './index.js';

export function compileOnDemand(
  input: JsonSchema,
  output: JsonSchema | undefined,
  support: ValidatorSupport,
): Validators {
  const read = (schema: JsonSchema): JsonObject => withoutMistakes(JSON.parse(JSON.stringify(schema))) as JsonObject;
  return new Function('support', writeValidators({ input: read(input), output: output && read(output) }))(support);
}

/** No build has checked a schema that was written into a registry by hand, and it may be of an older draft. */
function withoutMistakes(schema: Json): Json {
  if (!isObject(schema)) return schema !== false;
  const sound = Object.entries(schema).filter(([keyword, value]) => {
    const holds = SUBSCHEMA_KEYWORDS.get(keyword);
    if (!holds) return !keywordProblem(keyword, value);
    return holds === 'list'
      ? Array.isArray(value) && value.length > 0
      : isObject(value) || (holds === 'one' && typeof value === 'boolean');
  });
  return mapSubschemas(Object.fromEntries(sound), withoutMistakes);
}
