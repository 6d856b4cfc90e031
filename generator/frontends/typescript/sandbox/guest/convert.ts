// Has each library write its own JSON Schema, with a mark on every node whose source is known.
import { type Converted, MARK, TOO_LARGE } from '../protocol.js';
import { ask, raise, refuse, state } from './failures.js';
import { libraries, library } from './modules.js';
import { givenAs, isObjectLike, madeBy } from './origins.js';
import { isZod3, isZod4 } from './zod-calls.js';

type Role = 'input' | 'output';
type Node = Record<string, unknown>;
// biome-ignore lint/suspicious/noExplicitAny: the insides of the project's own copy of a library, in any version.
export type Foreign = any;

// Zod names these as formats, though their pattern says it all.
const PATTERN_CHECKS = /^(regex|starts_with|ends_with|includes|lowercase|uppercase)$/;
const NOT_JSON =
  /^(date|bigint|map|set|transform|custom|undefined|symbol|function|promise|nan|void|file|blob|instance)$/;

const SHALLOW = 12;
// Four times the limit on a finished schema, since this is only an estimate.
const RUNAWAY_BYTES = 4 * 1024 * 1024;

export class Conversion {
  readonly marks: Converted['marks'][number][] = [];
  readonly unsupported: Converted['unsupported'][number][] = [];

  constructor(readonly role: Role) {}

  run(library: string, convert: () => unknown): Converted {
    const { marks, unsupported } = this;
    try {
      return { library, schema: JSON.stringify(convert()), marks, unsupported };
    } catch (error) {
      if (state.pending || !(error instanceof Error) || error.name === 'InternalError') throw error;
      return { library, problem: error.message, marks, unsupported };
    }
  }

  mark(schema: object, node: Node): void {
    const call = madeBy.get(schema);
    if (call) node[MARK] = this.marks.push([call, givenAs.get(schema) ?? []]) - 1;
  }

  refuse(type: string, schema: object | undefined, path: readonly unknown[] = []): void {
    const names = path.filter((_, index) => path[index - 1] === 'properties').join('.');
    this.unsupported.push({ type, names, at: schema && madeBy.get(schema) });
  }
}

/** `given` is one schema, or the members of a raw shape. */
export function convert(given: Foreign, isShape: boolean, role: Role): Converted {
  const conversion = new Conversion(role);
  const members: Foreign[] = isShape ? Object.values(given) : [given];
  const vendor: string = members[0]['~standard']?.vendor ?? 'zod';
  const name = { zod: 'Zod', valibot: 'Valibot', arktype: 'ArkType' }[vendor] ?? vendor;
  return conversion.run(name, () => {
    let schema: unknown;
    if (members.every(isZod4)) schema = fromZod4(given, members[0], conversion);
    else if (members.every(isZod3)) schema = fromZod3(given, isShape, conversion);
    else if (isShape) throw new Error('A plain object of schemas must hold only Zod 4 schemas, or only Zod 3 schemas.');
    else if (vendor === 'valibot') schema = fromValibot(given, conversion);
    else schema = fromStandard(given['~standard'], conversion);
    return schema;
  });
}

const cores = new Map<object, Foreign>();

/** The core of the copy of Zod that made a schema. */
export function zodCore({ _zod: { version } }: Foreign): Foreign {
  for (const path of cores.has(version) ? [] : [...libraries.keys()]) {
    const root = /^.*\/node_modules\/zod\d*\//.exec(path)?.[0];
    const { core, version: own } = libraries.get(path) as Foreign;
    const found = root && (core ?? (own ? libraries.get(path) : undefined));
    if (found) cores.set(found.version, found);
  }
  return cores.get(version) ?? refuse(0, 'the copy of Zod that made it cannot be found');
}

function fromZod4(given: Foreign, sample: Foreign, conversion: Conversion): Node {
  const { role } = conversion;
  const core = zodCore(sample);
  let depth = 0;
  const override = ({ zodSchema, jsonSchema, path }: Foreign): void => {
    conversion.mark(zodSchema, jsonSchema);
    const { type, coerce } = zodSchema._zod.def;
    const isInner = type === 'transform' && role === 'input' && path.length > 0 && !madeBy.has(zodSchema);
    if (type === 'date' && (coerce || role === 'output'))
      Object.assign(jsonSchema, { type: 'string', format: 'date-time' });
    else if (NOT_JSON.test(type) && !isInner) conversion.refuse(type, zodSchema, path);
    leaveToZod(zodSchema, jsonSchema);
    depth = Math.max(depth, path.length);
    if (path.length === 0 && depth > SHALLOW && expandedSize(jsonSchema, new Map()) > RUNAWAY_BYTES)
      raise({ at: 0, reason: TOO_LARGE, isLimit: true });
  };
  const schema = given === sample ? given : new core.$ZodObject({ type: 'object', shape: given });
  return { ...core.toJSONSchema(schema, { io: role, unrepresentable: 'any', override }), $schema: undefined };
}

/** Schemas share their parts, so one that doubles at each level is small until it is written out. */
function expandedSize(value: unknown, sizes: Map<object, number>): number {
  if (!isObjectLike(value)) return String(value).length;
  if (!sizes.has(value)) {
    sizes.set(value, 1);
    sizes.set(
      value,
      Object.entries(value).reduce((sum, [key, member]) => sum + key.length + expandedSize(member, sizes), 2),
    );
  }
  return sizes.get(value) as number;
}

