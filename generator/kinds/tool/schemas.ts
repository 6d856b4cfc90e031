import { DEFAULT_DELIVERY_KEY } from '../../../runtime/shared/contract.js';
import { isObject, type Json, type JsonObject } from '../../../runtime/shared/json.js';
import { quoted } from '../../diagnostics/wording.js';
import { fieldSpan } from '../../model/entry.js';
import { locate } from '../../model/places.js';
import { normaliseSchema } from '../../schema/normalise.js';
import { referenceTarget } from '../../schema/references.js';
import { withDeliveryArgument, withDeliveryResults } from './delivery.js';
import type { Tool, ToolVariant } from './tool.js';

type Schemas = Pick<Tool, 'argumentSchema' | 'resultSchema' | 'inputSchema' | 'outputSchema'>;

export function lowerSchemas(variant: ToolVariant): Schemas {
  const { values, config, report } = variant;
  const delivery = values.delivery ?? 'realtime';
  const normalise = (schema: JsonObject, role: 'input' | 'output'): JsonObject =>
    normaliseSchema(schema, {
      role,
      // Delivery changes what the root means, so nothing may still refer to it.
      keepReferences: config.clients.length === 0 && delivery === 'realtime',
      span: fieldSpan(variant, `${role}Schema`),
      report,
    });
  const noArguments = { type: 'object', properties: {}, additionalProperties: false };
  const argumentSchema = normalise(values.inputSchema ?? noArguments, 'input');
  const wantsTypes = config.clients.includes('anthropic') && !config.clients.includes('openai-strict');
  if (wantsTypes && variant.definition.derivedSchemas.includes('inputSchema')) typeReferences(argumentSchema);
  const resultSchema = values.outputSchema && normalise(values.outputSchema, 'output');
  if (values.device !== undefined) checkDeliveryKeyIsFree(variant, argumentSchema);
  if (delivery === 'realtime') {
    return { argumentSchema, resultSchema, inputSchema: argumentSchema, outputSchema: resultSchema };
  }
  return {
    argumentSchema,
    resultSchema,
    inputSchema: withDeliveryArgument(argumentSchema, delivery, config.deliveryKey),
    outputSchema: resultSchema && withDeliveryResults(resultSchema, delivery),
  };
}

/** Some clients need a `type` beside an argument's `$ref`, and a type or a Zod schema gives no way to write one. */
function typeReferences(schema: JsonObject): void {
  for (const property of Object.values(schema.properties as JsonObject).filter(isObject)) {
    const target = typeof property.$ref === 'string' ? referenceTarget(schema, property.$ref) : undefined;
    const type = isObject(target) ? typesOf(target) : undefined;
    // Other clients refuse `array` with no `items` beside it.
    if (type && ![type].flat().includes('array')) property.type ??= type;
  }
}

function typesOf(schema: JsonObject): Json | undefined {
  const branches = schema.anyOf ?? schema.oneOf;
  if (schema.type !== undefined || !Array.isArray(branches)) return schema.type;
  const types = new Set(branches.flatMap((branch) => (isObject(branch) ? branch.type : undefined)));
  if (types.has(undefined)) return undefined;
  return types.size === 1 ? [...types][0] : ([...types] as Json[]);
}

function checkDeliveryKeyIsFree(variant: ToolVariant, schema: JsonObject): void {
  for (const key of new Set([DEFAULT_DELIVERY_KEY, variant.config.deliveryKey])) {
    if (!isObject(schema.properties) || !Object.hasOwn(schema.properties, key)) continue;
    variant.report({
      code: 'delivery-invalid',
      message: `The property ${quoted(key)} has the name of the delivery argument, which the handler never sees.`,
      hint: 'Rename the property. `delivery: both` or `mailbox` adds the argument for you.',
      span: locate(schema, ['properties', key])?.key ?? fieldSpan(variant, 'inputSchema'),
    });
  }
}
