// Works backwards from an expression to the declarations and literals whose object it may be, or be a part of.
import { remember } from '../../../helpers.js';
import ts from '../compiler.js';
import { isForeign, returnedBy, unwrap } from '../syntax.js';
import { baseOf, calleeOf, constructorOf, isOwnFunction, parameterFields, rootOf } from './calls.js';
import type { Modules, Target } from './modules.js';
import { mayHoldObject } from './primitives.js';
import { declarationOf, keyOf } from './scopes.js';

/** The members to take from a value. `undefined` stands for any member. */
export type Path = readonly (string | undefined)[];

export type Callable = ts.FunctionLikeDeclaration | ts.ClassLikeDeclaration;

/** A value that was put at `path` of a declaration or a literal, or passed for a parameter. */
interface Source {
  readonly path: Path;
  readonly value: ts.Expression;
  /** What was put is this part of `value`. */
  readonly part?: Path;
}

// Starts a path into a class's instances, a change to which is no change to the class.
const INSTANCE = '<instance>';
const MAX_PATH = 8;
const MAX_STEPS = 100_000;
const GIVES_ITS_ARGUMENT = /^(freeze|seal|assign|definePropert(y|ies)|define[A-Z]\w*)$/;
const GIVES_ITS_RECEIVER = /^(sort|reverse|fill|add|set|bind)$/;
const GIVES_AN_ELEMENT = /^(find|findLast|at|get|pop|shift)$/;
const COPIES_DEEPLY = /^(structuredClone|parse|stringify|cloneDeep|keys)$/;

export class Aliases {
  /** What assignments have put where. They last, since a later statement may use them. */
  readonly #stored = new Map<ts.Node, Source[]>();
  /** The arguments of the calls in one statement, by parameter; and by function or class, what `this` is. */
  readonly #passed = new Map<ts.Node, Source[]>();
  readonly #callees = new Map<ts.Node, Callable[]>();
  /** Bounds the work on one statement, which may start the whole server. */
  readonly #budget = { steps: MAX_STEPS };
  /** Grows with each new fact, so that a caller can repeat until nothing is new. */
  facts = 0;

  constructor(private readonly modules: Modules) {}

  forgetCalls(): void {
    this.#passed.clear();
    this.#budget.steps = MAX_STEPS;
  }

  /** Lets the facts that have been found since count for callees that were looked for before. */
  forgetCallees(): void {
    this.#callees.clear();
  }

