// Finds the statements that change a declaration's value, as `names.push(…)` does, under whatever name and through
// whatever function. They belong to its slice, since without them its initial value would be a lie.
import { remember } from '../../../helpers.js';
import ts from '../compiler.cjs';
import { forEachDescendant, isForeign, unwrap } from '../syntax.js';
import { Aliases, baseOf, type Callable, calleeOf } from './aliases.js';
import type { Modules } from './modules.js';
import {
  type Body,
  contains,
  declarationOf,
  hasStatements,
  isAssignment,
  isReference,
  isWritten,
  keyOf,
  statementOf,
} from './scopes.js';

export interface Change {
  /** The assignment or call. */
  readonly site: ts.Node;
  /** The statement or variable declaration that leads to it. Absent where none is known to, as in a handler. */
  readonly step?: ts.Node;
}

const CHANGES_A_LIST = /^(push|pop|shift|unshift|splice|sort|reverse|fill|copyWithin)$/;
const CHANGES_ITS_RECEIVER = /^(add|set|delete|clear|register)$/;
const CHANGES_ITS_ARGUMENT = /^(Object|Reflect)\.(assign|definePropert(y|ies)|setPrototypeOf|set|deleteProperty)$/;
// When a package's function is called for its effect alone, and its code cannot be followed.
const MAY_CHANGE_ITS_ARGUMENT =
  /^(assign|merge|extend|defaults|set|unset|update|pull|remove|add)(All|At|Deep|In|With)?$/;
const CALLS_ITS_ARGUMENT = /^(forEach|each|times|map|flatMap|filter|reduce|some|every|find\w*|from|replace\w*|sort)$/;
const MAX_ROUNDS = 6;

export class Changes {
  readonly #byDeclaration = new Map<ts.Node, readonly Change[]>();
  readonly #byBody = new Map<Body, Map<ts.Node, Change[]>>();
  readonly #unreached = new Map<ts.SourceFile, Map<ts.Node, ts.Node[]>>();
  readonly #fromOutside = new Map<ts.SourceFile, [ts.Node, ts.Node][]>();

  constructor(private readonly modules: Modules) {}

