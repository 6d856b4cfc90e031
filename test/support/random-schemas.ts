// Schemas and values from one small vocabulary, so that random values often sit exactly on a schema's edge.
import { isDeepStrictEqual } from 'node:util';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import fc from 'fast-check';
import { walkSchema } from '../../generator/schema/walk.js';

const NAMES = ['a', 'b', 'kind', 'xa'];
const SCALARS = [
  null,
  true,
  false,
  -1,
  0,
  0.5,
  1,
  1.5,
  2,
  3,
  4,
  6,
  '',
  'a',
  'b',
  'ab',
  'xab',
  '🙂',
  'a@b.co',
  '2024-01-01',
];
const TYPES = ['object', 'array', 'string', 'integer', 'number', 'boolean', 'null'];
const PATTERNS = ['^a', 'b$', '^x', 'a'];

/** A seeded source of choices; fast-check supplies the seeds. */
export const choosers = fc.noBias(fc.noShrink(fc.infiniteStream(fc.noBias(fc.nat(0x3fffffff))))).map((stream) => {
  const below = (limit) => stream.next().value % limit;
  const pick = (options) => options[below(options.length)];
  return { below, pick, some: (options) => options.filter(() => below(2)) };
});

/** Compiles schemas with Ajv, working around its faults. */
export function oracle() {
  const options = { strict: false, validateSchema: false, meta: false, logger: false, code: { optimize: false } };
  // Without `allErrors`, it skips `uniqueItems` on a tuple that is not full.
  const ajv = addFormats(new Ajv2020({ ...options, allErrors: true }));
  // Its own check looks only at members of the type that `items` names, and so passes over a tuple's leading ones.
  const areUnique = (list) =>
    list.every((one, index) => !list.slice(0, index).some((other) => isDeepStrictEqual(one, other)));
  ajv.removeKeyword('uniqueItems');
  ajv.addKeyword({ keyword: 'uniqueItems', type: 'array', validate: (asked, list) => !asked || areUnique(list) });
  return (schema) => {
    const validate = ajv.compile(schema);
    return (value) => {
      try {
        return validate(value);
      } catch {
        // With `allErrors`, `patternProperties` throws beside a union that the value has failed.
        return undefined;
      }
    };
  };
}

function keywordMakers(choose, depth, recursive) {
  const { pick, some, below } = choose;
  const member = () => (recursive && below(5) === 0 ? { $ref: pick(['#', '#/$defs/node']) } : inPlace());
  const inPlace = () => randomSchema(choose, depth - 1, recursive);
  const several = (make) => Array.from({ length: 1 + below(3) }, make);
  const bound = () => pick([0, 0.5, 1, 2, 3]);
  const size = () => below(4);
  const variant = (tag) => ({
    type: 'object',
    properties: { kind: { const: tag }, a: member() },
    required: ['kind'],
    additionalProperties: pick([true, false]),
  });
  const union = () => (below(3) ? several(inPlace) : ['a', 'b'].map(variant));
  return {
    string: {
      minLength: size,
      maxLength: size,
      pattern: () => pick(PATTERNS),
      format: () => pick(['email', 'date', 'odd']),
    },
    number: {
      minimum: bound,
      maximum: bound,
      exclusiveMinimum: bound,
      exclusiveMaximum: bound,
      multipleOf: () => pick([0.5, 1, 2, 3, 4]),
    },
    array: {
      items: member,
      prefixItems: () => several(member),
      minItems: size,
      maxItems: size,
      uniqueItems: () => below(2) === 0,
    },
    object: {
      properties: () => Object.fromEntries(some(NAMES).map((name) => [name, member()])),
      required: () => some(some(NAMES)),
      additionalProperties: () => (below(3) ? false : member()),
    },
    any: {
      type: () => (below(2) ? pick(TYPES) : [...new Set(several(() => pick(TYPES)))]),
      enum: () => [...new Set(several(() => pick([...SCALARS, [], { a: 1 }])))],
      const: () => pick(SCALARS),
      anyOf: union,
      oneOf: union,
      allOf: () => several(inPlace),
    },
    rare: {
      not: inPlace,
      if: inPlace,
      else: inPlace,
      patternProperties: () => Object.fromEntries(several(() => [pick(PATTERNS), member()])),
      propertyNames: () => pick([{ maxLength: 1 }, { enum: ['a', 'b'] }, { pattern: 'a' }]),
      minProperties: size,
      maxProperties: size,
      dependentRequired: () => ({ [pick(NAMES)]: [pick(NAMES)] }),
      unevaluatedProperties: () => false,
    },
  };
}

const familyOf = (type) => (type === 'integer' ? 'number' : type);

