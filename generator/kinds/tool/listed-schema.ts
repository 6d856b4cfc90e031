import type { JsonObject } from '../../../runtime/shared/json.js';
import type { SchemaSubset } from '../../../runtime/shared/registry.js';
import { type Config, schemaSubsetOf } from '../../config/config.js';
import { abridged } from '../../schema/abridge.js';
import { listAt, mapAt } from '../../schema/accessors.js';
import { toSubset } from '../../schema/subsets.js';
import type { Tool } from './tool.js';

export const MAX_CODEX_SCHEMA_BYTES = 5000;

type Origin = Pick<Tool, 'definition' | 'writtenSchemas'>;

/** The input schema in the form that the project's clients accept. Undefined where they accept it as it is. */
export function listedSchemaOf(
  tool: Origin & Pick<Tool, 'inputSchema' | 'delivery'>,
  config: Config,
): JsonObject | undefined {
  const subset = schemaSubsetOf(config);
  if (!subset) return tool.definition.form === 'openapi' ? withinCodexLimit(tool.inputSchema, config) : undefined;
  const { inputSchema, delivery } = tool;
  const needsChoice = subset === 'openai-strict' && delivery === 'both';
  const schema = needsChoice ? withNullForAbsent(inputSchema, config.deliveryKey) : inputSchema;
  const listed = toSubset(schema, subset, { translatesValues: isTranslated(tool, subset, config) });
  return JSON.stringify(listed) === JSON.stringify(inputSchema) ? undefined : listed;
}

/** Nobody can shorten a document's schemas by hand, and this way a model learns where the rest is. */
function withinCodexLimit(schema: JsonObject, { clients, rules, controlTools }: Config): JsonObject | undefined {
  if (!clients.includes('openai') || rules.get('client-schema-size')?.level === 'off' || !controlTools)
    return undefined;
  return abridged(schema, MAX_CODEX_SCHEMA_BYTES, 'This schema is abridged. tb_help gives the whole of it.');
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
