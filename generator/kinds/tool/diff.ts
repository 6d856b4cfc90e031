import { DEFAULT_DELIVERY_KEY } from '../../../runtime/shared/contract.js';
import { canonicalJson, isObject, type Json, type JsonObject } from '../../../runtime/shared/json.js';
import type { Annotations } from '../../../runtime/shared/registry.js';
import { audienceOf } from '../../../runtime/shared/visibility.js';
import { change, type EntryChange } from '../../compare/change.js';
import { type CatalogEntry, type Comparison, permissionChanges, textChanges } from '../../compare/entry-changes.js';
import { schemaChanges } from '../../compare/schema-changes.js';
import { listAt } from '../../schema/accessors.js';
import type { Tool } from './tool.js';

type CatalogTool = CatalogEntry &
  Pick<Tool, 'inputSchema' | 'outputSchema' | 'resultSchema' | 'annotations' | '_meta' | 'delivery'> & { icons?: Json };

/** A tool, with the key that its catalog advertises for delivery. */
type Listed = CatalogTool & { readonly deliveryKey: Json };

const SAFE_HINTS: Annotations = {
  readOnlyHint: true,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};

const text = { type: 'string' };
const schema = { type: 'object', $ref: 'https://json-schema.org/draft/2020-12/schema' };
const HINTS = Object.keys(SAFE_HINTS) as (keyof Annotations)[];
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
    icons: { type: 'array' },
    _meta: { type: 'object' },
    delivery: { enum: ['realtime', 'mailbox', 'both'] },
    permissions: { type: 'array', items: text },
  },
};

export const toolComparison: Comparison = {
  list: 'tools',
  schema: TOOL,
  changes(oldTool: CatalogTool, newTool: CatalogTool, oldCatalog, newCatalog) {
    const before = { ...oldTool, deliveryKey: oldCatalog.deliveryKey ?? DEFAULT_DELIVERY_KEY };
    const after = { ...newTool, deliveryKey: newCatalog.deliveryKey ?? DEFAULT_DELIVERY_KEY };
    return [
      ...textChanges('tool', before, after),
      ...schemaChanges(argumentSchema(before), argumentSchema(after), 'input'),
      ...outputChanges(before.resultSchema ?? before.outputSchema, after.resultSchema ?? after.outputSchema),
      ...deliveryChanges(before, after),
      ...permissionChanges(before.permissions, after.permissions),
      ...hintChanges(before.annotations, after.annotations),
      ...metaChanges(before, after),
    ];
  },
};

/** The input without the delivery argument, whose changes are reported as those of `delivery`. */
function argumentSchema({ inputSchema, delivery, deliveryKey }: Listed): JsonObject {
  return delivery === 'realtime' ? inputSchema : (withoutProperty(inputSchema, deliveryKey) as JsonObject);
}

function withoutProperty(schema: Json, name: Json): Json {
  if (Array.isArray(schema)) return schema.map((branch) => withoutProperty(branch, name));
  if (!isObject(schema)) return schema;
  const copy = { ...schema };
  if (schema.properties) {
    copy.properties = Object.fromEntries(Object.entries(schema.properties).filter(([key]) => key !== name));
  }
  const required = listAt(schema, 'required').filter((key) => key !== name);
  if (required.length > 0) copy.required = required;
  else delete copy.required;
  for (const keyword of ['allOf', 'anyOf', 'oneOf', 'then', 'else']) {
    if (schema[keyword]) copy[keyword] = withoutProperty(schema[keyword], name);
  }
  return copy;
}

function outputChanges(before: JsonObject | undefined, after: JsonObject | undefined): EntryChange[] {
  if (before && after) return schemaChanges(before, after, 'output');
  if (before) return [change('breaking', 'output-removed', 'output', 'The output schema was removed.', before, null)];
  return after ? [change('compatible', 'output-added', 'output', 'An output schema was added.', null, after)] : [];
}

function deliveryChanges(before: Listed, after: Listed): EntryChange[] {
  const changes: EntryChange[] = [];
  if (before.delivery !== after.delivery) {
    const [impact, code, message] =
      after.delivery === 'both'
        ? (['compatible', 'delivery-added', 'A delivery mode was added.'] as const)
        : (['breaking', 'delivery-withdrawn', 'A delivery mode was withdrawn.'] as const);
    changes.push(change(impact, code, 'delivery', message, before.delivery, after.delivery));
  }
  if (before.deliveryKey !== after.deliveryKey && before.delivery !== 'realtime' && after.delivery !== 'realtime') {
    const [impact, message] =
      before.deliveryKey === DEFAULT_DELIVERY_KEY
        ? (['compatible', 'The gateway still accepts the old key.'] as const)
        : (['breaking', 'The old key is no longer accepted.'] as const);
    changes.push(change(impact, 'delivery-key-changed', 'deliveryKey', message, before.deliveryKey, after.deliveryKey));
  }
  return changes;
}

function hintChanges(before: Annotations, after: Annotations): EntryChange[] {
  return HINTS.filter((hint) => before[hint] !== after[hint]).map((hint) =>
    after[hint] === SAFE_HINTS[hint]
      ? change('compatible', 'hint-safer', hint, 'The hint became safer.', before[hint], after[hint])
      : change('breaking', 'hint-less-safe', hint, 'The hint became less safe.', before[hint], after[hint]),
  );
}

function metaChanges(before: CatalogTool, after: CatalogTool): EntryChange[] {
  const [was, is] = [audienceOf(before._meta), audienceOf(after._meta)];
  const message = 'A model or an app that could call the tool will not see it.';
  const changes = (['icons', '_meta'] as const)
    .filter((field) => canonicalJson(before[field]) !== canonicalJson(after[field]))
    .map((field) => change('compatible', 'meta-changed', field, `\`${field}\` changed.`, before[field], after[field]));
  if (was.every((each) => is.includes(each))) return changes;
  return [change('breaking', 'visibility-narrowed', '_meta.ui.visibility', message, was, is), ...changes];
}
