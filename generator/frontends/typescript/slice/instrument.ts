// Rewrites one piece of source for the sandbox. Names from outside it become requests, so that nothing runs until it is
// read, and calls and literals report their node, so that values and failures have places. `$tw` is `guest/hooks.ts`.
import ts from '../compiler.js';
import { CALL_TIME_ARGUMENTS } from '../sandbox/protocol.js';
import { hasModifier, isConstant, isForeign, unwrap } from '../syntax.js';
import { statedConstant } from './constants.js';
import { refusalOfGlobal, WHERE_IT_RUNS, wholeRead } from './globals.js';
import { isCommonJs } from './modules.js';
import { canWaitIn, isTakenApartLater, mayHoldFailure } from './parameters.js';
import { contains, declarationOf, isAssignment, isReference, isWritten, keyOf } from './scopes.js';
import type { Project } from './slicer.js';
import { hasCalls, isTypeScriptOnly, suspends } from './traits.js';

const { SyntaxKind } = ts;
const text = JSON.stringify;

export class Instrumenter {
  /** Whether the output holds syntax that only TypeScript's own compiler can take out. */
  hasTypes = false;
  readonly #file: ts.SourceFile;
  readonly #isInstalled: boolean;

  constructor(
    private readonly root: ts.Node,
    private readonly project: Project,
    private readonly idOf: (node: ts.Node) => number,
  ) {
    this.#file = root.getSourceFile();
    this.#isInstalled = isForeign(root);
  }

