import { getOwn } from '../../../../runtime/shared/json.js';
import { quoted } from '../../../diagnostics/wording.js';
import ts from '../compiler.cjs';
import { unwrap } from '../syntax.js';
import { callBuiltIn, globalConstant, isGlobal, regularExpression } from './built-ins.js';
import { Declarations, Namespace } from './declarations.js';
import { evaluateBinary, evaluateTemplate, evaluateUnary, tooLarge } from './operators.js';
import { SchemaHelpers } from './schema-helpers.js';
import {
  adopt,
  createObject,
  Deferred,
  force,
  isContainer,
  isPrimitive,
  nodeOf,
  put,
  Unknown,
  type Value,
} from './values.js';
import { ZodFolder } from './zod.js';

const MAX_DEPTH = 600;
const MAX_ITEMS = 100_000;

/** Lets a method be evaluated for one subclass, or a function for one call. */
export interface Scope {
  /** The result of `super.name()`. */
  callSuper?(name: string): Value;
  readonly instance?: ts.Type;
  readonly parameters?: ReadonlyMap<ts.Node, Value>;
}

/** Works out the value of an expression from the source alone. It never throws: what it cannot know is `Unknown`. */
export class Evaluator {
  readonly zod: ZodFolder = new ZodFolder(this);
  readonly #declarations: Declarations;
  readonly #helpers: SchemaHelpers = new SchemaHelpers(this);
  #depth = 0;

  constructor(readonly checker: ts.TypeChecker) {
    this.#declarations = new Declarations(this);
  }

  evaluate(expression: ts.Expression, scope?: Scope): Value {
    if (this.#depth > MAX_DEPTH) return new Unknown(expression, 'This value is nested past the limit.', true);
    this.#depth++;
    try {
      return this.#dispatch(unwrap(expression), scope);
    } finally {
      this.#depth--;
    }
  }

  /** What a function returns, if it only declares constants and then returns. */
  returnValue(declaration: ts.FunctionLikeDeclaration, scope?: Scope): Value {
    const { body } = declaration;
    if (!body) return new Unknown(declaration, 'only its declaration can be read, and not its body');
    if (!ts.isBlock(body)) return this.evaluate(body, scope);
    const last = body.statements.find((statement) => !ts.isVariableStatement(statement));
    if (last && ts.isReturnStatement(last) && last.expression) return this.evaluate(last.expression, scope);
    return new Unknown(last ?? body, 'only constants and one `return` are evaluated here');
  }

  member(owner: Value, key: Value, node: ts.Node): Value {
    if (owner instanceof Unknown) return owner.function ? new Unknown(node, 'it is read from a function') : owner;
    if (key instanceof Unknown) return key;
    if (typeof key !== 'string' && typeof key !== 'number') return new Unknown(node, 'its key is not text or a number');
    const name = String(key);
    if (owner instanceof Namespace) return this.#declarations.memberOf(owner, name, node);
    if (owner instanceof RegExp && name === 'source') return owner.source;
    if (typeof owner === 'string' && name === 'length') return owner.length;
    if (isContainer(owner)) {
      const isInherited = !Object.hasOwn(owner, name) && name in owner;
      return isInherited ? new Unknown(node, 'it is a method') : force(getOwn(owner as Record<string, Value>, name));
    }
    if (owner == null && ts.isOptionalChain(node)) return undefined;
    if (isPrimitive(owner) || owner instanceof RegExp)
      return new Unknown(node, `${quoted(name)} is not known on this value`);
    return this.zod.member(owner as object, name, node);
  }

  #dispatch(node: ts.Expression, scope: Scope | undefined): Value {
    const evaluate = (child: ts.Expression): Value => this.evaluate(child, scope);
    if (ts.isStringLiteralLike(node)) return node.text;
    if (ts.isNumericLiteral(node)) return Number(node.text);
    if (node.kind === ts.SyntaxKind.TrueKeyword) return true;
    if (node.kind === ts.SyntaxKind.FalseKeyword) return false;
    if (node.kind === ts.SyntaxKind.NullKeyword) return null;
    if (ts.isObjectLiteralExpression(node)) return this.#object(node, scope);
    if (ts.isArrayLiteralExpression(node)) return this.#list(node.elements, node, scope);
    if (ts.isFunctionLike(node)) return new Unknown(node, 'it is a function');
    if (ts.isIdentifier(node)) return this.#declarations.valueOf(this.checker.getSymbolAtLocation(node), node, scope);
    if (ts.isTemplateExpression(node)) return evaluateTemplate(node, evaluate);
    if (ts.isBinaryExpression(node)) return evaluateBinary(node, evaluate);
    if (ts.isPrefixUnaryExpression(node)) return evaluateUnary(node, evaluate);
    if (ts.isPropertyAccessExpression(node)) return this.#property(node, scope);
    if (ts.isElementAccessExpression(node)) {
      return this.member(evaluate(node.expression), evaluate(node.argumentExpression), node);
    }
    if (ts.isConditionalExpression(node)) {
      const condition = evaluate(node.condition);
      return condition instanceof Unknown ? condition : evaluate(condition ? node.whenTrue : node.whenFalse);
    }
    if (ts.isCallExpression(node)) return this.#call(node, scope);
    if (ts.isRegularExpressionLiteral(node)) {
      const end = node.text.lastIndexOf('/');
      return regularExpression([node.text.slice(1, end), node.text.slice(end + 1)], node);
    }
    if (ts.isNewExpression(node) && isGlobal(this.checker, node.expression, 'RegExp')) {
      return regularExpression((node.arguments ?? []).map(evaluate), node);
    }
    if (ts.isTaggedTemplateExpression(node) && ts.isNoSubstitutionTemplateLiteral(node.template)) {
      if (node.tag.getText() === 'String.raw') return node.template.rawText?.replace(/\r\n?/g, '\n');
    }
    return new Unknown(node, 'only running it would give its value');
  }