  /** The changes that a declaration's own file makes to it, in order. */
  of(declaration: ts.Node): readonly Change[] {
    return remember(this.#byDeclaration, declaration, () => this.#find(declaration));
  }

  #find(declaration: ts.Node): readonly Change[] {
    const file = declaration.getSourceFile();
    const body = statementOf(declaration).parent as Body;
    // A namespace's members are in reach of the whole file.
    const bodies = ts.isModuleBlock(body) ? [body, file] : [body];
    // What builds a value, as `sort` does in `const names = list().sort()`, is no change to it.
    const reached = bodies
      .flatMap((each) => this.#in(each).get(declaration) ?? [])
      .filter(({ step }) => step && !contains(step, declaration));
    if (isForeign(file) || ts.isFunctionLike(declaration) || ts.isClassLike(declaration)) return reached;
    const others = (this.#named(file).get(declaration) ?? []).filter((site) => !reached.some((it) => it.site === site));
    return [...reached, ...others.map((site) => ({ site }))];
  }

  /** The declarations beside a step that it changes: other names for one value, and values that share a part. */
  changedBy(step: ts.Node): ts.Node[] {
    const body = statementOf(step).parent as Body;
    const isBeside = (node: ts.Node): boolean =>
      (ts.isVariableDeclaration(node) || ts.isBindingElement(node)) &&
      statementOf(node).parent === body &&
      !ts.findAncestor(node, (each) => ts.isFunctionLike(each) || (each === body && 'quit'));
    return [...this.#in(body)].flatMap(([node, changes]) =>
      isBeside(node) && changes.some((change) => change.step === step) && !contains(step, node) ? node : [],
    );
  }

  /** By declaration, where `root` or a file that it imports changes what another file declares. */
  acrossFiles(root: ts.SourceFile): Map<ts.Node, ts.Node> {
    return new Map([...this.modules.closure(root)].flatMap((file) => this.#changedElsewhere(file)));
  }

  /** Whether evaluating `expression` may change something that was there before. */
  hasEffect(expression: ts.Expression): boolean {
    const isInReach = (node: ts.Node): boolean => {
      const scope = ts.findAncestor(node, (each) => hasStatements(each) || ts.isFunctionLike(each)) as ts.Node;
      return !contains(expression, node) && (ts.isSourceFile(scope) || contains(scope, expression));
    };
    return [...changedIn(expression, new Aliases(this.modules)).keys()].some(isInReach);
  }

  #changedElsewhere(file: ts.SourceFile): [ts.Node, ts.Node][] {
    const changed =
      this.#fromOutside.get(file) ??
      [...this.#in(file)].flatMap(([node, [change]]): [ts.Node, ts.Node][] => {
        if (!change?.step || node.getSourceFile() === file) return [];
        return [[node, change.site.getSourceFile() === file ? change.site : change.step]];
      });
    this.#fromOutside.set(file, changed);
    return changed;
  }

  #in(body: Body): Map<ts.Node, Change[]> {
    const known = this.#byBody.get(body);
    if (known) return known;
    const changes = new Map<ts.Node, Change[]>();
    const aliases = new Aliases(this.modules);
    const steps = body.statements.flatMap<ts.Node>((each) =>
      ts.isVariableStatement(each) ? each.declarationList.declarations : each,
    );
    for (const step of steps) {
      aliases.forgetCalls();
      for (const [node, sites] of changedIn(step, aliases))
        changes.set(node, [...(changes.get(node) ?? []), ...sites.map((site) => ({ site, step }))]);
    }
    this.#byBody.set(body, changes);
    return changes;
  }

  /** Every place in a file that changes something by its name, whether or not anything is known to lead there. */
  #named(file: ts.SourceFile): Map<ts.Node, ts.Node[]> {
    const known = this.#unreached.get(file);
    if (known) return known;
    const sites = new Map<ts.Node, ts.Node[]>();
    forEachDescendant(file, (node) => {
      const changed = changedBy(node);
      let root = changed?.object ?? changed?.variable;
      // `settings.client.delete(id)` is more likely a request than a change.
      const isUnsure = ts.isCallExpression(node) && CHANGES_ITS_RECEIVER.test(calleeOf(node).name);
      while (root && !isUnsure && isMember(unwrap(root)))
        root = (unwrap(root) as ts.ElementAccessExpression).expression;
      root &&= unwrap(root);
      const declaration = root && ts.isIdentifier(root) ? declarationOf(root) : undefined;
      if (declaration) sites.set(declaration, [...(sites.get(declaration) ?? []), changed?.site ?? node]);
    });
    this.#unreached.set(file, sites);
    return sites;
  }
}

interface Site {
  readonly site: ts.Node;
  /** The variable that is assigned to, or else the object that is changed. */
  readonly variable?: ts.Identifier;
  readonly object?: ts.Expression;
  /** What is put there, and under which key. */
  readonly values: readonly ts.Expression[];
  readonly key?: string;
}

function changedBy(node: ts.Node): Site | undefined {
  if (ts.isCallExpression(node)) return changedByCall(node);
  const isName = ts.isIdentifier(node) && isReference(node);
  if (!(isName || isMember(node))) return undefined;
  if (!isWritten(node) && !(ts.isDeleteExpression(node.parent) && !isName)) return undefined;
  const site = ts.findAncestor(node, (each) => isAssignment(each)) ?? node.parent;
  const values = isAssignment(site) ? [site.right] : [];
  if (ts.isIdentifier(node)) return { site, variable: node, values };
  const key = ts.isPropertyAccessExpression(node) ? node.name.text : undefined;
  return { site, object: (node as ts.ElementAccessExpression).expression, values, key };
}

function changedByCall(site: ts.CallExpression): Site | undefined {
  const { name, receiver } = calleeOf(site);
  const [first, ...values] = site.arguments;
  const owner = receiver && keyOf(ts.isPropertyAccessExpression(receiver) ? receiver.name : receiver);
  // Zod keeps a schema's description in a registry.
  if (CHANGES_ITS_ARGUMENT.test(`${owner}.${name}`) || `${owner}.${name}` === 'globalRegistry.add')
    return { site, object: first, values };
  const changes = receiver && (CHANGES_A_LIST.test(name) || CHANGES_ITS_RECEIVER.test(name));
  return changes ? { site, object: receiver, values: site.arguments } : undefined;
}