  emit(node: ts.Node): string {
    const owner = node.parent as ts.FunctionLikeDeclaration;
    const patterns = owner.body === node && ts.isFunctionLike(owner) ? owner.parameters.filter(isTakenApartLater) : [];
    if (patterns.length === 0 || node === this.root) return this.#rewrite(node);
    const takes = patterns.map(({ name, pos }) => `var ${this.takeApart(name, `$given${pos}`)};`).join('');
    return `{ ${takes} ${ts.isBlock(node) ? this.#rewrite(node) : `return (${this.#rewrite(node)});`} }`;
  }

  takeApart(pattern: ts.Node, source: string): string {
    const last = (pattern as ts.BindingPattern).elements.at(-1);
    const rest = last && ts.isBindingElement(last) && last.dotDotDotToken ? keyOf(last.name) : undefined;
    return `${this.copy(pattern)} = $tw.loose(${source})${rest ? `, $rest${pattern.pos} = $tw.seal(${rest})` : ''}`;
  }

  #rewrite(node: ts.Node): string {
    if (ts.isObjectBindingPattern(node) && isTakenApartLater(node.parent)) return `$given${node.parent.pos}`;
    if (ts.isSpreadElement(node) && ts.isArrayLiteralExpression(node.parent) && !isWritten(node))
      return `...$tw.loose(${this.emit(node.expression)})`;
    if (ts.isIdentifier(node)) return isReference(node) ? this.#name(node) : node.text;
    if (ts.isAssertionExpression(node) || ts.isSatisfiesExpression(node) || ts.isNonNullExpression(node))
      return this.emit(node.expression);
    if (ts.isPropertyAccessExpression(node)) return this.#member(node);
    if (ts.isCallExpression(node)) return this.#call(node);
    if (ts.isNewExpression(node))
      return `$tw.create(${this.idOf(node)}, ${this.emit(node.expression)}, [${this.#arguments(node)}])`;
    if (ts.isObjectLiteralExpression(node) && !isWritten(node)) return this.#object(node);
    if (ts.isArrayLiteralExpression(node) && !isWritten(node)) {
      const elements = node.elements.map((each) => (ts.isOmittedExpression(each) ? 'undefined' : this.optional(each)));
      return `$tw.literal(${this.idOf(node)}, [${elements.join()}])`;
    }
    if (ts.isArrowFunction(node) || ts.isFunctionExpression(node)) return this.markFunction(node);
    if (ts.isShorthandPropertyAssignment(node)) {
      const fallback = node.objectAssignmentInitializer;
      return `${node.name.text}: ${this.#name(node.name)}${fallback ? ` = ${this.emit(fallback)}` : ''}`;
    }
    // `name ||= 'a'` reads what it may write.
    if (
      isAssignment(node) &&
      node.operatorToken.kind !== SyntaxKind.EqualsToken &&
      this.#mayHaveFailed(unwrap(node.left))
    )
      return `$tw.known(($tw.known(${this.emit(node.left)}), ${this.copy(node)}))`;
    return this.#statementPart(node) ?? this.#refused(node) ?? this.copy(node);
  }

  markFunction(node: ts.FunctionLikeDeclaration): string {
    const isPlain = node.parameters.length === 0 && !hasCalls(node);
    return `$tw.fn(${this.idOf(node)}, ${this.copy(node)}, ${isPlain})`;
  }

  /** The node's own text around its rewritten children. */
  copy(node: ts.Node): string {
    const source = this.#file.text;
    const annotation = ts.isParameter(node) || ts.isVariableDeclaration(node) ? node.type : undefined;
    this.hasTypes ||= isTypeScriptOnly(node);
    let code = '';
    let position = node.getStart(this.#file);
    ts.forEachChild(node, (child) => {
      if (child === annotation) code += source.slice(position, child.pos - 1);
      else code += source.slice(position, child.getStart(this.#file)) + this.emit(child);
      position = child.end;
    });
    return code + source.slice(position, node.end);
  }

  /** An expression whose failure matters only once its value is used, like the key in `{ name, key: process.env.KEY }`. */
  optional(expression: ts.Expression): string {
    const node = unwrap(expression);
    const code = this.emit(expression);
    const cannotFail = ts.isLiteralExpression(node) || ts.isFunctionLike(node) || ts.isSpreadElement(node);
    const isInFunction = this.#within(node, (each) => ts.isFunctionLike(each) || ts.isTryStatement(each)) !== undefined;
    if (cannotFail || (isInFunction && (this.#isInstalled || suspends(node)))) return code;
    // If it stopped half way, something else could be left half changed.
    if (!ts.isIdentifier(node) && this.project.changes.hasEffect(node)) return code;
    return isInFunction ? `$tw.attempt(() => (${code}))` : `$tw.tolerate(${this.idOf(node)}, () => (${code}))`;
  }

  #statementPart(node: ts.Node): string | undefined {
    const { kind, parent } = node;
    if (kind === SyntaxKind.ExportKeyword || kind === SyntaxKind.DefaultKeyword || ts.isDecorator(node)) return '';
    if (kind === SyntaxKind.AbstractKeyword && ts.isClassLike(parent)) return '';
    if (ts.isExpressionWithTypeArguments(node) && !ts.isHeritageClause(parent)) return this.emit(node.expression);
    if (ts.isCatchClause(node)) {
      // A limit is not the code's to catch.
      const binding = node.variableDeclaration ? `let ${this.emit(node.variableDeclaration)} = $error;` : '';
      return `catch ($error) { $tw.caught($error); ${binding} ${this.emit(node.block)} }`;
    }
    if (ts.isHeritageClause(node)) {
      const base = node.token === SyntaxKind.ExtendsKeyword && node.types[0]?.expression;
      return base ? `extends $tw.base(${this.optional(base)})` : '';
    }
    if (
      ts.isTypeNode(node) ||
      ts.isInterfaceDeclaration(node) ||
      ts.isTypeAliasDeclaration(node) ||
      ts.isTypeParameterDeclaration(node)
    ) {
      this.hasTypes = true;
      return node.getText(this.#file);
    }
    const isTakenApart =
      ts.isVariableDeclaration(node) && !ts.isIdentifier(node.name) && (node === this.root || !this.#isInstalled);
    if (isTakenApart && node.initializer) {
      const canWait = node !== this.root && ts.isObjectBindingPattern(node.name);
      return this.takeApart(node.name, canWait ? this.optional(node.initializer) : this.emit(node.initializer));
    }
    // It cannot reach the class's own members, and any other change is not the class's.
    if (
      ts.isClassStaticBlockDeclaration(node) &&
      !new RegExp(`\\bthis\\b|${keyOf(node.parent.name)?.replaceAll('$', '\\$')}`).test(node.getText())
    )
      return '';
    const isVariable = ts.isVariableDeclaration(node) || (ts.isParameter(node) && !node.modifiers);
    const canWait = this.#isInstalled ? isConstant(node) : isVariable && mayHoldFailure(node);
    if (isVariable && canWait && node.initializer && ts.isIdentifier(node.name))
      return `${node.name.text} = ${this.optional(node.initializer)}`;
    if (ts.isPropertyDeclaration(node) && node.initializer && hasModifier(node, ts.ModifierFlags.Static)) {
      if (ts.isPrivateIdentifier(node.name)) return undefined;
      return `static ${this.emit(node.name)} = ${this.optional(node.initializer)}; static { $tw.seal(this); }`;
    }
    const written = ts.isExpressionStatement(node) && node === this.root ? node.expression : undefined;
    if (written && ts.isBinaryExpression(written) && written.operatorToken.kind === SyntaxKind.EqualsToken) {
      const { left, right } = written;
      if (ts.isPropertyAccessExpression(left))
        return `$tw.put(${this.emit(left.expression)}, ${text(left.name.text)}, ${this.optional(right)});`;
    }
    return undefined;
  }

  #refused(node: ts.Node): string | undefined {
    if (ts.isMetaProperty(node) && node.keywordToken === SyntaxKind.ImportKeyword)
      return this.#refuse(wholeRead(node), WHERE_IT_RUNS, true);
    if (ts.isAwaitExpression(node) && !this.#within(node, ts.isFunctionLike))
      return this.#refuse(node, 'it is awaited, and a build does not run asynchronous code', true);
    if (ts.isJsxElement(node) || ts.isJsxSelfClosingElement(node) || ts.isJsxFragment(node))
      return this.#refuse(node, 'it is JSX');
    if (!this.#isOuterThis(node)) return undefined;
    return isCommonJs(this.#file) ? this.#commonJs('exports') : this.#refuse(node, 'it depends on `this`');
  }

  #name(node: ts.Identifier): string {
    const declaration = declarationOf(node);
    if (declaration && this.#isLocal(declaration)) {
      return this.#mayHaveFailed(node) && !isWritten(node) ? `$tw.known(${node.text})` : node.text;
    }
    const refusal = declaration ? undefined : refusalOfGlobal(node.text);
    if (!declaration && !refusal) return node.text;
    const constant = statedConstant(node, this.project.modules, this.project.program);
    if (constant !== undefined) return `JSON.parse(${text(text(constant))})`;
    if (!refusal) return `$tw.cell(${this.idOf(node)}).value`;
    if (isCommonJs(this.#file) && /^(module|exports)$/.test(node.text)) return this.#commonJs(node.text);
    // Packages probe for their surroundings, and are told that there are none.
    const probes = node.text === 'globalThis' || (ts.isTypeOfExpression(node.parent) && node.text !== 'process');
    if (this.#isInstalled && probes) return node.text;
    return this.#refuse(wholeRead(node), refusal.reason, refusal.isEnvironment);
  }

  #mayHaveFailed(node: ts.Node): boolean {
    const declaration = ts.isIdentifier(node) && !this.#isInstalled ? declarationOf(node) : undefined;
    return declaration !== undefined && this.#isLocal(declaration) && mayHoldFailure(declaration);
  }

  #member(node: ts.PropertyAccessExpression): string {
    if (this.#isOuterThis(node.expression) && !isCommonJs(this.#file)) return `$tw.cell(${this.idOf(node)}).value`;
    let first: ts.Expression = node;
    while (ts.isPropertyAccessExpression(first)) first = first.expression;
    if (!ts.isIdentifier(first)) return this.copy(node);
    if (!declarationOf(first) && !refusalOfGlobal(first.text)) {
      // All values share one sandbox.
      const patches = isWritten(node) && !this.#isInstalled && first.text !== 'arguments';
      return patches ? this.#refuse(node, 'it changes a built-in object') : this.copy(node);
    }
    const constant = statedConstant(node, this.project.modules, this.project.program);
    return constant === undefined ? this.copy(node) : `JSON.parse(${text(text(constant))})`;
  }

  #call(node: ts.CallExpression): string {
    const id = this.idOf(node);
    const callee = unwrap(node.expression);
    const [first] = node.arguments;
    if (callee.kind === SyntaxKind.ImportKeyword)
      return this.#refuse(node, 'it is imported while the server runs', true);
    const requires = ts.isIdentifier(callee) && callee.text === 'require' && !declarationOf(callee);
    if (requires && first && ts.isStringLiteralLike(first)) return `$tw.cell(${id}).value`;
    const isMember = ts.isPropertyAccessExpression(callee) || ts.isElementAccessExpression(callee);
    const owner = isMember && !this.#isOuterThis(callee.expression) ? callee.expression : undefined;
    const name = ts.isPropertyAccessExpression(callee) ? callee.name : callee;
    const keepsItsForm = [callee.kind, owner?.kind].includes(SyntaxKind.SuperKeyword) || ts.isPrivateIdentifier(name);
    if (keepsItsForm || ts.isOptionalChain(node)) return this.copy(node);
    const key = ts.isElementAccessExpression(callee) ? this.emit(callee.argumentExpression) : text(keyOf(name) ?? '');
    const target = owner ? `${id}, ${this.emit(owner)}, ${key}` : `${id}, $tw.only(${this.emit(callee)}), ${key}`;
    const canWait = node.arguments.every((each) => !ts.isSpreadElement(each) && !suspends(each));
    const waitsFrom = canWait ? CALL_TIME_ARGUMENTS.get(keyOf(name) ?? '') : undefined;
    if (waitsFrom === undefined || waitsFrom >= node.arguments.length)
      return `$tw.call(${target}, [${this.#arguments(node)}])`;
    return `$tw.callLazily(${target}, [${node.arguments.map((each) => `() => (${this.emit(each)})`).join()}])`;
  }

  /** An argument that fails, such as a database client, is of no concern to a function that only hands it on. */
  #arguments(node: ts.CallExpression | ts.NewExpression): string {
    const given = node.arguments ?? ([] as readonly ts.Expression[]);
    if (given.length === 0 || given.some(ts.isSpreadElement)) return given.map((each) => this.emit(each)).join();
    const canWait = canWaitIn(node.expression, this.project);
    return given.map((each, index) => (canWait(index) ? this.optional(each) : this.emit(each))).join();
  }

  #object(node: ts.ObjectLiteralExpression): string {
    const { parent } = node;
    const callee = ts.isCallExpression(parent) ? this.project.modules.targetOfChain(parent.expression) : undefined;
    const isDefinition = callee?.kind === 'loaded' && callee.candidates[0]?.kind === 'toolwright';
    const parts: (string | string[])[] = [];
    for (const member of node.properties) {
      if (ts.isSpreadAssignment(member)) parts.push(`$tw.spread(${this.emit(member.expression)})`);
      else {
        if (!Array.isArray(parts.at(-1))) parts.push([]);
        (parts.at(-1) as string[]).push(this.#property(member, isDefinition));
      }
    }
    const code = parts.map((part) => (Array.isArray(part) ? `{${part.join()}}` : part));
    const hook = node.properties.some(ts.isSpreadAssignment) ? 'merge' : 'literal';
    return `$tw.${hook}(${this.idOf(node)}, ${code.join() || '{}'})`;
  }

  #property(member: Exclude<ts.ObjectLiteralElementLike, ts.SpreadAssignment>, isDefinition: boolean): string {
    if (ts.isAccessor(member)) return this.copy(member);
    const isPrototype = keyOf(member.name) === '__proto__' && !this.#isInstalled;
    const key = isPrototype ? '["__proto__"]' : this.emit(member.name as ts.Node);
    const value = ts.isPropertyAssignment(member)
      ? member.initializer
      : ts.isMethodDeclaration(member)
        ? member
        : member.name;
    const name = ts.isShorthandPropertyAssignment(member) ? member.name.text : key;
    const inner = ts.isMethodDeclaration(value) ? value : unwrap(value);
    // The code of a handler never enters the sandbox.
    if (isDefinition && ts.isFunctionLike(inner)) return `${name}: $tw.handler(${this.idOf(inner)})`;
    return ts.isMethodDeclaration(value) ? this.copy(value) : `${name}: ${this.optional(value)}`;
  }

  /** Whether the code that is being rewritten holds the declaration, so that JavaScript itself can look it up. */
  #isLocal(declaration: ts.Node): boolean {
    if (declaration === this.root) return ts.isClassLike(declaration) || ts.isFunctionExpression(declaration);
    return contains(this.root, declaration);
  }

  #isOuterThis(node: ts.Node): boolean {
    const bindsThis = (each: ts.Node): boolean =>
      ts.isClassLike(each) || (ts.isFunctionLike(each) && !ts.isArrowFunction(each));
    if (node.kind !== SyntaxKind.ThisKeyword && node.kind !== SyntaxKind.SuperKeyword) return false;
    const owner = this.#within(node, bindsThis);
    return !owner || (owner === this.root && ts.isClassElement(owner));
  }

  #within(node: ts.Node, matches: (node: ts.Node) => boolean): ts.Node | undefined {
    return node === this.root
      ? undefined
      : ts.findAncestor(node.parent, (each) => matches(each) || (each === this.root && 'quit'));
  }

  #commonJs(name: string): string {
    return `$tw.commonJs(${this.idOf(this.#file)}).${name}`;
  }

  #refuse(node: ts.Node, reason: string, isEnvironment = false): string {
    return `$tw.refuse(${this.idOf(node)}, ${text(reason)}, ${isEnvironment}).value`;
  }
}