  #property(node: ts.PropertyAccessExpression, scope: Scope | undefined): Value {
    if (scope?.instance && node.expression.kind === ts.SyntaxKind.ThisKeyword) {
      return this.#declarations.valueOf(scope.instance.getProperty(node.name.text), node, scope);
    }
    const owner = this.evaluate(node.expression, scope);
    // Marks all of `process.env.NAME`, and not just `process`.
    if (owner instanceof Unknown && owner.node === node.expression && !owner.function) {
      return globalConstant(this.checker, node) ?? new Unknown(node, owner.reason, owner.isLimit);
    }
    return this.member(owner, node.name.text, node);
  }

  #object(node: ts.ObjectLiteralExpression, scope: Scope | undefined): Value {
    const object = createObject();
    for (const property of node.properties) {
      if (ts.isSpreadAssignment(property)) {
        const spread = this.#declarations.spreadable(this.evaluate(property.expression, scope), property);
        if (spread instanceof Unknown) return spread;
        for (const [key, value] of Object.entries(spread)) put(object, key, value, nodeOf(spread, key) ?? property);
        continue;
      }
      const { name } = property;
      const key = ts.isComputedPropertyName(name) ? this.evaluate(name.expression, scope) : name.text;
      if (!isPrimitive(key)) return key instanceof Unknown ? key : new Unknown(name, 'this key is not text');
      put(object, String(key), this.#propertyValue(property, scope), property);
    }
    return object;
  }

  #propertyValue(property: ts.ObjectLiteralElementLike, scope: Scope | undefined): Value {
    if (ts.isPropertyAssignment(property)) return this.evaluate(property.initializer, scope);
    if (ts.isShorthandPropertyAssignment(property)) {
      return this.#declarations.valueOf(this.checker.getShorthandAssignmentValueSymbol(property), property.name, scope);
    }
    if (!ts.isGetAccessor(property)) return new Unknown(property, 'it is a function');
    let result: { value: Value } | undefined;
    return new Deferred(() => {
      result ??= { value: this.returnValue(property) };
      return result.value;
    });
  }

  #list(elements: readonly ts.Expression[], node: ts.Node, scope: Scope | undefined): Value[] | Unknown {
    const list = adopt<Value[]>([]);
    for (const element of elements) {
      if (!ts.isSpreadElement(element)) {
        put(list, list.length, this.evaluate(element, scope), element);
        continue;
      }
      const spread = this.evaluate(element.expression, scope);
      if (!Array.isArray(spread)) return spread instanceof Unknown ? spread : new Unknown(element, 'it is not a list');
      if (list.length + spread.length > MAX_ITEMS) return tooLarge(node);
      for (const [index, item] of spread.entries()) put(list, list.length, item, nodeOf(spread, index));
    }
    return list;
  }

  #call(node: ts.CallExpression, scope: Scope | undefined): Value {
    const callee = unwrap(node.expression);
    const notRun = new Unknown(node, 'it is the result of a call');
    const evaluateArguments = (): Value[] | Unknown => this.#list(node.arguments, node, scope);
    const callFunction = (target: Value): Value =>
      typeof target === 'function'
        ? this.zod.call(undefined, target, evaluateArguments(), node)
        : this.#helpers.call(target, evaluateArguments, node);
    if (!ts.isPropertyAccessExpression(callee)) return callFunction(this.evaluate(callee, scope)) ?? notRun;
    const name = callee.name.text;
    if (callee.expression.kind === ts.SyntaxKind.SuperKeyword) return scope?.callSuper?.(name) ?? notRun;
    const receiver = this.evaluate(callee.expression, scope);
    if (this.zod.owns(receiver)) {
      return this.zod.call(receiver, this.zod.member(receiver, name, node), evaluateArguments(), node);
    }
    const spreadable = (value: Value) => this.#declarations.spreadable(value, node);
    const holdsFunctions = receiver instanceof Namespace || isContainer(receiver);
    const result =
      callBuiltIn({ checker: this.checker, node, callee, receiver, evaluateArguments, spreadable }) ??
      (holdsFunctions ? callFunction(this.member(receiver, name, callee)) : undefined);
    if (result !== undefined) return result;
    // In a chain of calls, the first link that is unknown is the one to fix.
    return receiver instanceof Unknown && ts.isCallExpression(receiver.node) ? receiver : notRun;
  }
}
