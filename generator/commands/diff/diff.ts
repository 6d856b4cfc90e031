import { isObject, type Json, type JsonObject } from '../../../runtime/shared/json.js';
import { type Annotations, DEFAULT_DELIVERY_KEY } from '../../../runtime/shared/registry.js';
import { listAt } from '../../schema/accessors.js';
import { asCatalog, type Catalog, type CatalogTool } from './catalog.js';
import { type ContractDiff, change, IMPACTS, type ToolChange } from './change.js';
import { schemaChanges } from './schema-changes.js';

export type { ContractChange, ContractDiff } from './change.js';

/** A tool, with the key that its catalog advertises for delivery. */
type Contract = CatalogTool & { readonly deliveryKey: string };

const SAFE_HINTS: Annotations = {
  readOnlyHint: true,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};

/** Compares the parsed contents of two catalog.json files. Throws if either is not a catalog that this release reads. */
export function diffCatalogs(oldCatalog: unknown, newCatalog: unknown): ContractDiff {
  const before = contractsOf(asCatalog(oldCatalog, 'The old value'));
  const after = contractsOf(asCatalog(newCatalog, 'The new value'));
  const changes = [...new Set([...before.keys(), ...after.keys()])]
    .sort()
    .flatMap((path) => toolChanges(before.get(path), after.get(path)).map((found) => ({ path, ...found })))
    .sort((left, right) => IMPACTS.indexOf(left.impact) - IMPACTS.indexOf(right.impact));
  return { compatible: changes.every(({ impact }) => impact === 'compatible'), changes };
}

function contractsOf({ tools, deliveryKey = DEFAULT_DELIVERY_KEY }: Catalog): Map<string, Contract> {
  return new Map(tools.map((tool) => [tool.path, { ...tool, deliveryKey }]));
}

function toolChanges(before: Contract | undefined, after: Contract | undefined): ToolChange[] {
  if (!before) return [change('compatible', 'tool-added', undefined, 'The tool was added.', null, after?.wireName)];
  if (!after) return [change('breaking', 'tool-removed', undefined, 'The tool was removed.', before.wireName, null)];
  return [
    ...textChanges(before, after),
    ...schemaChanges(argumentSchema(before), argumentSchema(after), 'input'),
    ...outputChanges(before.resultSchema ?? before.outputSchema, after.resultSchema ?? after.outputSchema),
    ...deliveryChanges(before, after),
    ...permissionChanges(before.permissions, after.permissions),
    ...hintChanges(before.annotations, after.annotations),
  ];
}

function textChanges(before: Contract, after: Contract): ToolChange[] {
  const fields = [
    ['wireName', 'breaking', 'wire-name-changed', 'Clients know the tool by its old name.'],
    ['title', 'compatible', 'text-changed', 'The title changed.'],
    ['description', 'compatible', 'text-changed', 'The description changed.'],
  ] as const;
  return fields
    .filter(([field]) => before[field] !== after[field])
    .map(([field, impact, code, message]) => change(impact, code, field, message, before[field], after[field]));
}

/** The input without the delivery argument, whose changes are reported as those of `delivery`. */
function argumentSchema({ inputSchema, delivery, deliveryKey }: Contract): JsonObject {
  return delivery === 'realtime' ? inputSchema : (withoutProperty(inputSchema, deliveryKey) as JsonObject);
}

function withoutProperty(schema: Json, name: string): Json {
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

function outputChanges(before: JsonObject | undefined, after: JsonObject | undefined): ToolChange[] {
  if (before && after) return schemaChanges(before, after, 'output');
  if (before) return [change('breaking', 'output-removed', 'output', 'The output schema was removed.', before, null)];
  return after ? [change('compatible', 'output-added', 'output', 'An output schema was added.', null, after)] : [];
}

function deliveryChanges(before: Contract, after: Contract): ToolChange[] {
  const changes: ToolChange[] = [];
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

function permissionChanges(before: string[], after: string[]): ToolChange[] {
  const changes: ToolChange[] = [];
  if (after.some((permission) => !before.includes(permission))) {
    changes.push(
      change('breaking', 'permission-added', 'permissions', 'Callers need a new permission.', before, after),
    );
  } else if (before.some((permission) => !after.includes(permission))) {
    changes.push(
      change('compatible', 'permission-removed', 'permissions', 'Callers need fewer permissions.', before, after),
    );
  }
  return changes;
}

function hintChanges(before: Annotations, after: Annotations): ToolChange[] {
  return (Object.keys(SAFE_HINTS) as (keyof Annotations)[])
    .filter((hint) => before[hint] !== after[hint])
    .map((hint) =>
      after[hint] === SAFE_HINTS[hint]
        ? change('compatible', 'hint-safer', hint, 'The hint became safer.', before[hint], after[hint])
        : change('breaking', 'hint-less-safe', hint, 'The hint became less safe.', before[hint], after[hint]),
    );
}
