// Reads what needs no running: literals, and the unchanged constants and definitions that are made of them.
import { getOwn, isObject, type Json } from '../../../../runtime/shared/json.js';
import { MAX_SCHEMA_BYTES } from '../../../model/limits.js';
import ts from '../compiler.js';
import { type Context, contextFor } from '../slice/bindings.js';
import { statedConstant } from '../slice/constants.js';
import { declarationOf, hasStatements, keyOf } from '../slice/scopes.js';
import type { Project } from '../slice/slicer.js';
import { isOurs, resolveName } from '../symbols.js';
import { isConstant, unwrap } from '../syntax.js';
import {
  adopt,
  type Container,
  createObject,
  Deferred,
  isContainer,
  markDefinition,
  nodeOf,
  originOf,
  put,
  Unknown,
  type Value,
} from './values.js';

interface Fallback {
  run(node: ts.Node, instance: Context | undefined): Deferred;
  isChanged(declaration: ts.Node): boolean;
}

/** What is not a literal after all, and is left to the sandbox as a whole. */
const OTHER = Symbol('other');
const MAX_DEPTH = 600;

export class Literals {
  readonly #constants = new Map<ts.Node, Value>();
  #depth = 0;

  constructor(
    private readonly project: Project,
    private readonly fallback: Fallback,
  ) {}

  /** What must run is `Deferred`, in the smallest parts that stand by themselves. */
  read(expression: ts.Expression, instance?: Context): Value {
    const value = this.#literal(expression, instance);
    return value === OTHER ? this.fallback.run(unwrap(expression), instance) : value;
  }

  #literal(expression: ts.Expression, instance: Context | undefined): Value {
    if (this.#depth > MAX_DEPTH) return new Unknown(expression, 'This value is nested past the limit.', 'limit');
    this.#depth++;
    const value = this.#dispatch(unwrap(expression), instance);
    this.#depth--;
    return value;
  }

