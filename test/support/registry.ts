import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';

const OPTIONS = { allErrors: true, strict: false, ownProperties: true };
// Compiling the meta-schema costs far more than a test's schema does, so one instance checks them all.
const schemaChecker = addFormats(new Ajv2020(OPTIONS));

export function compileSchema(schema) {
  schemaChecker.validateSchema(schema, true);
  return addFormats(new Ajv2020({ ...OPTIONS, meta: false, validateSchema: false })).compile(schema);
}

export function objectSchema(properties, ...required) {
  return { type: 'object', properties, required, additionalProperties: false };
}

/** A registry entry made in memory, for tests of the runtime whose handlers need to share state with the test. */
export function toolAt(path, { execute = () => path, checkAccess, ...fields } = {}) {
  const { inputSchema = objectSchema({}), outputSchema, resultSchema = outputSchema } = fields;
  const validators = () => ({ input: compileSchema(inputSchema), output: resultSchema && compileSchema(resultSchema) });
  return {
    path,
    wireName: path.replaceAll('/', '__'),
    description: `The tool at ${path}.`,
    inputSchema,
    annotations: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
    permissions: [],
    delivery: 'realtime',
    timeoutMs: 30_000,
    provider: { kind: 'handler', load: async () => ({ execute, checkAccess }), checksAccess: Boolean(checkAccess) },
    validators: async () => ({ default: validators }),
    ...fields,
  };
}

export function registryOf(tools, fields = {}) {
  const defaults = { name: 'acme', deliveryKey: '~delivery', listing: 'full', search: false, nodes: [], upstreams: [] };
  return { contract: 1, ...defaults, tools: tools.toSorted((a, b) => (a.path < b.path ? -1 : 1)), ...fields };
}
