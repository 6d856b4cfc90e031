import { isObject, type Json, type JsonObject, pointerKeys } from '../../runtime/shared/json.js';
import { Refusal, type Report, unlessRefused } from '../diagnostics/finding.js';
import { changeValue } from '../diagnostics/fixes.js';
import { didYouMean, onlyNearest } from '../diagnostics/suggest.js';
import { describeValue, quoted } from '../diagnostics/wording.js';
import { freeName, remember } from '../helpers.js';
import type { Fix } from '../model/edits.js';
import { MAX_NESTING, MAX_SCHEMA_BYTES } from '../model/limits.js';
import { mergeMembers, placeOf, type Span, setMember } from '../model/places.js';
import { type Dialect, dialectOf, lift } from './dialect.js';
import { type KeywordProblem, keyProblem, keywordProblem, meantKeywordValue, meantSchema } from './keywords.js';
import { References } from './references.js';
import { ANNOTATION_KEYWORDS, SUBSCHEMA_KEYWORDS } from './walk.js';

export interface NormaliseOptions {
  readonly role: 'input' | 'output';
  /** Leaves a 2020-12 schema's `$schema`, `$defs`, `$ref` and `$anchor` as written, as `clients: []` asks. */
  readonly keepReferences: boolean;
  /** For problems with no better place. */
  readonly span: Span;
  readonly report: Report;
}

/**
 * A valid 2020-12 copy with the same meaning, in the form that most clients accept. Whatever is invalid is reported and
 * left out of the copy, so that later checks can still look at the rest.
 */
export function normaliseSchema(schema: JsonObject, options: NormaliseOptions): JsonObject {
  return withObjectRoot(unlessRefused(() => new Normaliser(schema, options).run(), options.report) ?? {}, options);
}

/** MCP clients drop the whole server unless each root says `type: object`, and OpenAI wants `properties` too. */
function withObjectRoot(schema: JsonObject, { role, span, report }: NormaliseOptions): JsonObject {
  if (schema.type !== undefined && String(schema.type) !== 'object') {
    const message = `The root of the ${role} schema has the type ${quoted(String(schema.type))}, not \`object\`.`;
    const place = placeOf(schema, 'type')?.value ?? span;
    // Forcing an output's type would fail every call, where an input's merely loosens it.
    if (role === 'output' && ![schema.type].flat().includes('object')) {
      const hint = 'A structured result is always an object. Put the value in one of its properties, such as `items`.';
      report({ code: 'schema-invalid', message, hint, span: place });
    } else {
      report({ code: 'schema-root-type', message, span: place });
    }
  }
  const root = Object.assign(mergeMembers({ type: 'object' }, schema), { type: 'object' });
  if (role === 'input') root.properties ??= {};
  return root;
}

class Normaliser {
  readonly #references: References;
  readonly #dialect: Dialect;
  readonly #keepsReferences: boolean;
  /** The targets that recurse, and so cannot be inlined, by their name in the new `$defs`. */
  readonly #hoisted = new Map<JsonObject, { name: string; span: Span }>();
  #bytes = 0;

  constructor(
    private readonly root: JsonObject,
    private readonly options: NormaliseOptions,
  ) {
    this.#references = new References(root);
    const dialect = dialectOf(root.$schema);
    if (!dialect) {
      const hint = 'Remove `$schema`, or name draft 2020-12, 2019-09, 7, 6 or 4.';
      this.#refuse({ message: '`$schema` names no known draft.', hint }, placeOf(root, '$schema')?.value);
    }
    this.#dialect = dialect ?? '2020-12';
    this.#keepsReferences = options.keepReferences && this.#dialect === '2020-12';
  }