function randomSchema(choose, depth, recursive, type = choose.pick([...TYPES, 'object', 'array', 'any', 'any'])) {
  const { pick, some, below } = choose;
  if (depth < 0) return pick([true, false, {}, { type: pick(TYPES) }, { type: pick(TYPES) }, { const: pick(SCALARS) }]);
  const makers = keywordMakers(choose, depth, recursive);
  const own = Object.entries(makers[familyOf(type)] ?? {});
  const chosen = type === 'any' ? [pick(own)] : type === 'object' ? [own[0], ...some(own.slice(1))] : some(own);
  if (below(8) === 0) chosen.push(pick(Object.entries({ ...makers.any, ...makers.rare })));
  return { ...(type !== 'any' && { type }), ...Object.fromEntries(chosen.map(([keyword, make]) => [keyword, make()])) };
}

export function randomDocument(choose) {
  const recursive = choose.below(3) === 0;
  const root = randomSchema(choose, 1 + choose.below(2), recursive, 'object');
  return recursive ? { ...root, $defs: { node: randomSchema(choose, 1, true, choose.pick(['object', 'any'])) } } : root;
}

/** Small schemas of one kind, so that many pairs of them differ in a single detail. */
export function similarSchemas(choose, length) {
  const type = choose.pick(['number', 'string', 'array', 'object', 'any']);
  const typeOfEach = () => (type === 'number' ? choose.pick(['number', 'integer']) : type);
  const thinned = (schema) => Object.entries(schema).filter(([keyword]) => keyword === 'type' || choose.below(3));
  return Array.from({ length }, () => Object.fromEntries(thinned(randomSchema(choose, 0, false, typeOfEach()))));
}

/** The document after one or two edits of the kind that a commit makes. */
export function edited(choose, document) {
  const copy = structuredClone(document);
  for (let edits = 1 + choose.below(2); edits > 0; edits--) {
    const nodes = walkSchema(copy).map(([node]) => node);
    const node = choose.pick(nodes);
    const makers = keywordMakers(choose, 1, '$defs' in copy);
    const all = Object.assign({}, ...Object.values(makers));
    const present = choose.pick(
      Object.keys(node)
        .filter((keyword) => keyword in all)
        .concat('type'),
    );
    const fitting = choose.pick(Object.keys(makers[familyOf(node.type)] ?? makers.any));
    const unusual = choose.pick(Object.keys(all));
    const list = choose.pick([node.anyOf, node.oneOf, node.allOf, node.prefixItems].filter(Boolean).concat([[]]));
    const wrap = (keyword) => {
      const { $defs: _, ...inner } = node;
      for (const key of Object.keys(inner)) delete node[key];
      node[keyword] = [inner, randomSchema(choose, 0, false)];
    };
    choose.pick([
      () => delete node[present],
      () => Object.assign(node, { [present]: all[present]() }),
      () => Object.assign(node, { [fitting]: all[fitting]() }),
      () => Object.assign(node, { [unusual]: all[unusual]() }),
      () => Object.assign(node, { properties: { ...all.properties(), ...node.properties } }),
      () => list.push(randomSchema(choose, 0, false)),
      () => wrap(choose.pick(['anyOf', 'oneOf', 'allOf'])),
    ])();
  }
  return copy;
}

/** A value that is likely, but not sure, to meet the schema. */
export function likelyValue(choose, schema, root, depth = 0) {
  const { pick, below } = choose;
  if (depth > 6) return pick(SCALARS);
  const next = (subschema) => likelyValue(choose, subschema ?? {}, root, depth + 1);
  if (schema.$ref) return next(schema.$ref === '#' ? root : root.$defs.node);
  if (schema.const !== undefined) return schema.const;
  if (schema.enum) return pick(schema.enum);
  const branches = schema.anyOf ?? schema.oneOf ?? schema.allOf;
  if (branches && (!schema.type || below(2))) return next(pick(branches));
  const type = pick([schema.type ?? TYPES].flat());
  if (type === 'array')
    return Array.from({ length: below(4) }, (_, index) => next(schema.prefixItems?.[index] ?? schema.items));
  if (type !== 'object') return pick(SCALARS.filter((it) => (it === null ? 'null' : typeof it) === familyOf(type)));
  const isLikely = (name) => schema.properties?.[name] !== undefined;
  const names = [...NAMES, 'zz', 'ab'].filter(
    (name) => schema.required?.includes(name) || below(isLikely(name) ? 2 : 8) === 0,
  );
  return Object.fromEntries(
    names.map((name) => [name, next(schema.properties?.[name] ?? schema.additionalProperties)]),
  );
}