  /** Each declaration, literal, function and `new` on the way back, with the path that is left at it. */
  origins(expression: ts.Expression, path: Path = [], search = new Search(this.#budget)): Map<ts.Node, Path[]> {
    search.pending.push([expression, path]);
    for (let next = search.next(); next; next = search.next()) this.#step(...next, search);
    return search.origins;
  }

  /** The origins of an object that is changed, less those that hold no object there. */
  changeable(expression: ts.Expression): [ts.Node, Path[]][] {
    const isAssignedTo = (node: ts.Node): boolean => this.#stored.has(node);
    return [...this.origins(expression)].flatMap(([node, paths]): [ts.Node, Path[]][] => {
      const possible = paths.filter((path) => mayHoldObject(node, path, this.modules, isAssignedTo));
      return possible.length > 0 ? [[node, possible]] : [];
    });
  }

  store(owner: ts.Node, source: Source, into = this.#stored): void {
    const sources = into.get(owner) ?? [];
    if (sources.some(({ value, path }) => value === source.value && path.join() === source.path.join())) return;
    into.set(owner, [...sources, source]);
    this.facts++;
  }

  /** The functions and classes that a call may run, with its arguments noted. */
  enter(call: ts.CallExpression | ts.NewExpression): Callable[] {
    const callee = unwrap(call.expression);
    const owner = ts.isPropertyAccessExpression(callee) || ts.isElementAccessExpression(callee) ? callee : undefined;
    const callables = this.callables(callee);
    for (const callable of callables) {
      const self = ts.isNewExpression(call) ? call : owner?.expression;
      if (self) this.store(callable, { path: [], value: self }, this.#passed);
      const { parameters = [] } = (ts.isClassLike(callable) ? constructorOf(callable) : callable) ?? {};
      for (const [index, argument] of (call.arguments ?? []).entries()) {
        const parameter = parameters[index] ?? parameters.findLast((last) => last.dotDotDotToken);
        if (parameter) this.pass(parameter, argument, ts.isSpreadElement(argument) ? [undefined] : []);
      }
    }
    return callables;
  }

  pass(parameter: ts.ParameterDeclaration, argument: ts.Expression, part: Path): void {
    const value = ts.isSpreadElement(argument) ? argument.expression : argument;
    this.store(parameter, { path: parameter.dotDotDotToken ? [undefined] : [], value, part }, this.#passed);
  }

  callables(expression: ts.Expression): Callable[] {
    return remember(this.#callees, expression, () => {
      // A callee that leads back to itself adds nothing.
      this.#callees.set(expression, []);
      if (this.#isLibrarys(expression)) return [];
      const origins = this.origins(expression, [], new Search(this.#budget, expression));
      return [...origins].flatMap(([node, paths]) =>
        (ts.isFunctionLike(node) || ts.isClassLike(node)) && paths.some(({ length }) => length === 0)
          ? [node as Callable]
          : [],
      );
    });
  }

  #isLibrarys(callee: ts.Expression): boolean {
    const root = rootOf(callee);
    if (!ts.isIdentifier(root)) return false;
    const target = this.modules.targetOf(root);
    return !target || target.kind === 'loaded' || target.kind === 'outside';
  }

  #isImported(callee: ts.Expression): boolean {
    const root = rootOf(callee);
    const declaration = ts.isIdentifier(root) ? declarationOf(root) : undefined;
    return keyOf(ts.findAncestor(declaration, ts.isImportDeclaration)?.moduleSpecifier)?.startsWith('.') === false;
  }

  #step(from: ts.Node, path: Path, search: Search): void {
    const node = ts.isExpression(from) ? unwrap(from) : from;
    const go = (next: ts.Node | undefined, rest = path): void => void (next && search.pending.push([next, rest]));
    if (ts.isIdentifier(node)) this.#name(node, path, search);
    else if (ts.isPropertyAccessExpression(node)) go(node.expression, [node.name.text, ...path]);
    else if (ts.isElementAccessExpression(node)) {
      const { argumentExpression: key } = node;
      go(node.expression, [ts.isIdentifier(key) ? undefined : keyOf(key), ...path]);
    } else if (ts.isConditionalExpression(node)) for (const branch of [node.whenTrue, node.whenFalse]) go(branch);
    else if (ts.isBinaryExpression(node)) {
      if (/^((\|\||&&|\?\?)=?|,|=)$/.test(ts.tokenToString(node.operatorToken.kind) ?? ''))
        for (const side of [node.left, node.right]) go(side);
    } else if (ts.isAwaitExpression(node) || ts.isSpreadElement(node)) go(node.expression);
    else if (node.kind === ts.SyntaxKind.ThisKeyword || node.kind === ts.SyntaxKind.SuperKeyword) {
      const method = ts.findAncestor(node, (each) => ts.isClassElement(each) || isOwnFunction(each));
      const owner = method && ts.isClassLike(method.parent) ? method.parent : undefined;
      if (method) search.note(method, path);
      for (const holder of [method, owner]) if (holder) this.#sources(this.#passed.get(holder), path, search);
      if (node.kind === ts.SyntaxKind.SuperKeyword) go(owner && baseOf(owner));
      if (owner && method && ts.getCombinedModifierFlags(method as ts.Declaration) & ts.ModifierFlags.Static) go(owner);
    } else if (ts.isCallExpression(node)) this.#call(node, path, search);
    else if (ts.isClassLike(node) && path[0] === INSTANCE) {
      this.#parts(node, path.slice(1), search, path);
    } else {
      search.note(node, path);
      for (const known of [this.#stored, ts.isParameter(node) ? this.#passed : undefined])
        this.#sources(known?.get(node), path, search);
      this.#parts(node, path, search);
    }
  }

  #name(name: ts.Identifier, path: Path, search: Search): void {
    const reach = (target: Target | undefined, rest: Path): void => {
      if (target?.kind === 'declaration') {
        // A package's own state is its own affair, unless it is called for nothing but its effect.
        const isAnotherPackages = isForeign(target.node) && !isForeign(name);
        if (isAnotherPackages && !search.entersPackages) search.note(target.node, [...target.keys, ...rest, undefined]);
        else search.pending.push([target.node, [...target.keys, ...rest]]);
      } else if (target?.kind === 'namespace' && rest.length > 0) {
        const keys = rest[0] === undefined ? this.modules.exportsOf(target.body).names : [rest[0]];
        for (const key of keys) reach(this.modules.member(target, key), rest.slice(1));
      } else if (target?.kind === 'loaded') {
        for (const module of target.candidates) if (module.kind === 'commonjs') search.note(module.file, [undefined]);
      }
    };
    reach(this.modules.targetOf(name), path);
  }

  #sources(sources: readonly Source[] | undefined, path: Path, search: Search): void {
    for (const source of sources ?? []) {
      if (source.path.length <= path.length && source.path.every((key, index) => matches(key, path[index])))
        search.pending.push([source.value, [...(source.part ?? []), ...path.slice(source.path.length)]]);
    }
  }

  /** Where a declaration gets its value, or a literal the member that `path` starts with. */
  #parts(node: ts.Node, path: Path, search: Search, inherited = path): void {
    const go = (next: ts.Node | undefined, rest = path): void => void (next && search.pending.push([next, rest]));
    const [key, ...rest] = path;
    if (ts.isVariableDeclaration(node) || ts.isParameter(node) || ts.isBindingElement(node)) {
      go(node.initializer);
      const holder = node.parent.parent;
      if (ts.isForOfStatement(holder)) go(holder.expression, [undefined, ...path]);
      if (!ts.isBindingElement(node)) return;
      const name = ts.isArrayBindingPattern(node.parent)
        ? String(node.parent.elements.indexOf(node))
        : keyOf(node.propertyName ?? node.name);
      if (!node.dotDotDotToken) go(holder, [name, ...path]);
      else if (path.length > 0) go(holder, [undefined, ...rest]);
    } else if (ts.isExportAssignment(node)) go(node.expression);
    else if (ts.isGetAccessor(node)) for (const returned of returnedBy(node)) go(returned);
    else if (path.length === 0) return;
    else if (ts.isArrayLiteralExpression(node)) {
      if (key === undefined || /^\d+$/.test(key))
        for (const element of node.elements) go(element, ts.isSpreadElement(element) ? [undefined, ...rest] : rest);
    } else if (ts.isObjectLiteralExpression(node) || ts.isClassLike(node)) {
      for (const member of ts.isClassLike(node) ? [...node.members, ...parameterFields(node)] : node.properties) {
        if (ts.isSpreadAssignment(member)) go(member.expression);
        else if (!member.name || !matches(keyOf(member.name), key)) continue;
        else if (ts.isPropertyAssignment(member) || ts.isPropertyDeclaration(member)) go(member.initializer, rest);
        else go(ts.isShorthandPropertyAssignment(member) ? member.name : member, rest);
      }
      if (ts.isClassLike(node)) go(baseOf(node), inherited);
    } else if (ts.isNewExpression(node)) {
      const classes = this.enter(node);
      for (const each of classes) go(each, [INSTANCE, ...path]);
      if (classes.length === 0 && !isName(key)) {
        // A `Set` holds its argument's elements, and a `Map` their second halves.
        for (const argument of node.arguments ?? [])
          for (const part of [[undefined], [undefined, '1']]) go(argument, [...part, ...rest]);
      }
    }
  }

  #call(call: ts.CallExpression, path: Path, search: Search): void {
    const go = (next: ts.Node | undefined, rest = path): void => void (next && search.pending.push([next, rest]));
    const functions = this.enter(call);
    for (const each of functions) if (!ts.isClassLike(each)) for (const returned of returnedBy(each)) go(returned);
    const { name, receiver } = calleeOf(call);
    if (functions.length > 0 || COPIES_DEEPLY.test(name)) return;
    search.note(call, path);
    this.#sources(this.#stored.get(call), path, search);
    if (GIVES_ITS_ARGUMENT.test(name)) go(call.arguments[0]);
    else if (GIVES_ITS_RECEIVER.test(name)) go(receiver);
    else if (GIVES_AN_ELEMENT.test(name)) go(receiver, [undefined, ...path]);
    // What any other function gives is taken to be new, but to hold parts of what it was given.
    const inner = path.slice(name === 'entries' ? 2 : 1);
    // A package's function is taken to leave a member under its name, as `pick` does.
    const key = isName(path[0]) && this.#isImported(call.expression) ? path[0] : undefined;
    if (path.length > 0 && !search.isForCallee)
      for (const given of [receiver, ...call.arguments]) go(given, [key, ...inner]);
  }
}

