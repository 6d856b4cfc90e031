import { type JsonObject, setOwn } from '../../../../runtime/shared/json.js';
import { Refusal, type Report, unlessRefused } from '../../../diagnostics/finding.js';
import { quoted } from '../../../diagnostics/wording.js';
import { freeName, remember } from '../../../helpers.js';
import { MAX_NESTING, NODE_BYTES, RUNAWAY_BYTES } from '../../../model/limits.js';
import { mergeMembers, type Span, setMember } from '../../../model/places.js';
import { compareText } from '../../../source/workspace.js';
import ts from '../compiler.js';
import { isForeign, spanOf } from '../syntax.js';
import { closeTuple, unionOf } from './combine.js';
import { docCommentOf } from './doc-comments.js';
import { admitsUndefined, dataProperties, isRetyped } from './members.js';
import { NUMBER_PATTERN, primitiveSchema, templatePattern } from './primitives.js';
import { withDocComment } from './tags.js';
import { type Obstacle, obstacleOf } from './unsupported.js';
import {
  expand,
  type WrittenType,
  withMemberScope,
  writtenAs,
  writtenElement,
  writtenMembers,
  writtenProperty,
} from './written-type.js';

interface SchemaRequest {
  readonly checker: ts.TypeChecker;
  readonly role: 'input' | 'output';
  readonly span: Span;
  readonly report: Report;
}

/** Where in the schema the conversion is. */
interface Site {
  readonly path: string;
  readonly span: Span;
  readonly depth: number;
}

/** Undefined once every part of the type that JSON cannot carry has been reported. */
export function schemaFromType(
  type: ts.Type,
  written: WrittenType | undefined,
  request: SchemaRequest,
): JsonObject | undefined {
  return unlessRefused(() => new Converter(request).run(type, written), request.report);
}

class Converter {
  readonly #checker: ts.TypeChecker;
  readonly #inProgress = new Set<ts.Type>();
  readonly #recursive = new Map<ts.Type, string>();
  readonly #definitions: JsonObject = {};
  #bytes = 0;
  #isComplete = true;

  constructor(private readonly request: SchemaRequest) {
    this.#checker = request.checker;
  }

  run(type: ts.Type, written: WrittenType | undefined): JsonObject | undefined {
    const schema = this.#convert(type, written, { path: '', span: this.request.span, depth: 0 });
    if (!this.#isComplete) return undefined;
    return this.#recursive.size > 0 ? mergeMembers(schema, { $defs: this.#definitions }) : schema;
  }

  #convert(type: ts.Type, start: WrittenType | undefined, site: Site): JsonObject {
    if (site.depth > MAX_NESTING) throw this.#past(`${MAX_NESTING} levels of nesting`);
    this.#spend(NODE_BYTES);
    const { written, documented, inferred } = expand(this.#checker, start);
    if (inferred && this.request.role === 'input' && !isForeign(inferred)) {
      const message = 'The input schema is made from this type, and not from the Zod schema behind it.';
      this.request.report({ code: 'zod-schema-unused', message, span: spanOf(inferred) });
    }
    const bare = this.#checker.getNonNullableType(type);
    const own = bare.symbol?.declarations?.find(
      (found) => ts.isInterfaceDeclaration(found) || ts.isEnumDeclaration(found),
    );
    // `NonNullable` and `Required` leave one member of a union that was written with more.
    const isNarrowed = written && ts.isUnionTypeNode(written.node) && !type.isUnion();
    const left = isNarrowed ? writtenMembers(this.#checker, written).filter(([member]) => member === type) : [];
    const schema = left.length === 1 ? this.#convert(type, left[0]?.[1], site) : this.#structure(type, written, site);
    // An optional interface is documented as a member of its union, but an enum's members are merged into that.
    const isOwn = own && !isForeign(own) && (bare === type || ts.isEnumDeclaration(own));
    return [...documented, ...(isOwn ? [own] : [])].reduceRight(
      (inner, declaration) => this.#documented(inner, declaration),
      schema,
    );
  }

  #documented(schema: JsonObject, declaration: ts.Node | undefined): JsonObject {
    const { report } = this.request;
    const comment = declaration && this.#isComplete ? docCommentOf(declaration, report) : undefined;
    for (const { text } of comment ? [comment, ...comment.tags] : []) this.#spend(text.length);
    return withDocComment(schema, comment, report);
  }

  /** Types share their parts, so a short file can describe a vast schema. */
  #spend(bytes: number): void {
    this.#bytes += bytes;
    if (this.#bytes > RUNAWAY_BYTES) throw this.#past('1 MB a schema');
  }

  #past(limit: string): Refusal {
    const message = `The ${this.request.role} type expands past the limit of ${limit}.`;
    return new Refusal({ code: 'limit-exceeded', message, span: this.request.span });
  }

