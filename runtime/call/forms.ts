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

export function isAnswer(answer: Json | undefined): answer is JsonObject {
  return isObject(answer) && ['accept', 'decline', 'cancel'].includes(answer.action as string);
}

export function readAnswer(key: string, { action, content }: JsonObject, question: ElicitRequest): ElicitResult {
  if (action !== 'accept') return { action: action as 'decline' | 'cancel' };
  const { requestedSchema } = question;
  const asked = isObject(requestedSchema.properties) ? requestedSchema.properties : {};
  const fields = Object.entries(isObject(content) ? content : {}).filter(([name]) => Object.hasOwn(asked, name));
  const lead = `The answer to "${key}" does not fit the question.`;
  return { action, content: validateFlatInput(requestedSchema, Object.fromEntries(fields), lead) as never };
}
