import { DELIVERY_CHOICES } from '../../../runtime/shared/contract.js';
import { isObject, type Json, type JsonObject } from '../../../runtime/shared/json.js';
import type { Delivery } from '../../../runtime/shared/registry.js';
import { mergeMembers, placeOf, setMember } from '../../model/places.js';

type Deferrable = Exclude<Delivery, 'realtime'>;

const EXPLANATIONS: Record<Deferrable, string> = {
  both:
    'realtime runs it now, and fails if the device is offline. mailbox queues it and returns an operation. ' +
    'fallback runs it now if the device is there, and else queues it. Leave it out to run now and get the bare result.',
  mailbox: 'This command is always queued: both choices return an operation.',
};

/** The input schema with the delivery argument, which the gateway takes out again before it validates. */
export function withDeliveryArgument(schema: JsonObject, delivery: Deferrable, key: string): JsonObject {
  const advertised = admit(schema, key, {
    type: 'string',
    enum: [...DELIVERY_CHOICES[delivery]],
    description: EXPLANATIONS[delivery],
  });
  if (delivery === 'mailbox') advertised.required = [...((schema.required as Json[] | undefined) ?? []), key];
  return advertised;
}

/** Every schema that applies to the arguments as a whole must let the extra one through. */
function admit(schema: JsonObject, key: string, argument: JsonObject): JsonObject {
  const copy = mergeMembers(schema);
  if (schema.properties || schema.additionalProperties !== undefined || schema.unevaluatedProperties !== undefined) {
    const properties = mergeMembers((schema.properties as JsonObject | undefined) ?? {});
    setMember(properties, key, argument, undefined);
    copy.properties = properties;
  }
  if (typeof schema.maxProperties === 'number') copy.maxProperties = schema.maxProperties + 1;
  if (schema.propertyNames !== undefined) copy.propertyNames = { anyOf: [schema.propertyNames, { enum: [key] }] };
  const inner = (branch: Json): Json => (isObject(branch) ? admit(branch, key, { type: 'string' }) : branch);
  for (const keyword of ['allOf', 'anyOf', 'oneOf']) {
    const branches = schema[keyword];
    if (Array.isArray(branches)) copy[keyword] = branches.map(inner);
  }
  for (const keyword of ['then', 'else']) {
    const branch = schema[keyword];
    if (branch !== undefined) copy[keyword] = inner(branch);
  }
  return copy;
}

/** The output schema, widened to the wrappers that an explicit choice returns. Clients refuse a result outside it. */
export function withDeliveryResults(schema: JsonObject, delivery: Deferrable): JsonObject {
  const result = mergeMembers(schema);
  delete result.$defs;
  const queued = wrapper('mailbox', 'operation', {
    type: 'object',
    properties: { operationId: { type: 'string' }, path: { type: 'string' }, state: { type: 'string' } },
    required: ['operationId', 'state'],
  });
  const widened: JsonObject = {
    type: 'object',
    anyOf: delivery === 'both' ? [result, wrapper('realtime', 'result', result), queued] : [queued],
  };
  // References start at the root, so their targets move up with it.
  if (schema.$defs && delivery === 'both') setMember(widened, '$defs', schema.$defs, placeOf(schema, '$defs'));
  return widened;
}

function wrapper(delivery: string, key: string, payload: JsonObject): JsonObject {
  return {
    type: 'object',
    properties: { delivery: { type: 'string', enum: [delivery] }, [key]: payload },
    required: ['delivery', key],
    additionalProperties: false,
  };
}