  run(): JsonObject {
    const normalised = this.#node(this.root, this.options.span, 0, true);
    if (this.#hoisted.size > 0) {
      const definitions: JsonObject = {};
      // The loop also sees the targets that it adds.
      for (const [target, { name, span }] of this.#hoisted) {
        setMember(definitions, name, this.#node(target, span, 1), { value: span });
      }
      normalised.$defs = definitions;
    }
    if (Buffer.byteLength(JSON.stringify(normalised)) > MAX_SCHEMA_BYTES) throw this.#overweight();
    return normalised;
  }

  #node(written: JsonObject, span: Span, depth: number, isRoot = false): JsonObject {
    if (depth > MAX_NESTING) {
      const message = `This schema is past the limit of ${MAX_NESTING} levels of nesting.`;
      throw new Refusal({ code: 'limit-exceeded', message, span });
    }
    // A lower bound of the size, so that references which multiply are stopped early.
    this.#bytes += 3;
    if (this.#bytes > MAX_SCHEMA_BYTES) throw this.#overweight();
    const node = lift(written, this.#dialect);
    const copy: JsonObject = {};
    for (const [keyword, value] of Object.entries(node)) {
      if (this.#drops(keyword, isRoot)) continue;
      const place = placeOf(node, keyword);
      const converted = this.#member(keyword, value, place?.value ?? span, depth);
      const isData = keyword !== '$ref' && !SUBSCHEMA_KEYWORDS.has(keyword);
      this.#bytes += keyword.length + 3 + (isData ? JSON.stringify(value).length : 1);
      if (converted !== undefined) setMember(copy, keyword, converted, place);
    }
    if (typeof copy.$ref !== 'string') return copy;
    return this.#withReference(copy, written, placeOf(node, '$ref')?.value ?? span, depth, isRoot);
  }

  #drops(keyword: string, isRoot: boolean): boolean {
    if (keyword === '$id') return true;
    if (keyword === '$schema') return !(this.#keepsReferences && isRoot);
    return !this.#keepsReferences && (keyword === '$defs' || keyword === 'definitions' || keyword === '$anchor');
  }

  #member(keyword: string, value: Json, span: Span, depth: number): Json | undefined {
    const holds = SUBSCHEMA_KEYWORDS.get(keyword);
    if (!holds) {
      const problem = keywordProblem(keyword, value);
      return problem ? this.#refuse(problem, span, changeValue(span, value, meantKeywordValue(keyword, value))) : value;
    }
    if (holds === 'one') return this.#subschema(keyword, value, span, depth);
    if (holds === 'list' ? !Array.isArray(value) || value.length === 0 : !isObject(value)) {
      const wanted = holds === 'list' ? 'a list of one or more schemas' : 'an object whose values are schemas';
      const message = `\`${keyword}\` must be ${wanted}, but it is ${describeValue(value)}.`;
      return this.#refuse({ message, hint: `Write ${wanted}.` }, span);
    }
    const copy: JsonObject | Json[] = holds === 'list' ? [] : {};
    for (const [key, member] of Object.entries(value as JsonObject)) {
      const place = placeOf(value as JsonObject, key);
      const problem = keyProblem(keyword, key);
      if (holds !== 'list') this.#bytes += key.length;
      if (problem) this.#refuse(problem, place?.key ?? span);
      else setMember(copy, key, this.#subschema(key, member, place?.value ?? span, depth), place);
    }
    return copy;
  }

  #subschema(name: string, value: Json, span: Span, depth: number): Json {
    if (isObject(value)) return this.#node(value, span, depth + 1);
    if (typeof value === 'boolean') return value && {};
    const hint =
      name === 'items' && Array.isArray(value)
        ? 'Use `prefixItems` for a tuple, or declare draft-07 in `$schema`.'
        : `Write an object, such as ${quoted(`{ type: ${typeof value === 'string' ? value : 'string'} }`)}.`;
    const message = `${quoted(name)} must be a schema, but it is ${describeValue(value)}.`;
    this.#refuse({ message, hint }, span, changeValue(span, value, meantSchema(value)));
    return { type: 'string' };
  }

  #withReference(copy: JsonObject, written: JsonObject, span: Span, depth: number, isRoot: boolean): JsonObject {
    const reference = copy.$ref as string;
    const target = this.#target(reference, written, span);
    if (target !== undefined && this.#keepsReferences && !isRoot) {
      // `$id` is dropped, so an address that was this schema's own must go too.
      const fragment = reference.replace(/^[^#]*/, '') || '#';
      if (this.#references.resolve(fragment) === target) return Object.assign(copy, { $ref: fragment });
    }
    if (isObject(target) && !isRoot && this.#references.recurses(target)) {
      return Object.assign(copy, { $ref: `#/$defs/${this.#hoist(target, reference, span)}` });
    }
    delete copy.$ref;
    if (!isObject(target)) return target === false ? Object.assign(copy, { not: {} }) : copy;
    // Half a level, so that a long chain of bare references also meets the limit.
    return withSiblings(this.#node(target, span, depth + 0.5, isRoot), copy);
  }

  #target(reference: string, from: JsonObject, span: Span): JsonObject | boolean | undefined {
    const target = this.#references.resolve(reference, from);
    if (target === undefined && !reference.startsWith('#')) {
      const message = `The reference ${quoted(reference)} points outside the schema, and such references are never followed.`;
      return this.#refuse({ message, hint: 'Copy its target into `$defs`, and refer to `#/$defs/Name`.' }, span);
    }
    if (target === undefined) {
      const known = ['$defs', 'definitions'].flatMap((group) =>
        Object.keys(isObject(this.root[group]) ? this.root[group] : {}).map((name) => `#/${group}/${name}`),
      );
      const hint = didYouMean(reference, known) ?? "Add its target to this schema's `$defs`.";
      // The shared start of two references says nothing about whether their names are alike.
      const stem = reference.replace(/[^/]*$/, '');
      const names = known.flatMap((each) => (each.startsWith(stem) ? each.slice(stem.length) : []));
      const meant = onlyNearest(reference.slice(stem.length), names);
      const fix = changeValue(span, reference, meant && stem + meant);
      return this.#refuse(
        { message: `The reference ${quoted(reference)} does not point at a schema.`, hint },
        span,
        fix,
      );
    }
    if (isObject(target) && this.#references.recurses(target) && this.#references.loops(target)) {
      const message = `The reference ${quoted(reference)} leads back to itself, so validation would never end.`;
      return this.#refuse({ message, hint: 'A schema may recurse only through a property or an item.' }, span);
    }
    return target;
  }

  #hoist(target: JsonObject, reference: string, span: Span): string {
    const stem = (pointerKeys(reference)?.at(-1) ?? reference).replace(/^[\W_]+/, '').replace(/\W/g, '_') || 'Root';
    const taken = (): string[] => Array.from(this.#hoisted.values(), ({ name }) => name);
    return remember(this.#hoisted, target, () => ({ name: freeName(stem, taken()), span })).name;
  }

  #refuse(problem: KeywordProblem, span: Span = this.options.span, fix?: Fix): undefined {
    this.options.report({ code: 'schema-invalid', ...problem, span, ...fix });
  }

  #overweight(): Refusal {
    const message = 'With its references expanded, this schema is past the limit of 1 MB.';
    return new Refusal({ code: 'limit-exceeded', message, span: this.options.span });
  }
}

// Keywords whose meaning depends on their neighbours, so that two nodes which both have some cannot be merged.
const NEIGHBOURS = [
  /^(properties|patternProperties|additionalProperties|unevaluatedProperties)$/,
  /^(prefixItems|items|unevaluatedItems|contains|minContains|maxContains)$/,
  /^(if|then|else)$/,
];

function withSiblings(target: JsonObject, siblings: JsonObject): JsonObject {
  const clashes = Object.keys(siblings).some((keyword) => {
    if (ANNOTATION_KEYWORDS.has(keyword) || keyword === '$defs') return false;
    const group = NEIGHBOURS.find((pattern) => pattern.test(keyword));
    if (group) return Object.keys(target).some((other) => group.test(other));
    if (Object.keys(target).some((other) => other.startsWith('unevaluated'))) return true;
    return Object.hasOwn(target, keyword) && JSON.stringify(target[keyword]) !== JSON.stringify(siblings[keyword]);
  });
  if (!clashes) return mergeMembers(target, siblings);
  return Object.assign(siblings, { allOf: [target, ...(Array.isArray(siblings.allOf) ? siblings.allOf : [])] });
}
