import { Ajv2020, type ValidateFunction } from 'ajv/dist/2020.js';
import { UsageError } from '../../../runtime/shared/errors.js';
import { isDeeperThan, isObject, type JsonObject } from '../../../runtime/shared/json.js';
import type { Annotations, Delivery } from '../../../runtime/shared/registry.js';
import { makeVisible } from '../../diagnostics/invisible.js';
import { MAX_NESTING } from '../../model/limits.js';

const FORMAT = 1;
// A schema level takes two levels of data, and data under `default` may nest as deeply again.
const MAX_DEPTH = MAX_NESTING * 4;

/** The parts of catalog.json that callers depend on. */
export interface Catalog {
  readonly deliveryKey?: string;
  readonly tools: readonly CatalogTool[];
}

export interface CatalogTool {
  readonly path: string;
  readonly wireName: string;
  readonly title?: string;
  readonly description: string;
  readonly inputSchema: JsonObject;
  readonly outputSchema?: JsonObject;
  readonly resultSchema?: JsonObject;
  readonly annotations: Annotations;
  readonly delivery: Delivery;
  readonly permissions: string[];
}

const text = { type: 'string' };
const schema = { type: 'object', $ref: 'https://json-schema.org/draft/2020-12/schema' };
const HINTS = ['readOnlyHint', 'destructiveHint', 'idempotentHint', 'openWorldHint'];
const TOOL = {
  type: 'object',
  required: ['path', 'wireName', 'description', 'inputSchema', 'annotations', 'delivery', 'permissions'],
  properties: {
    path: text,
    wireName: text,
    title: text,
    description: text,
    inputSchema: schema,
    outputSchema: schema,
    resultSchema: schema,
    annotations: { type: 'object', required: HINTS, patternProperties: { Hint$: { type: 'boolean' } } },
    delivery: { enum: ['realtime', 'mailbox', 'both'] },
    permissions: { type: 'array', items: text },
  },
};

let validate: ValidateFunction<Catalog> | undefined;

/** Refuses anything but a catalog of a format that this release knows. `name` says which one it is. */
export function asCatalog(value: unknown, name: string): Catalog {
  if (!isObject(value) || !Number.isInteger(value.format) || (value.format as number) < 1) {
    throw notACatalog(name, 'it has no `format` number');
  }
  if ((value.format as number) > FORMAT) {
    throw new UsageError(
      `${name} has format ${value.format}, and this release reads catalogs up to format ${FORMAT}. Upgrade Toolwright.`,
    );
  }
  if (isDeeperThan(value, MAX_DEPTH))
    throw notACatalog(name, `it is past the limit of ${MAX_NESTING} levels of nesting`);
  validate ??= new Ajv2020({ validateFormats: false }).compile<Catalog>({
    type: 'object',
    required: ['tools'],
    properties: { deliveryKey: text, tools: { type: 'array', items: TOOL } },
  });
  if (!validate(value)) {
    const [error] = validate.errors ?? [];
    throw notACatalog(name, `${error?.instancePath || 'it'} ${error?.message}`);
  }
  const paths = new Set<string>();
  for (const { path } of value.tools) {
    if (paths.has(path)) throw notACatalog(name, `it lists \`${path}\` twice`);
    paths.add(path);
  }
  return value;
}

export function notACatalog(name: string, reason: string): UsageError {
  const advice = 'Give the catalog.json that `toolwright generate` writes.';
  return new UsageError(`${name} is not a catalog: ${makeVisible(reason)}. ${advice}`);
}
