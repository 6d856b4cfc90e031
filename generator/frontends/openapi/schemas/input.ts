// Writes the schema of a tool's input: whole if it can be, with `$defs` only for what recurses.

import type { Json, JsonObject } from '../../../../runtime/shared/json.js';
import { freeName, remember } from '../../../helpers.js';
import { NODE_BYTES } from '../../../model/limits.js';
import { mergeMembers, setMember } from '../../../model/places.js';
import { Unsupported } from '../document.js';
import { proseOf } from '../text.js';
import { isUsablePattern } from './patterns.js';
import type { SchemaNode, Schemas } from './schemas.js';

/** Each is tried in turn, until the schema is light enough. */
const DEPTHS = [24, 8, 5, 3, 2, 1, 0];
const MAX_DESCRIPTION_LENGTH = 1000;
/** For the arguments alone, which cannot be made any lighter. */
const MAX_FLAT_BYTES = 900_000;

const FILE: JsonObject = {
  type: 'object',
  properties: {
    base64: { type: 'string', description: "The file's bytes." },
    filename: { type: 'string' },
    contentType: { type: 'string' },
  },
  required: ['base64'],
  additionalProperties: false,
};

export interface InputSchema {
  readonly schema: JsonObject;
  /** Set where deeper levels had to be left undescribed. */
  readonly isCut: boolean;
}

class TooHeavy {}

export function writeWithin(
  schemas: Schemas,
  maxBytes: number,
  writeRoot: (writer: InputWriter) => JsonObject,
): InputSchema {
  for (const depth of DEPTHS) {
    const writer = new InputWriter(schemas, depth, depth > 0 ? maxBytes : MAX_FLAT_BYTES);
    try {
      const schema = writeRoot(writer);
      if (Object.keys(writer.definitions).length > 0) schema.$defs = writer.definitions;
      return { schema, isCut: writer.isCut };
    } catch (error) {
      if (!(error instanceof TooHeavy)) throw error;
    }
  }
  throw new Unsupported('its arguments are past the limit of 1 MB for a schema');
}

const weights = new WeakMap<SchemaNode, { notes: JsonObject; bytes: number }>();

export class InputWriter {
  readonly definitions: JsonObject = {};
  isCut = false;
  #bytes = 0;
  /** The names in `$defs`, by identity. */
  readonly #names = new Map<string, string>();
  /** The nodes that are being written, each with how many members deep its value lies. */
  readonly #open = new Map<string, number>();
  #hasFiles = false;

  constructor(
    private readonly schemas: Schemas,
    private readonly maxDepth: number,
    private readonly maxBytes: number,
  ) {}

  write(node: SchemaNode, hasFiles: boolean): JsonObject {
    this.#hasFiles = hasFiles;
    return this.#write(node, 0, 0);
  }

  #write(node: SchemaNode, depth: number, level: number): JsonObject {
    const { identity } = node;
    const { notes, bytes } = remember(weights, node, () => weigh(node));
    this.#bytes += bytes;
    if (this.#bytes > this.maxBytes) throw new TooHeavy();
    if (node.isBinary && this.#hasFiles) return { ...FILE, ...notes };
    // A branch that leads straight back to its union adds nothing, and checking it would never end.
    if (this.#open.get(identity) === level) return { ...notes };
    if (this.#open.has(identity) || this.#names.has(identity)) return this.#reference(node, notes);
    const schema = mergeMembers(node.keywords, notes);
    if (node.types?.includes('array')) schema.items = {};
    if (!hasInnerSchemas(node)) return Object.assign(schema, this.#structure(node, depth, level));
    if (depth >= this.maxDepth) {
      this.isCut = true;
      return schema;
    }
    this.#open.set(identity, level);
    Object.assign(schema, this.#structure(node, depth, level));
    this.#open.delete(identity);
    const name = this.#names.get(identity);
    if (name === undefined) return schema;
    for (const keyword of Object.keys(notes)) delete schema[keyword];
    setMember(this.definitions, name, schema, undefined);
    return this.#reference(node, notes);
  }

  #reference({ identity, name = '' }: SchemaNode, notes: JsonObject): JsonObject {
    const stem = name.replace(/[^a-z\d]/gi, '').slice(0, 40) || 'Node';
    const own = remember(this.#names, identity, () => freeName(stem, [...this.#names.values()]));
    return { $ref: `#/$defs/${own}`, ...notes };
  }

  #structure(node: SchemaNode, depth: number, level: number): JsonObject {
    const inner = (all: readonly Json[], step = 1): JsonObject =>
      this.#write(this.schemas.nodeOf(all), depth + 1, level + step);
    const admits = (type: string): boolean => !node.types || node.types.includes(type);
    const schema: JsonObject = admits('object') ? this.#members(node, inner) : {};
    if (admits('array') && node.leadingItems.length > 0)
      schema.prefixItems = node.leadingItems.map((it) => inner([it]));
    if (admits('array') && node.items) schema.items = inner(node.items);
    // The branches of a real `oneOf` often overlap, and it would then refuse what the API takes.
    const [first, ...more] = node.unions.map((branches) => ({
      anyOf: [...branches.map((branch) => inner(branch, 0)), ...(node.isNullable ? [{ type: 'null' }] : [])],
    }));
    return Object.assign(schema, first, more.length > 0 && { allOf: more });
  }

  #members(node: SchemaNode, inner: (all: readonly Json[]) => JsonObject): JsonObject {
    const writable = this.schemas.writable(node);
    const [properties, patternProperties]: [JsonObject, JsonObject] = [{}, {}];
    for (const { name, schemas, place } of writable) {
      this.#bytes += name.length;
      setMember(properties, name, inner(schemas), place);
    }
    const patterns = [...node.patterns.values()].filter(({ name }) => isUsablePattern(name));
    for (const { name, schemas, place } of patterns) setMember(patternProperties, name, inner(schemas), place);
    const required =
      node.properties.size > 0 ? writable.flatMap((it) => (it.isRequired ? it.name : [])) : [...node.required];
    const others = patterns.length < node.patterns.size ? undefined : node.others;
    return {
      ...(writable.length > 0 && { properties }),
      ...(patterns.length > 0 && { patternProperties }),
      ...(required.length > 0 && { required }),
      ...(others !== undefined && { additionalProperties: others && inner(others) }),
    };
  }
}

function hasInnerSchemas({ properties, patterns, others, items, leadingItems, unions }: SchemaNode): boolean {
  return properties.size + patterns.size + leadingItems.length + unions.length > 0 || !!others || !!items;
}

function weigh({ parts, remarks, keywords, required }: SchemaNode): { notes: JsonObject; bytes: number } {
  const textOf = (keyword: string): Json | undefined =>
    parts.find((it) => it[keyword] && typeof it[keyword] === 'string')?.[keyword];
  const prose = proseOf(textOf('description') ?? textOf('title'), MAX_DESCRIPTION_LENGTH);
  const description = [prose, proseOf(remarks.join(' '), MAX_DESCRIPTION_LENGTH)].filter(Boolean).join('\n');
  const notes: JsonObject = {
    ...(description && { description }),
    ...(parts.some(({ deprecated }) => deprecated === true) && { deprecated: true }),
  };
  return { notes, bytes: NODE_BYTES + Buffer.byteLength(JSON.stringify([notes, keywords, [...required]])) };
}