  #dispatch(node: ts.Expression, instance: Context | undefined): Value {
    if (ts.isStringLiteralLike(node)) return node.text;
    if (ts.isNumericLiteral(node)) return Number(node.text);
    if (node.kind === ts.SyntaxKind.TrueKeyword) return true;
    if (node.kind === ts.SyntaxKind.FalseKeyword) return false;
    if (node.kind === ts.SyntaxKind.NullKeyword) return null;
    if (
      ts.isPrefixUnaryExpression(node) &&
      node.operator === ts.SyntaxKind.MinusToken &&
      ts.isNumericLiteral(node.operand)
    )
      return -Number(node.operand.text);
    if (ts.isFunctionLike(node)) return new Unknown(node, 'it is a function');
    if (ts.isObjectLiteralExpression(node)) return this.#object(node, instance);
    if (ts.isArrayLiteralExpression(node)) return this.#list(node, instance);
    if (ts.isIdentifier(node) || ts.isPropertyAccessExpression(node)) return this.#named(node, instance);
    return ts.isCallExpression(node) ? this.#definition(node, instance) : OTHER;
  }

  #object(node: ts.ObjectLiteralExpression, instance: Context | undefined): Value {
    const object = createObject();
    for (const property of node.properties) {
      if (ts.isSpreadAssignment(property)) {
        const spread = this.#spread(property.expression, instance);
        if (spread instanceof Unknown) return spread;
        if (!isContainer(spread) && (typeof spread === 'string' || (typeof spread === 'object' && spread)))
          return OTHER;
        for (const [key, value] of isContainer(spread) ? Object.entries(spread) : [])
          put(object, key, value, nodeOf(spread as Container, key) ?? property);
        continue;
      }
      const key = keyOf(property.name);
      if (key === undefined || key === '~standard' || ts.isAccessor(property)) return OTHER;
      if (ts.isMethodDeclaration(property)) put(object, key, new Unknown(property, 'it is a function'), property);
      else
        put(
          object,
          key,
          this.read(ts.isPropertyAssignment(property) ? property.initializer : property.name, instance),
          property,
        );
    }
    return object;
  }

  #list(node: ts.ArrayLiteralExpression, instance: Context | undefined): Value {
    const list = adopt<Value[]>([]);
    for (const element of node.elements) {
      if (ts.isOmittedExpression(element)) return OTHER;
      if (!ts.isSpreadElement(element)) {
        put(list, list.length, this.read(element, instance), element);
        continue;
      }
      const spread = this.#literal(element.expression, instance);
      if (!Array.isArray(spread) || list.length + spread.length > MAX_SCHEMA_BYTES) return OTHER;
      for (const [index, item] of spread.entries()) put(list, list.length, item, nodeOf(spread, index));
    }
    return list;
  }

  #spread(expression: ts.Expression, instance: Context | undefined): Value {
    const value = this.read(expression, instance);
    return value instanceof Deferred ? value.value : value;
  }

  #named(node: ts.Identifier | ts.PropertyAccessExpression, instance: Context | undefined): Value {
    const { modules, program } = this.project;
    if (ts.isIdentifier(node) && node.text === 'undefined' && !declarationOf(node)) return undefined;
    const stated = statedConstant(node, modules, program);
    if (stated !== undefined) return fromJson(stated);
    const target = modules.targetOfChain(node);
    if (target?.kind !== 'declaration') return OTHER;
    let value = this.#constant(target.node, instance);
    for (const key of target.keys)
      value = isContainer(value) && Object.hasOwn(value, key) ? getOwn(value as Record<string, Value>, key) : OTHER;
    return value;
  }

  #constant(declaration: ts.Node, instance: Context | undefined): Value {
    if (ts.isFunctionDeclaration(declaration)) return new Unknown(declaration, 'it is a function');
    const context = contextFor(declaration, instance);
    if (this.#constants.has(declaration)) return this.#constants.get(declaration);
    const isJson = declaration.getSourceFile().fileName.endsWith('.json');
    const isVariable =
      isConstant(declaration) &&
      ts.isVariableStatement(declaration.parent.parent) &&
      hasStatements(declaration.parent.parent.parent);
    const initializer = isJson
      ? (declaration as ts.Expression)
      : isVariable
        ? declaration.initializer
        : ts.isExportAssignment(declaration)
          ? declaration.expression
          : undefined;
    if (!initializer) return OTHER;
    // A constant that refers to itself, or that something changes, is the sandbox's to judge.
    this.#constants.set(declaration, OTHER);
    const isPrimitive = ts.isLiteralExpression(unwrap(initializer));
    const value = isPrimitive || !this.fallback.isChanged(declaration) ? this.#literal(initializer, context) : OTHER;
    if (ts.findAncestor(declaration, isScope)) this.#constants.delete(declaration);
    else this.#constants.set(declaration, value);
    return value;
  }

  #definition(call: ts.CallExpression, instance: Context | undefined): Value {
    const { program } = this.project;
    const file = call.getSourceFile();
    const [argument] = call.arguments;
    if (!argument || program.getSourceFile(file.fileName) !== file) return OTHER;
    const symbol = resolveName(program.getTypeChecker(), call.expression);
    if (!symbol || !/^define[A-Z]/.test(symbol.name) || !isOurs(symbol, symbol.name)) return OTHER;
    const members = this.#spread(argument, instance);
    if (!isContainer(members) || originOf(members)) return members;
    markDefinition(members, { definer: symbol.name, call, outer: call, ordinal: 0 });
    return members;
  }
}

/** A constant inside one of these may have another value under another context. */
function isScope(node: ts.Node): boolean {
  return ts.isClassLike(node) || ts.isFunctionLike(node) || ts.isIterationStatement(node, false);
}

function fromJson(json: Json): Value {
  return isObject(json) ? adopt({ ...json }) : json;
}