/** One walk backwards, which visits nothing twice and is cut short if it runs away. */
class Search {
  readonly pending: [ts.Node, Path][] = [];
  readonly origins = new Map<ts.Node, Path[]>();
  readonly isForCallee: boolean;
  readonly entersPackages: boolean;
  readonly #seen = new Map<ts.Node, Set<string>>();

  constructor(
    private readonly budget: { steps: number },
    callee?: ts.Expression,
  ) {
    this.isForCallee = callee !== undefined;
    this.entersPackages = !!callee && ts.isIdentifier(callee) && ts.isExpressionStatement(callee.parent.parent);
  }

  next(): [ts.Node, Path] | undefined {
    for (let next = this.pending.pop(); next && this.budget.steps-- > 0; next = this.pending.pop()) {
      const [node, path] = next;
      const seen = this.#seen.get(node) ?? new Set();
      const key = `${path.length}:${path.join()}`;
      if (seen.has(key) || path.length > MAX_PATH) continue;
      this.#seen.set(node, seen.add(key));
      return next;
    }
    return undefined;
  }

  note(node: ts.Node, path: Path): void {
    this.origins.set(node, [...(this.origins.get(node) ?? []), path]);
  }
}

function isName(key: string | undefined): boolean {
  return key !== undefined && !/^\d+$/.test(key);
}

function matches(left: string | undefined, right: string | undefined): boolean {
  return left === undefined || right === undefined || left === right;
}
