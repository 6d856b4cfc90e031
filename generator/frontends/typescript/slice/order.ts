// Each step runs once, for every value that needs it, and only when one does. That gives what running the whole file
// would, as long as whatever reads a value before its last change keeps no part of it.
import { remember } from '../../../helpers.js';
import ts from '../compiler.js';
import { hasModifier, isConstant, isForeign, unwrap } from '../syntax.js';
import type { Change, Changes } from './changes.js';
import type { Modules } from './modules.js';
import { contains, isReference, isWritten, keyOf, memberNode } from './scopes.js';

export interface Order {
  /** What must run before the read, in order. */
  readonly steps: readonly ts.Node[];
  /** The changes that come after it. */
  readonly later: readonly Change[];
  readonly unfollowed?: Change;
}

const COPIES_ITS_ARGUMENT = /^(Object\.(keys|values|entries)|JSON\.stringify|Array\.from|String|Set|Map)$/;
// These give the value itself, or a live view of it.
const KEEPS_ITS_RECEIVER = /^(keys|values|entries|valueOf)$/;

/** What is run to give a declaration its first value. */
export function pieceOf(declaration: ts.Node): ts.Node {
  return ts.isBindingElement(declaration) ? ts.walkUpBindingElementsAndPatterns(declaration) : declaration;
}

/** The `name` of `settings.name`, given `settings`. A method that is called can reach any member, so it gives none. */
export function memberRead({ parent }: ts.Node): string | undefined {
  const isRead = ts.isPropertyAccessExpression(parent) && !isWritten(parent) && !isCallee(parent);
  return isRead ? parent.name.text : undefined;
}

function isCallee(node: ts.Node): boolean {
  return (node.parent as ts.CallExpression).expression === node && ts.isCallExpression(node.parent);
}

/** Whether a member has a value of its own, so that no change to another member can reach it. */
function isOwnData(declaration: ts.Node, key: string | undefined, changes: Changes): boolean {
  const all = changes.of(declaration);
  if (key === undefined || all.some((change) => change.key === undefined || change.key === key)) return false;
  const written = memberValue(declaration, key);
  if (!written) return false;
  if (ts.isLiteralExpression(written) || ts.isTemplateExpression(written)) return true;
  // Two members may hold one object that was declared before them.
  const isShared = all.some(({ step }) => step && changes.changedBy(step).some(({ pos }) => pos < declaration.pos));
  return !isShared && !ts.isFunctionLike(written);
}

function memberValue(declaration: ts.Node, key: string): ts.Expression | undefined {
  const value = isConstant(declaration) && declaration.initializer ? unwrap(declaration.initializer) : declaration;
  const member = ts.isClassLike(value)
    ? value.members.findLast((each) => keyOf(each.name) === key && hasModifier(each, ts.ModifierFlags.Static))
    : ts.isObjectLiteralExpression(value) && memberNode(value, key);
  if (member && ts.isShorthandPropertyAssignment(member)) return member.name;
  const written = member && (ts.isPropertyAssignment(member) || ts.isPropertyDeclaration(member)) && member.initializer;
  return written ? unwrap(written) : undefined;
}

/** Where `reader` stands among the changes to a declaration. */
export function stepsBefore(reader: ts.Node, declaration: ts.Node, changes: Changes, key?: string): Order {
  const all = changes.of(declaration);
  if (all.length === 0 || isOwnData(declaration, key, changes)) return { steps: [], later: [] };
  const unfollowed = all.find(({ step }) => !step);
  if (unfollowed) return { steps: [], later: [], unfollowed };
  const { aliases, ordered } = planOf(all, changes);
  // A step that only changes the value keeps nothing of it, and another name for it sees the later changes too.
  const isLater = ({ step = reader }: Change): boolean =>
    step !== reader && !aliases.get(step)?.has(reader) && comesTooLate(step, reader);
  const later = isForeign(declaration) ? [] : all.filter(isLater);
  return {
    steps: ordered.filter((step) => !comesTooLate(step, reader)),
    later,
    unfollowed: later.find(({ step }) => step && contains(step, reader)),
  };
}