function isMember(node: ts.Node): node is ts.PropertyAccessExpression | ts.ElementAccessExpression {
  return ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node);
}

/** Whatever running `root` may change, with the sites that do it. */
function changedIn(root: ts.Node, aliases: Aliases): Map<ts.Node, ts.Node[]> {
  const calls: (ts.CallExpression | ts.NewExpression)[] = [];
  const sites = new Map<ts.Node, Site>();
  const entered = new Set<ts.Node>();
  const walk = (start: ts.Node): void => {
    const pending = [start];
    for (let node = pending.pop(); node; node = pending.pop()) {
      const isLater = ts.isPropertyDeclaration(node) && !(ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Static);
      if (ts.isFunctionLike(node) || isLater || ts.isImportDeclaration(node)) continue;
      if (ts.isCallExpression(node) || ts.isNewExpression(node)) calls.push(node);
      const site = changedBy(node);
      if (site) sites.set(node, site);
      ts.forEachChild(node, (child) => void pending.push(child));
    }
  };
  const enter = (callable: Callable): void => {
    if (entered.has(callable)) return;
    entered.add(callable);
    if (!ts.isClassLike(callable)) return void (callable.body && walk(callable.body));
    for (const member of callable.members) {
      if (ts.isConstructorDeclaration(member)) enter(member);
      else if (ts.isPropertyDeclaration(member) && member.initializer) walk(member.initializer);
    }
    const base = baseOf(callable);
    if (base) aliases.callables(base).forEach(enter);
  };
  walk(root);
  const changed = new Map<ts.Node, ts.Node[]>();
  // A call can reveal what an earlier one runs, so this repeats until nothing is new.
  for (let round = 0, facts = -1; round < MAX_ROUNDS && facts !== aliases.facts; round++) {
    facts = aliases.facts;
    aliases.forgetCallees();
    for (const call of calls) {
      const callables = aliases.enter(call);
      callables.forEach(enter);
      if (callables.length === 0 && ts.isCallExpression(call)) {
        calledBack(call, aliases).forEach(enter);
        if (!sites.has(call) && mayChangeArgument(call, aliases))
          sites.set(call, { site: call, object: call.arguments[0], values: [] });
      }
    }
    for (const { site, variable, object, values, key } of sites.values()) {
      const declaration = variable && declarationOf(variable);
      const origins = object ? aliases.origins(object) : new Map(declaration ? [[declaration, [[]]]] : []);
      for (const [node, paths] of origins) {
        if (!changed.get(node)?.includes(site)) changed.set(node, [...(changed.get(node) ?? []), site]);
        for (const path of paths)
          for (const value of values) aliases.store(node, { path: object ? [...path, key] : [], value });
      }
    }
  }
  return changed;
}

/** The functions that a built-in such as `forEach` runs at once. */
function calledBack(call: ts.CallExpression, aliases: Aliases): Callable[] {
  const { name, receiver } = calleeOf(call);
  const isIndirect = receiver && /^(call|apply)$/.test(name);
  const candidates = isIndirect ? [receiver] : CALLS_ITS_ARGUMENT.test(name) ? call.arguments : [];
  const callables = candidates.flatMap((candidate) => aliases.callables(candidate));
  for (const callable of callables) {
    for (const parameter of ts.isClassLike(callable) ? [] : callable.parameters) {
      for (const given of [...(receiver && !isIndirect ? [receiver] : []), ...call.arguments])
        for (const part of [[], [undefined]]) aliases.pass(parameter, given, part);
    }
  }
  return callables;
}

function mayChangeArgument(call: ts.CallExpression, aliases: Aliases): boolean {
  const callee = unwrap(call.expression);
  // Compilers write `var __defProp = Object.defineProperty`.
  const declaration = ts.isIdentifier(callee) ? declarationOf(callee) : undefined;
  const value = declaration && ts.isVariableDeclaration(declaration) ? declaration.initializer : undefined;
  if (value && isMember(value) && CHANGES_ITS_ARGUMENT.test(value.getText())) return true;
  const { name, receiver } = calleeOf(call);
  if (!ts.isExpressionStatement(call.parent) || !MAY_CHANGE_ITS_ARGUMENT.test(name)) return false;
  return !receiver || ![...aliases.origins(receiver).keys()].some(ts.isNewExpression);
}