  #structure(type: ts.Type, written: WrittenType | undefined, site: Site): JsonObject {
    const serialised = this.#serialised(type, site);
    if (serialised) return serialised;
    const obstacle =
      type.isIntersection() && primitiveSchema(this.#checker, type) ? undefined : obstacleOf(this.#checker, type);
    if (obstacle) return this.#refuse(obstacle, site);
    const primitive = primitiveSchema(this.#checker, type);
    if (type.isStringLiteral()) this.#spend(type.value.length);
    if (primitive) return primitive;
    if (this.#inProgress.has(type) || this.#recursive.has(type)) return this.#reference(type);
    // An optional or nullable type is only a wrapper; the type inside it is the one that recurses.
    if (!type.isUnion() || type.aliasSymbol) this.#inProgress.add(type);
    const schema = this.#composite(type, written, { ...site, depth: site.depth + (type.isUnion() ? 0 : 1) });
    this.#inProgress.delete(type);
    const name = this.#recursive.get(type);
    if (name === undefined) return schema;
    setMember(this.#definitions, name, schema, { value: site.span });
    return this.#reference(type);
  }

  #composite(type: ts.Type, written: WrittenType | undefined, site: Site): JsonObject {
    if (type.isUnion()) return this.#union(type, written, site);
    if (this.#checker.isTupleType(type)) return this.#tuple(type as ts.TupleTypeReference, written, site);
    const list = (type.isIntersection() ? type.types : [type]).find((part) => this.#checker.isArrayLikeType(part));
    const element = list?.getNumberIndexType();
    if (!element) return this.#object(type, withMemberScope(this.#checker, written), site);
    if (element.flags & ts.TypeFlags.Never) return closeTuple({ type: 'array', prefixItems: [] });
    return {
      type: 'array',
      items: this.#convert(element, writtenElement(written), { ...site, path: `${site.path}[]` }),
    };
  }

  /** In a result, a Date or anything else with `toJSON` goes out as what that returns. */
  #serialised(type: ts.Type, site: Site): JsonObject | undefined {
    const method =
      this.request.role === 'output' && type.flags & ts.TypeFlags.Object ? type.getProperty('toJSON') : undefined;
    const returned = method && this.#checker.getTypeOfSymbol(method).getCallSignatures()[0]?.getReturnType();
    if (!returned) return undefined;
    if (type.symbol?.name === 'Date') return { type: 'string', format: 'date-time' };
    return this.#convert(returned, undefined, { ...site, depth: site.depth + 1 });
  }

  #reference(type: ts.Type): JsonObject {
    const stem = (type.aliasSymbol ?? type.symbol)?.name.replace(/^__.*|\W/g, '') || 'Node';
    return { $ref: `#/$defs/${remember(this.#recursive, type, () => freeName(stem, [...this.#recursive.values()]))}` };
  }

  #union(type: ts.UnionType, written: WrittenType | undefined, site: Site): JsonObject {
    const remaining = new Set(type.types.filter((member) => !(member.flags & ts.TypeFlags.VoidLike)));
    const members: JsonObject[] = [];
    const asWritten = writtenMembers(this.#checker, written);
    for (const [member, memberWritten] of asWritten) {
      if (remaining.delete(member))
        members.push(this.#convert(member, asWritten.length > 1 ? memberWritten : written, site));
    }
    const unwritten = [...remaining].map((member) => ({ member, schema: this.#convert(member, undefined, site) }));
    const position = ({ symbol }: ts.Type): number =>
      symbol?.flags & ts.SymbolFlags.EnumMember ? (symbol.valueDeclaration?.pos ?? 0) : 0;
    unwritten.sort(
      (left, right) =>
        position(left.member) - position(right.member) ||
        compareText(JSON.stringify(left.schema), JSON.stringify(right.schema)),
    );
    const all = [...members, ...unwritten.map(({ schema }) => schema)];
    return unionOf([
      ...all.filter((schema) => schema.type !== 'null'),
      ...all.filter((schema) => schema.type === 'null'),
    ]);
  }

  #tuple(type: ts.TupleTypeReference, written: WrittenType | undefined, site: Site): JsonObject {
    const { elementFlags, minLength, fixedLength } = type.target;
    if (elementFlags.length > fixedLength + 1) {
      return this.#refuse(
        { problem: 'is a tuple with elements after its rest, which JSON Schema cannot express' },
        site,
      );
    }
    const elements = this.#checker
      .getTypeArguments(type)
      .slice(0, elementFlags.length)
      .map((element, index) =>
        this.#convert(element, index < fixedLength ? writtenElement(written, index) : undefined, {
          ...site,
          path: `${site.path}[${index}]`,
        }),
      );
    const tuple: JsonObject = {
      type: 'array',
      prefixItems: elements.slice(0, fixedLength),
      ...(minLength > 0 && { minItems: minLength }),
    };
    const rest = elements[fixedLength];
    if (rest) return Object.assign(tuple, { items: rest });
    // Closing it repeats its elements.
    this.#spend(JSON.stringify(elements).length);
    return closeTuple(tuple);
  }

  #object(type: ts.Type, written: WrittenType | undefined, site: Site): JsonObject {
    const properties: JsonObject = {};
    const required: string[] = [];
    for (const property of dataProperties(this.#checker, type, this.request.role)) {
      const { name } = property;
      this.#spend(name.length);
      const declaration = property.declarations?.[0] as ts.PropertySignature | undefined;
      const propertyType = this.#checker.getTypeOfSymbol(property);
      const isOptional = (property.flags & ts.SymbolFlags.Optional) !== 0 || admitsUndefined(propertyType);
      // `other?: never` is how a union's branch says that it lacks a property.
      if (isOptional && propertyType.flags & (ts.TypeFlags.Undefined | ts.TypeFlags.Never)) continue;
      const isLocal = declaration?.name !== undefined && !isForeign(declaration);
      const place = isLocal
        ? { key: spanOf(declaration.name), value: spanOf(declaration.type ?? declaration.name) }
        : { value: site.span };
      const inner = { ...site, path: site.path ? `${site.path}.${name}` : name, span: place.value };
      const isUntyped = isLocal && ts.isPropertySignature(declaration) && !declaration.type;
      // The comments of a retyped property speak of another type.
      const sources = isRetyped(this.#checker, property) ? [] : (property.declarations ?? []);
      const converted = isUntyped
        ? this.#refuse({ problem: 'has no type', hint: 'Give it one, or `unknown` for any JSON value.' }, inner)
        : this.#convert(propertyType, writtenProperty(sources[0], written), inner);
      const schema = sources.reduce((result, each) => this.#documented(result, each), converted);
      setMember(properties, name, schema, place);
      if (!isOptional && !(this.request.role === 'input' && 'default' in schema)) required.push(name);
    }
    const schema: JsonObject = {
      type: 'object',
      properties,
      ...(required.length > 0 && { required }),
      additionalProperties: false,
    };
    for (const index of this.#checker.getIndexInfosOfType(type)) this.#addIndex(schema, index, written, site);
    if (Object.keys(properties).length === 0 && schema.additionalProperties !== false) delete schema.properties;
    return schema;
  }

  #addIndex(
    schema: JsonObject,
    { keyType, type, declaration }: ts.IndexInfo,
    owner: WrittenType | undefined,
    site: Site,
  ): void {
    if (type.flags & ts.TypeFlags.Never || keyType.flags & ts.TypeFlags.ESSymbolLike) return;
    const written = declaration ? writtenAs(declaration.type, owner) : writtenProperty(undefined, owner);
    const converted = this.#convert(type, written, { ...site, path: `${site.path}[key]` });
    const values = this.#documented(converted, declaration);
    if (!(keyType.flags & (ts.TypeFlags.NumberLike | ts.TypeFlags.TemplateLiteral))) {
      schema.additionalProperties = values;
      return;
    }
    const pattern =
      keyType.flags & ts.TypeFlags.NumberLike
        ? `^${NUMBER_PATTERN}$`
        : templatePattern(keyType as ts.TemplateLiteralType);
    schema.patternProperties ??= {};
    setOwn(schema.patternProperties as JsonObject, pattern, values);
  }

  #refuse({ problem, hint }: Obstacle, { path, span }: Site): JsonObject {
    const subject = path ? `The ${this.request.role} property ${quoted(path)}` : `The ${this.request.role}`;
    this.request.report({ code: 'type-unsupported', message: `${subject} ${problem}.`, hint, span });
    this.#isComplete = false;
    return {};
  }
}
