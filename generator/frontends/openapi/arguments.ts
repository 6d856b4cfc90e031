// Gives each input of a request an argument, under a key that every client accepts.

import { isObject, type JsonObject } from '../../../runtime/shared/json.js';
import { freeName } from '../../helpers.js';
import { setMember } from '../../model/places.js';
import { listAt } from '../../schema/accessors.js';
import { isRejection, judgeValue } from '../../schema/judge-value.js';
import type { Input } from './parameters.js';
import { type InputSchema, type InputWriter, writeWithin } from './schemas/input.js';
import { mayBeLong } from './schemas/keywords.js';
import type { SchemaNode, Schemas } from './schemas/schemas.js';
import { proseOf, withoutAccents } from './text.js';

export interface Argument extends Input {
  readonly key: string;
}

const MAX_KEY_LENGTH = 64;
const SIGNS: Readonly<Record<string, string>> = {
  '<': 'lt',
  '>': 'gt',
  '<=': 'lte',
  '>=': 'gte',
  '!': 'not',
  '!=': 'not',
};
const ANY_TYPE = ['string', 'number', 'boolean', 'object', 'array', 'null'];

/** A name that needs no change goes to the first input that has it. Any other gives way, by naming its location. */
export function nameArguments(inputs: readonly Input[]): Argument[] {
  const owners = new Map<string, Input>();
  for (const input of inputs) {
    if (portableKey(input.name) === input.name && !owners.has(input.name)) owners.set(input.name, input);
  }
  return inputs.map((input) => {
    const stem = portableKey(input.name);
    const isFree = (owners.get(stem) ?? input) === input;
    const key = isFree ? stem : freeName(`${input.in}_${stem}`.slice(0, MAX_KEY_LENGTH - 4), [...owners.keys()]);
    owners.set(key, input);
    return { ...input, key };
  });
}

function portableKey(name: string): string {
  const words = withoutAccents(name)
    .replace(/[<>!]=?/g, (sign) => ` ${SIGNS[sign]} `)
    .split(/[^\w.-]+/);
  return words.filter(Boolean).join('_').slice(0, MAX_KEY_LENGTH) || 'value';
}

export function inputSchemaOf(
  schemas: Schemas,
  all: readonly Argument[],
  hasFiles: boolean,
  maxBytes: number,
): InputSchema {
  return writeWithin(schemas, maxBytes, (writer) => {
    const properties: JsonObject = {};
    const required: string[] = [];
    for (const argument of all) {
      const schema = argumentSchema(schemas, writer, argument, hasFiles);
      setMember(properties, argument.key, schema, argument.place);
      if (argument.isRequired && schema.default === undefined) required.push(argument.key);
    }
    return { type: 'object', properties, ...(required.length > 0 && { required }), additionalProperties: false };
  });
}

function argumentSchema(schemas: Schemas, writer: InputWriter, argument: Argument, hasFiles: boolean): JsonObject {
  const isInBody = argument.in === 'body';
  const node = schemas.nodeOf(argument.schemas);
  const schema = writer.write(node, isInBody && hasFiles);
  const isTyped = (branch: unknown): boolean => (branch as JsonObject).type !== undefined;
  // Some clients send the value of an argument that has no type as a string.
  if (!isTyped(schema) && !listAt(schema, 'anyOf').some(isTyped)) {
    const types =
      node.types ?? (isInBody || argument.style === 'json' || schema.$ref ? ANY_TYPE : ANY_TYPE.slice(0, 3));
    Object.assign(schema, { type: types.length === 1 ? types[0] : types }, types.includes('array') && { items: {} });
  }
  if (!isInBody && argument.style !== 'json') {
    admitDigits(schema, node);
    if (node.items && isObject(schema.items)) admitDigits(schema.items, schemas.nodeOf(node.items));
  }
  // A key keeps nothing of a name in another script.
  if (/(?![a-z])\p{L}/iu.test(withoutAccents(argument.name))) {
    schema.description = `Sent as ${proseOf(argument.name, MAX_KEY_LENGTH)}. ${schema.description ?? ''}`.trim();
  }
  // A required parameter with only one possible value, such as a version, is no business of the caller's.
  const [only, other] = listAt(schema, 'enum');
  const isFixed = argument.isRequired && !isInBody && only !== undefined && only !== null && other === undefined;
  if (isFixed && !isRejection(judgeValue(only, schema, schema))) schema.default = only;
  return schema;
}

/** A result gives a 64-bit id as a string, and the caller must be able to send it back. A parameter is text anyway. */
function admitDigits(schema: JsonObject, node: SchemaNode): void {
  const { types = [], keywords, unions } = node;
  const isSmall = Number(keywords.maximum ?? keywords.exclusiveMaximum) <= Number.MAX_SAFE_INTEGER;
  if (!mayBeLong(node) || isSmall || keywords.enum || types.includes('string') || unions.length > 0) return;
  Object.assign(schema, { type: [...types, 'string'], pattern: '^-?[0-9]{1,20}$' });
}