/** Drops what would mislead a validator or a model API. Zod still enforces it when the tool is called. */
function leaveToZod({ _zod: { def } }: Foreign, json: Node): void {
  if (json.minimum === Number.MIN_SAFE_INTEGER) delete json.minimum;
  if (json.maximum === Number.MAX_SAFE_INTEGER) delete json.maximum;
  if ((def.type !== 'string' && def.type !== 'template_literal') || !(json.pattern || json.format || json.allOf))
    return;
  const checks: Foreign[] = [def, ...(def.checks ?? []).map((check: Foreign) => check._zod.def)];
  const repeatsFormat = /^(email|uuid|date|date-time|duration|ipv4|ipv6|hostname)$/.test(String(json.format));
  if (repeatsFormat && !checks.some(({ format }) => PATTERN_CHECKS.test(String(format)))) delete json.pattern;
  if (PATTERN_CHECKS.test(String(json.format))) delete json.format;
  dropUnportablePatterns(
    json,
    checks.map(({ pattern }) => pattern),
  );
}

function dropUnportablePatterns(json: Node, expressions: readonly unknown[]): void {
  const needsFlags = (source: string): boolean =>
    expressions.some((each) => each instanceof RegExp && each.source === source && /[ims]/.test(each.flags));
  const isPortable = ({ pattern }: Node): boolean =>
    typeof pattern !== 'string' || (!needsFlags(pattern) && ask('isPortablePattern', pattern));
  if (!isPortable(json)) delete json.pattern;
  // Several patterns come as an `allOf`.
  if (!Array.isArray(json.allOf)) return;
  json.allOf = json.allOf.filter(isPortable);
  if ((json.allOf as Node[]).length === 0) delete json.allOf;
}

export function converter(name: string): Foreign {
  return library(ask('converter', name) ?? refuse(0, `Toolwright's \`${name}\` is not installed`));
}

/** With the converter and the settings that the MCP SDK uses, so that a server which moves keeps its schemas.
 * With `verbatim`, the converter gets those settings, and its result is neither judged nor mended. */
export function fromZod3(given: Foreign, isShape: boolean, conversion: Conversion, verbatim?: object): Node {
  const { role } = conversion;
  const owners = new Map<unknown, object>();
  const note = (schema: unknown): void =>
    void (isZod3(schema) && owners.set((schema as Foreign)._def, schema as object));
  // The converter tells of definitions, and not of the schemas that hold them.
  const override = (def: Foreign): unknown => {
    for (const part of [...Object.values(def), ...Object.values(def.shape?.() ?? {})]) [part].flat().forEach(note);
    return ignoreOverride;
  };
  const postProcess = (json: Node | undefined, def: Foreign, { currentPath }: Foreign): Node | undefined => {
    const owner = owners.get(def);
    if (json && owner) conversion.mark(owner, json);
    if (verbatim) return json;
    const type = def.typeName.slice('Zod'.length).toLowerCase();
    const isCarried = type === 'date' && (def.coerce || role === 'output');
    if (NOT_JSON.test(type) && !isCarried && type !== 'undefined')
      conversion.refuse(type, owners.get(def), currentPath);
    if (json && type === 'string')
      dropUnportablePatterns(
        json,
        def.checks.map(({ regex }: Foreign) => regex),
      );
    return json;
  };
  const { zodToJsonSchema, ignoreOverride } = converter('zod-to-json-schema');
  const catchall = { _def: { typeName: 'ZodNever' } };
  const schema = isShape
    ? { _def: { typeName: 'ZodObject', shape: () => given, unknownKeys: 'strip', catchall } }
    : given;
  note(schema);
  return zodToJsonSchema(schema, { strictUnions: true, pipeStrategy: role, ...verbatim, override, postProcess });
}

function fromValibot(given: Foreign, conversion: Conversion): Node {
  const overrideSchema = ({ valibotSchema: schema, jsonSchema, errors }: Foreign): Node => {
    if (schema.type === 'date' && conversion.role === 'output') return { type: 'string', format: 'date-time' };
    if (errors && NOT_JSON.test(schema.type)) conversion.refuse(schema.type, schema);
    conversion.mark(schema, jsonSchema);
    return jsonSchema;
  };
  // What JSON Schema cannot say, such as `v.check`, is left to Valibot at call time.
  const overrideAction = ({ valibotAction: action, jsonSchema }: Foreign): Node => {
    if (isObjectLike(action.requirement)) dropUnportablePatterns(jsonSchema, [action.requirement]);
    return jsonSchema;
  };
  const options = {
    target: 'draft-2020-12',
    typeMode: conversion.role,
    errorMode: 'ignore',
    overrideSchema,
    overrideAction,
  };
  return converter('@valibot/to-json-schema').toJsonSchema(given, options);
}

function fromStandard({ vendor, validate, jsonSchema }: Foreign, conversion: Conversion): Node {
  if (!jsonSchema || !validate) throw new Error(`It has no \`~standard.${validate ? 'jsonSchema' : 'validate'}\`.`);
  const { role } = conversion;
  const refused = ({ code, proto, domain }: Foreign): Node => {
    if (code === 'date' && role === 'output') return { type: 'string', format: 'date-time' };
    conversion.refuse(proto?.name ?? domain ?? 'Date', undefined);
    return {};
  };
  // ArkType leaves out what JSON Schema cannot say. That suits a check, but not a type that JSON cannot carry.
  const fallback = { date: refused, proto: refused, domain: refused, predicate: ({ base }: Foreign) => base };
  return jsonSchema[role]({ target: 'draft-2020-12', libraryOptions: vendor === 'arktype' ? { fallback } : undefined });
}
