// A prompt's arguments and a URI's variables, which are all strings.
import { parseInTime } from '../../providers/handler.js';
import { getOwn, type JsonObject } from '../../shared/json.js';
import { memoise } from '../../shared/lazy.js';
import type { JsonSchema } from '../../shared/registry.js';
import { validateFlatInput, validateInput, validatorsOf } from '../../validation/validate.js';
import { objectOf } from '../tools/control-tools.js';
import type { ContentEntry } from './types.js';

export const inputSchemaOf = memoise((entry: ContentEntry): JsonSchema => {
  const properties = entry.arguments.map(({ name, title, description, choices, default: fallback }) => [
    name,
    { type: 'string', title, description, enum: choices, default: fallback },
  ]);
  const required = entry.arguments.filter((each) => each.required).map(({ name }) => name);
  return objectOf(Object.fromEntries(properties), ...required);
});

/** The arguments with their defaults. */
export async function checkedArguments(entry: ContentEntry, given: JsonObject): Promise<JsonObject> {
  const input = validateFlatInput(inputSchemaOf(entry), withoutBlankChoices(entry, given));
  if (!entry.validators) return input;
  // The code for tools reads only `validators`, `provider` and `timeoutMs`, which mean the same here.
  const asTool = entry as never;
  const valid = await validateInput(asTool, input);
  const needsLibrary = entry.provider.kind === 'handler' && (await validatorsOf(asTool)).hasLibraryInput;
  return needsLibrary ? parseInTime(asTool, entry.provider as never, valid) : valid;
}

/** A client's form sends an empty string for a choice that was not made. */
function withoutBlankChoices(entry: ContentEntry, given: JsonObject): JsonObject {
  const blank = entry.arguments
    .filter(({ name, required, choices }) => !required && choices?.includes('') === false && getOwn(given, name) === '')
    .map(({ name }) => name);
  return Object.fromEntries(Object.entries(given).filter(([name]) => !blank.includes(name)));
}
