// Reads the arguments of each method and overload into one form. No handler is evaluated.
import type { Kind } from '../../../model/definition.js';
import ts from '../compiler.js';
import type { Evaluator } from '../evaluate/evaluator.js';
import {
  createObject,
  force,
  isContainer,
  LibrarySchema,
  nodeOf,
  put,
  Unknown,
  type Value,
} from '../evaluate/values.js';
import { isMembers } from '../fields.js';
import type { Bindings } from '../slice/bindings.js';
import { declarationOf, keyOf, memberNode } from '../slice/scopes.js';
import { returnedBy, unwrap } from '../syntax.js';
import { constantBehind, type PartialShape, partialShape } from './partial.js';
import type { Site } from './sites.js';
import type { Unfolder } from './unfold.js';

export interface Given {
  readonly value: Value;
  readonly node: ts.Node;
  /** Whether it is JSON Schema that the SDK passes on as it is. */
  readonly isJson?: boolean;
  /** For a template, whether it has a function that lists its resources. */
  readonly lists?: boolean;
  /** For an input schema that is not wholly known, the members that are. */
  readonly partial?: PartialShape;
}

const COMMON = ['name', 'title', 'description', 'icons', '_meta'] as const;
const FIELDS = {
  tool: [...COMMON, 'inputSchema', 'outputSchema', 'annotations'],
  resource: [...COMMON, 'uri', 'mimeType', 'size', 'annotations'],
  prompt: [...COMMON, 'inputSchema', 'arguments'],
} as const;

/** The other keys that stand for a field. */
const SPELLINGS = new Map([
  ['parameters', 'inputSchema'],
  ['argsSchema', 'inputSchema'],
  ['uriTemplate', 'uri'],
]);

type Field = (typeof FIELDS)[Kind][number];

export type Registration = Partial<Record<Field, Given>> & { readonly name: Given };

export interface Reading {
  readonly registrations: readonly Registration[];
  readonly unknowns: readonly Unknown[];
  readonly isNamed: boolean;
}

export class ArgumentReader {
  constructor(
    private readonly site: Site,
    private readonly bindings: Bindings,
    private readonly tools: { evaluator: Evaluator; checker: ts.TypeChecker; unfolder: Unfolder },
  ) {}

  read(): Reading {
    const registrations = this.#registrations().map((each) => this.#withPartialSchema(each));
    const values = registrations.flatMap((each) => Object.values(each).map((given) => given?.value));
    const isNamed = registrations.some(({ name, uri = name }) => typeof uri.value === 'string');
    return { registrations, unknowns: values.flatMap((value) => unknownsIn(value, new Set())), isNamed };
  }

  #withPartialSchema(registration: Registration): Registration {
    const { inputSchema: written } = registration;
    if (!written || written.isJson || this.site.advertiser.dialect === 'json') return registration;
    const given = { ...written, value: this.#settled(written.value, written.node) };
    const node = ts.isShorthandPropertyAssignment(given.node) ? given.node.name : given.node;
    const { evaluator, checker } = this.tools;
    const evaluate = (part: ts.Expression): Value => this.#settled(evaluator.evaluate(part, this.bindings), part);
    const [cause] = unknownsIn(given.value, new Set());
    const partial = cause && ts.isExpression(node) ? partialShape(node, cause, evaluate, checker) : undefined;
    return { ...registration, inputSchema: { ...given, partial } };
  }

  /** Zod reads an object's members only when it needs them, so only converting a schema shows whether it is known. */
  #settled(value: Value, use: ts.Node, isMember = false): Value {
    if (value instanceof LibrarySchema) {
      const converted = this.tools.evaluator.convert(value, 'input', use);
      return converted instanceof Unknown ? converted : value;
    }
    if (isMember || !isMembers(value)) return value;
    const shape = createObject();
    for (const key of Object.keys(value))
      put(shape, key, this.#settled(force(value[key]), use, true), nodeOf(value, key));
    return shape;
  }

