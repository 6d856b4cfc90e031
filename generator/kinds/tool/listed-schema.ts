import type { JsonObject } from '../../../runtime/shared/json.js';
import type { SchemaSubset } from '../../../runtime/shared/registry.js';
import { type Config, schemaSubsetOf } from '../../config/config.js';
import { listAt, mapAt } from '../../schema/accessors.js';
import { toSubset } from '../../schema/subsets.js';
import type { Tool } from './tool.js';

type Origin = Pick<Tool, 'definition' | 'writtenSchemas'>;

/** The input schema in the form that the project's clients accept. Undefined where they accept it as it is. */
export function listedSchemaOf(
  tool: Origin & Pick<Tool, 'inputSchema' | 'delivery'>,
  config: Config,
): JsonObject | undefined {
  const subset = schemaSubsetOf(config);
  if (!subset) return undefined;
  const { inputSchema, delivery } = tool;
  const needsChoice = subset === 'openai-strict' && delivery === 'both';
  const schema = needsChoice ? withNullForAbsent(inputSchema, config.deliveryKey) : inputSchema;
  const listed = toSubset(schema, subset, { translatesValues: isTranslated(tool, subset, config) });
  return JSON.stringify(listed) === JSON.stringify(inputSchema) ? undefined : listed;
}

/**
 * Whether literals, lists of types and the like are put in the client's terms. The author of a JSON Schema is told
 * how to write them, but a type, a schema library or Drupal's definitions leave no choice of keywords.
 */
export function isTranslated({ definition, writtenSchemas }: Origin, subset: SchemaSubset, config: Config): boolean {
  const isWritten = writtenSchemas.includes('inputSchema') && definition.form !== 'drupal-bridge';
  return !isWritten && schemaSubsetOf(config) === subset;
}

/** Strict mode has no optional argument, and the gateway takes `null` for a choice that is left out. */
function withNullForAbsent(schema: JsonObject, key: string): JsonObject {
  const properties = mapAt(schema, 'properties');
  const choice = mapAt(properties, key);
  const nullable = { ...choice, type: ['string', 'null'], enum: [...listAt(choice, 'enum'), null] };
  return { ...schema, properties: { ...properties, [key]: nullable }, required: [...listAt(schema, 'required'), key] };
}
