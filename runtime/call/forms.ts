import type { ElicitRequest, ElicitResult } from '../authoring/client-gateway.js';
import { isObject, type Json, type JsonObject } from '../shared/json.js';
import { validateFlatInput } from '../validation/validate.js';

const FIELD_TYPES: readonly unknown[] = ['string', 'number', 'integer', 'boolean', 'array'];

/** Clients refuse anything else with "invalid params", and the log would show nothing wrong. */
export function assertIsForm(key: string, { type, properties }: ElicitRequest['requestedSchema']): void {
  const lead = `The requestedSchema of the question "${key}"`;
  if (type !== 'object' || !isObject(properties))
    throw new Error(`${lead} needs \`type: 'object'\` and \`properties\`.`);
  for (const [name, field] of Object.entries(properties)) {
    if (!isObject(field) || !FIELD_TYPES.includes(field.type)) {
      throw new Error(`${lead} must give \`${name}\` one of the types ${FIELD_TYPES.join(', ')}.`);
    }
  }
}

export function assertIsLink(key: string, url: string): void {
  // The address is left out, since it may hold a token and this error goes to the log.
  if (!isWebUrl(url)) throw new Error(`The url of the question "${key}" must be a whole http or https address.`);
}

export function isWebUrl(url: unknown): boolean {
  return typeof url === 'string' && URL.canParse(url) && /^https?:$/.test(new URL(url).protocol);
}

export function isAnswer(answer: Json | undefined): answer is JsonObject {
  return isObject(answer) && ['accept', 'decline', 'cancel'].includes(answer.action as string);
}

export function readAnswer(
  key: string,
  { action, content }: JsonObject,
  requestedSchema: ElicitRequest['requestedSchema'],
): ElicitResult {
  if (action !== 'accept') return { action: action as 'decline' | 'cancel' };
  const asked = isObject(requestedSchema.properties) ? requestedSchema.properties : {};
  const fields = Object.entries(isObject(content) ? content : {}).filter(([name]) => Object.hasOwn(asked, name));
  const lead = `The answer to "${key}" does not fit the question.`;
  return { action, content: validateFlatInput(requestedSchema, Object.fromEntries(fields), lead) as never };
}