  #registrations(): Registration[] {
    const { method, kind, listKey, call } = this.site;
    const last = call.arguments.at(-1) as ts.Expression;
    if (listKey) return listsReturnedBy(last, listKey).flatMap((list) => this.#listed(list));
    if (/^add.*s$/.test(method)) return this.#listed(last);
    const hasHandler = !method.startsWith('add');
    const given = call.arguments.slice(method.startsWith('registerApp') ? 1 : 0).flatMap((node, at) => {
      if (ts.isSpreadElement(node)) return this.#all(node);
      if (hasHandler && node === last) return { node, value: null };
      return (kind === 'resource' && at === 1 && this.#template(node)) || this.#one(node);
    });
    const [first = { node: call, value: new Unknown(call, 'it has no arguments') }, ...rest] = given;
    if (!hasHandler) return isNeverListed(first.value) ? [] : [this.#fromObject(first)];
    if (kind === 'resource') {
      const [uri, details] = rest.slice(0, -1);
      return [{ ...(details?.value ? this.#fromObject(details) : {}), name: first, uri }];
    }
    if (method === 'tool' || method === 'prompt') return [{ name: first, ...this.#overload(rest.slice(0, -1)) }];
    return [{ ...(rest[0] && this.#fromObject(rest[0])), name: first }];
  }

  /** The pattern of a `new ResourceTemplate(…)`, which is read where it is written so that the SDK need not load. */
  #template(expression: ts.Expression, depth = 0): Given | undefined {
    const origin = this.#origin(expression);
    const node = ts.isExpression(origin) ? unwrap(origin) : undefined;
    if (!node || depth > 8) return undefined;
    if (!ts.isNewExpression(node)) {
      const constant = constantBehind(node, this.tools.checker);
      return constant && this.#template(constant, depth + 1);
    }
    const [pattern, callbacks] = node.arguments ?? [];
    if (!pattern || !/Template$/.test(node.expression.getText())) return undefined;
    const list = callbacks && ts.isObjectLiteralExpression(callbacks) ? memberNode(callbacks, 'list') : callbacks;
    const lists = list !== undefined && !/^list\s*:\s*undefined$/.test(list.getText());
    return { ...(this.#template(pattern, depth + 1) ?? this.#one(pattern)), lists };
  }

  /** What `tool` takes between the name and the handler: a description, a shape and annotations, each if wanted. */
  #overload(given: readonly Given[]): Partial<Registration> {
    const [first, second] = given;
    const description = first && (given.length > 2 || this.#isText(first, second)) ? first : undefined;
    const [shape, annotations] = given.slice(description ? 1 : 0);
    const members = isMembers(shape?.value) ? Object.values(shape.value).map(force) : undefined;
    const isHint = (member: Value): boolean => typeof member === 'boolean' || typeof member === 'string';
    if (!annotations && members?.some(isHint)) return { description, annotations: shape };
    return { description, inputSchema: shape, annotations };
  }

  #isText({ value, node }: Given, next: Given | undefined): boolean {
    if (!(value instanceof Unknown)) return typeof value === 'string' || (value === undefined && next !== undefined);
    const isSchema = (member: Value): boolean => force(member) instanceof LibrarySchema;
    if (isMembers(next?.value) && Object.values(next.value).some(isSchema)) return true;
    const { checker } = this.tools;
    const { flags } = checker.getBaseTypeOfLiteralType(checker.getNonNullableType(checker.getTypeAtLocation(node)));
    return (flags & ts.TypeFlags.StringLike) !== 0 || (next !== undefined && (flags & ts.TypeFlags.Any) !== 0);
  }

  #listed(list: ts.Expression, depth = 0): Registration[] {
    const given = this.#one(list);
    const wider = given.value instanceof Unknown && depth < 8 ? this.tools.unfolder.widen(list) : [];
    if (wider.length > 0) return wider.flatMap((each) => this.#listed(each, depth + 1));
    const value = isMembers(given.value) ? force(given.value[this.site.listKey ?? '']) : given.value;
    return membersOf({ value, node: list }).map((each) => this.#fromObject(each));
  }

  #fromObject(object: Given): Registration {
    const { value, node } = object;
    if (!isMembers(value)) {
      const unknown = { node, value: value instanceof Unknown ? value : new Unknown(node, 'it is not an object') };
      return { name: unknown, inputSchema: unknown, ...this.#besideSpread(node) };
    }
    const fields = FIELDS[this.site.kind].flatMap((field) => {
      const key = this.#keyOf(field, value);
      const member = nodeOf(value, key) ?? node;
      const written = ts.isPropertyAssignment(member) ? member.initializer : member;
      return key in value ? [[field, this.#wrappedJson(written) ?? { value: force(value[key]), node: written }]] : [];
    });
    return { name: { node, value: new Unknown(node, 'it has no name') }, ...Object.fromEntries(fields) };
  }

  #keyOf(field: Field, object: object): string {
    const { kind, advertiser } = this.site;
    if (field === 'uri') return 'uriTemplate' in object ? 'uriTemplate' : field;
    if (field !== 'inputSchema') return field;
    return kind === 'prompt' ? 'argsSchema' : advertiser.dialect === 'fastmcp' ? 'parameters' : field;
  }

  /** What a literal says itself, where a spread makes the whole of it unknown. */
  #besideSpread(node: ts.Node): Partial<Registration> {
    const literal = unwrap(node as ts.Expression);
    if (!ts.isObjectLiteralExpression(literal)) return {};
    const fields = literal.properties.flatMap((member) => {
      const key = SPELLINGS.get(keyOf(member.name) ?? '') ?? keyOf(member.name);
      const value = ts.isPropertyAssignment(member) ? member.initializer : member.name;
      return FIELDS[this.site.kind].some((field) => field === key) ? [[key, this.#one(value as ts.Expression)]] : [];
    });
    return Object.fromEntries(fields);
  }

  /** The argument of the SDK's `fromJsonSchema`. */
  #wrappedJson(node: ts.Node): Given | undefined {
    const isWrapped = ts.isCallExpression(node) && node.expression.getText() === 'fromJsonSchema';
    return isWrapped && node.arguments[0] ? { ...this.#one(node.arguments[0]), isJson: true } : undefined;
  }

  #all(node: ts.Expression): Given[] {
    return ts.isSpreadElement(node) ? membersOf(this.#one(node.expression)) : [this.#one(node)];
  }

  #one(node: ts.Expression): Given {
    return { value: this.tools.evaluator.evaluate(node, this.bindings), node: this.#origin(node) };
  }

  /** Where a value was written, since a finding is of no use at the parameter of a wrapper that every tool shares. */
  #origin(expression: ts.Expression, depth = 0): ts.Node {
    const node = unwrap(expression);
    if (ts.isPropertyAccessExpression(node) && this.bindings.all.length > 0) {
      const owner = this.tools.evaluator.evaluate(node.expression, this.bindings);
      const member = isContainer(owner) ? nodeOf(owner, node.name.text) : undefined;
      return member && ts.isPropertyAssignment(member) ? member.initializer : (member ?? node);
    }
    const declaration = ts.isIdentifier(node) ? declarationOf(node) : undefined;
    const parameter = declaration && ts.isBindingElement(declaration) ? declaration.parent.parent : declaration;
    const binding = parameter && ts.isParameter(parameter) ? this.bindings.of(parameter.parent) : undefined;
    if (binding?.kind !== 'call' || depth > this.bindings.all.length) return node;
    const { parameters } = binding.scope as ts.SignatureDeclaration;
    const argument = binding.call.arguments?.[parameters.indexOf(parameter as ts.ParameterDeclaration)];
    if (!argument || ts.isSpreadElement(argument)) return node;
    if (parameter === declaration) return this.#origin(argument, depth + 1);
    return (ts.isObjectLiteralExpression(argument) && memberNode(argument, node.getText())) || argument;
  }
}

/** A retired tool that says `canList: () => false`, or the same with `canAccess`. */
function isNeverListed(tool: Value): boolean {
  const guards = isMembers(tool) ? [tool.canList, tool.canAccess].map(force) : [];
  return guards.some((guard) => guard instanceof Unknown && guard.function?.body?.kind === ts.SyntaxKind.FalseKeyword);
}

function membersOf({ value, node }: Given): Given[] {
  if (!Array.isArray(value))
    return [{ node, value: value instanceof Unknown ? value : new Unknown(node, 'it is not a list') }];
  return value.map((member, index) => ({ value: force(member), node: nodeOf(value, index) ?? node }));
}

/** The list in each result of a handler such as that of `tools/list`, or else the whole result. */
function listsReturnedBy(handler: ts.Expression, key: string): ts.Expression[] {
  const node = unwrap(handler);
  const results = ts.isArrowFunction(node) || ts.isFunctionExpression(node) ? returnedBy(node) : [handler];
  return results.map(unwrap).map((result) => {
    const member = ts.isObjectLiteralExpression(result) ? memberNode(result, key) : undefined;
    if (member && ts.isShorthandPropertyAssignment(member)) return member.name;
    return member && ts.isPropertyAssignment(member) ? member.initializer : result;
  });
}

function unknownsIn(value: Value, seen: Set<Value>): Unknown[] {
  if (value instanceof Unknown) return [value];
  if (!isContainer(value) || seen.has(value)) return [];
  seen.add(value);
  return Object.values(value).flatMap((member) => unknownsIn(force(member), seen));
}
