import type { Summary } from '../../diagnostics/diagnostic.js';
import { foreseeValidator } from '../../emit/validators/thread.js';
import { lowerIcons } from '../../lower/icons.js';
import { originOf } from '../../lower/variant.js';
import type { Entry } from '../../model/entry.js';
import { placesOf } from '../../model/places.js';
import { mapAt } from '../../schema/accessors.js';
import { loadSchema } from '../../schema/mismatches.js';
import type { EntryKind } from '../kind.js';
import { ANNOTATION_SPELLINGS, lowerHints } from './hints.js';
import { listedSchemaOf } from './listed-schema.js';
import { lowerProvider } from './provider.js';
import { checkTool, checkToolList } from './rules/index.js';
import { lowerSchemas } from './schemas.js';
import { type Tool, type ToolVariant, toolsOf, validatorRequest } from './tool.js';

const SCHEMA_FIELDS = ['inputSchema', 'outputSchema'] as const;

const derivative = loadSchema('manifest', '#/definitions/derivative');
const derivatives = { type: 'object', additionalProperties: derivative };

export const tool: EntryKind = {
  fields: { ...derivative, properties: { id: { type: 'string' }, ...mapAt(derivative, 'properties'), derivatives } },
  fieldCodes: { delivery: 'delivery-invalid' },
  spellings: ANNOTATION_SPELLINGS,
  lower: lowerTool,
  check: checkTool,
  checkAll: checkToolList,
  foresee: (entry) => foreseeValidator(validatorRequest(entry as Tool)),
  emit: async (entries, ...rest) => (await import('./emit.js')).emitTools(toolsOf(entries), ...rest),
};

function lowerTool(entry: Entry, variant: ToolVariant): Tool {
  const { delivery = 'realtime', device, timeoutMs = 30_000, configuration = {} } = variant.values;
  const forClients = { annotations: lowerHints(variant), icons: lowerIcons(variant), _meta: variant.values._meta };
  const schemas = lowerSchemas(variant);
  const { wireName: name, title, description } = entry;
  const { argumentSchema, resultSchema, outputSchema } = schemas;
  const writtenSchemas = SCHEMA_FIELDS.filter((field) => originOf(variant, field) === 'written');
  const listedSchema = listedSchemaOf({ ...entry, ...schemas, delivery, writtenSchemas }, variant.config);
  const inputSchema = listedSchema ?? schemas.inputSchema;
  return {
    ...entry,
    ...schemas,
    listedSchema,
    ...forClients,
    ui: variant.values.ui,
    delivery,
    device,
    timeoutMs,
    configuration,
    schemaPlaces: { input: placesOf(argumentSchema), output: resultSchema && placesOf(resultSchema) },
    writtenSchemas,
    librarySchemas: SCHEMA_FIELDS.filter((field) => originOf(variant, field) === 'library'),
    provider: lowerProvider(variant, argumentSchema),
    listBytes: Buffer.byteLength(
      JSON.stringify({ name, title, description, inputSchema, outputSchema, ...forClients }),
    ),
  };
}

export function summariseTools(entries: readonly Entry[], counts: Omit<Summary, 'tools' | 'listBytes'>): Summary {
  const sizes = toolsOf(entries).map(({ path, listBytes }) => ({ path, bytes: listBytes }));
  return {
    tools: sizes.length,
    ...counts,
    listBytes: sizes.reduce((sum, { bytes }) => sum + bytes, 0),
    largest: sizes.reduce((largest, size) => (largest && largest.bytes >= size.bytes ? largest : size), sizes[0]),
  };
}
