// What running a statement may change, by its own assignments and calls and by those of the functions that it runs.
import { remember } from '../../../helpers.js';
import ts from '../compiler.js';
import { isConstant, isForeign, unwrap } from '../syntax.js';
import type { Aliases, Callable, Path } from './aliases.js';
import { baseOf, calleeOf } from './calls.js';
import { boundBy, contains, declarationOf, isAssignment, isReference, isWritten, keyOf } from './scopes.js';

const CHANGES_A_LIST = /^(push|pop|shift|unshift|splice|sort|reverse|fill|copyWithin)$/;
export const CHANGES_ITS_RECEIVER = /^(add|set|delete|clear|register|next|setTime|setUTC\w+)$/;
const CHANGES_ITS_ARGUMENT = /^(Object|Reflect)\.(assign|definePropert(y|ies)|setPrototypeOf|set|deleteProperty)$/;
// When a package's function is called for its effect alone, and its code cannot be followed.
const MAY_CHANGE_ITS_ARGUMENT =
  /^(assign|merge|extend|defaults|set|unset|update|pull|remove|add)(All|At|Deep|In|With)?$/;
const CALLS_ITS_ARGUMENT = /^(forEach|each|times|map|flatMap|filter|reduce|some|every|find\w*|from|replace\w*|sort)$/;
const MAX_ROUNDS = 6;

interface Site {
  readonly site: ts.Node;
  /** The variable that is assigned to, or else the object that is changed. */
  readonly variable?: ts.Identifier;
  readonly object?: ts.Expression;
  /** What is put there, and under which key. */
  readonly values: readonly ts.Expression[];
  readonly key?: string;
}

export function changedBy(node: ts.Node): Site | undefined {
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
  // `list.push.apply(list, more)`
  if (/^(call|apply|bind)$/.test(name) && (CHANGES_A_LIST.test(owner ?? '') || CHANGES_ITS_RECEIVER.test(owner ?? '')))
    return { site, object: first, values };
  if (`${owner}.${name}` === 'Reflect.apply' && first && CHANGES_A_LIST.test(first.getText().split('.').at(-1) ?? ''))
    return { site, object: values[0], values: values.slice(1) };
  if (receiver && isOwnMethod(receiver, name)) return undefined;
  const isUnnamed =
    ts.isElementAccessExpression(site.expression) &&
    !ts.isStringLiteralLike(site.expression.argumentExpression) &&
    ts.isExpressionStatement(site.parent) &&
    !ts.findAncestor(site, ts.isFunctionLike);
  const changes = receiver && (isUnnamed || CHANGES_A_LIST.test(name) || CHANGES_ITS_RECEIVER.test(name));
  return changes ? { site, object: receiver, values: site.arguments } : undefined;
}

/** What an object's own method changes is found in its body, whatever its name. */
function isOwnMethod(receiver: ts.Expression, name: string): boolean {
  const declaration = ts.isIdentifier(receiver) ? declarationOf(receiver) : undefined;
  const value = declaration && isConstant(declaration) && declaration.initializer && unwrap(declaration.initializer);
  const isMethod = (member: ts.NamedDeclaration): boolean => keyOf(member.name) === name;
  if (declaration && ts.isClassDeclaration(declaration)) return declaration.members.some(isMethod);
  return !!value && ts.isObjectLiteralExpression(value) && value.properties.some(isMethod);
}

export function isMember(node: ts.Node): node is ts.PropertyAccessExpression | ts.ElementAccessExpression {
  return ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node);
}

/** Whatever running `root` may change, with the sites that do it and the member that each reaches. */
export function changedIn(root: ts.Node, aliases: Aliases): Map<ts.Node, Map<ts.Node, string | undefined>> {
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
      // When a bound `push` is called is not known, so that change is left to be refused.
      if (site && !(ts.isCallExpression(node) && calleeOf(node).name === 'bind')) sites.set(node, site);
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
  const changed = new Map<ts.Node, Map<ts.Node, string | undefined>>();
  // A call can reveal what an earlier one runs, so this repeats until nothing is new.
  for (let round = 0, facts = -1; round < MAX_ROUNDS && facts !== aliases.facts; round++) {
    facts = aliases.facts;
    aliases.forgetCallees();
    for (const call of calls) {
      const callables = aliases.enter(call);
      callables.forEach(enter);
      if (ts.isNewExpression(call) && call.expression.getText() === 'Promise')
        for (const executor of call.arguments ?? []) aliases.callables(executor).forEach(enter);
      if (callables.length === 0 && ts.isCallExpression(call)) {
        calledBack(call, aliases).forEach(enter);
        if (!sites.has(call) && mayChangeArgument(call, aliases))
          sites.set(call, { site: call, object: call.arguments[0], values: [] });
      }
    }
    for (const { site, variable, object, values, key } of sites.values()) {
      const declaration = variable && declarationOf(variable);
      const origins = object ? aliases.changeable(object) : new Map(declaration ? [[declaration, [[]]]] : []);
      for (const [node, paths] of origins) {
        const [only, ...others] = new Set(paths.map((path: Path) => [...path, key][0]));
        remember(changed, node, () => new Map()).set(site, others.length === 0 ? only : undefined);
        for (const path of paths)
          for (const value of values) aliases.store(node, { path: object ? [...path, key] : [], value });
      }
    }
  }
  // The variables of a function that has already returned live on in what it gave, so that is what changes.
  for (const node of [...changed.keys()]) {
    const maker = ts.isVariableDeclaration(node) ? ts.findAncestor(node, ts.isFunctionLike) : undefined;
    if (!maker || entered.has(maker) || contains(maker, root) || isForeign(maker)) continue;
    for (const call of calls) {
      if (contains(maker, call) || !aliases.callables(call.expression).some((each) => contains(maker, each))) continue;
      const holders = [...aliases.origins(call.expression).keys()].filter(ts.isVariableDeclaration);
      for (const name of holders.filter((each) => !contains(maker, each)).flatMap(boundBy))
        remember(changed, name, () => new Map()).set(call, undefined);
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