/** Whether `reader` itself takes only the members of the value that `use` names, as `[...names]` does. */
export function isCopiedBy(reader: ts.Node, use: ts.Node): boolean {
  if (!contains(reader, use) || flowOf(use) !== flowOf(reader)) return false;
  const { parent } = use;
  if (ts.isPropertyAccessExpression(parent)) return !KEEPS_ITS_RECEIVER.test(parent.name.text);
  if (ts.isCallExpression(parent) || ts.isNewExpression(parent))
    return COPIES_ITS_ARGUMENT.test(parent.expression.getText());
  return (
    ts.isSpreadElement(parent) ||
    ts.isSpreadAssignment(parent) ||
    ts.isTemplateSpan(parent) ||
    (ts.isElementAccessExpression(parent) && !isCallee(parent))
  );
}

/** The top-level constants that a piece names outside its functions, and those that they name, deepest first. */
export function constantsBeneath(piece: ts.Node, modules: Modules): ts.Node[] {
  const namedBy = (root: ts.Node): ts.Node[] => {
    const named: ts.Node[] = [];
    const nodes = [root];
    for (const node of nodes) {
      const target = ts.isIdentifier(node) && isReference(node) ? modules.targetOf(node) : undefined;
      const found = target?.kind === 'declaration' ? pieceOf(target.node) : undefined;
      if (found && isConstant(found) && ts.isSourceFile(found.parent.parent.parent)) named.push(found);
      if (!ts.isFunctionLike(node) && !ts.isTypeNode(node)) ts.forEachChild(node, (child) => void nodes.push(child));
    }
    return named;
  };
  const ordered: ts.Node[] = [];
  const seen = new Set([piece]);
  const path = [{ node: piece, left: namedBy(piece) }];
  for (let last = path.at(-1); last; last = path.at(-1)) {
    const next = last.left.shift();
    if (!next) ordered.push((path.pop() as typeof last).node);
    else if (!seen.has(next)) path.push({ node: next, left: namedBy(next) });
    if (next) seen.add(next);
  }
  return ordered;
}

const plans = new WeakMap<readonly Change[], { aliases: Map<ts.Node, Set<ts.Node>>; ordered: ts.Node[] }>();

function planOf(all: readonly Change[], changes: Changes) {
  return remember(plans, all, () => {
    const aliases = new Map(all.map(({ step }) => [step as ts.Node, new Set(aliasesFor(step as ts.Node, changes))]));
    const steps = new Set([...aliases].flatMap(([step, others]) => [step, ...others]));
    return { aliases, ordered: [...steps].sort((left, right) => left.pos - right.pos) };
  });
}

/** What makes the other names that a step changes the value through. They must have run before it does. */
function aliasesFor(step: ts.Node, changes: Changes): ts.Node[] {
  const statementsOf = (other: ts.Node): ts.Node[] =>
    changes.of(other).flatMap((change) => (change.step && !isDeclaration(change.step) ? change.step : []));
  const pieces = changes.changedBy(step).flatMap((other) => [pieceOf(other), ...statementsOf(other)]);
  return pieces.filter(({ pos }) => pos < step.pos);
}

function isDeclaration(node: ts.Node): boolean {
  return ts.isVariableDeclaration(node) || ts.isExportAssignment(node) || ts.isClassDeclaration(node);
}

function comesTooLate(step: ts.Node, reader: ts.Node): boolean {
  // An export is read once its whole file has run, and so is whatever a function reads.
  if (ts.isIdentifier(reader) && !isReference(reader)) return false;
  return contains(step, reader) || (flowOf(step) === flowOf(reader) && step.pos > reader.pos);
}

function flowOf(node: ts.Node): ts.Node | undefined {
  return ts.findAncestor(node.parent, (each) => ts.isFunctionLike(each) || ts.isSourceFile(each));
}
