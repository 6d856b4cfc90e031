// Each step runs once, for every value that needs it, and only when one does. That gives what running the whole file
// would, as long as nothing reads a value between its declaration and its last change.
import { remember } from '../../../helpers.js';
import ts from '../compiler.cjs';
import { isConstant, isForeign, unwrap } from '../syntax.js';
import type { Change, Changes } from './changes.js';
import { contains, isReference, isWritten, memberNode } from './scopes.js';

/** What is run to give a declaration its first value. */
export function pieceOf(declaration: ts.Node): ts.Node {
  return ts.isBindingElement(declaration) ? ts.walkUpBindingElementsAndPatterns(declaration) : declaration;
}

/** The `name` of `settings.name`, given `settings`. */
export function memberRead({ parent }: ts.Node): string | undefined {
  const isRead = ts.isPropertyAccessExpression(parent) && !isWritten(parent);
  return isRead ? parent.name.text : undefined;
}

/** Whether a member is written out as text or a number, so that no change to another member can reach it. */
function isOwnData(declaration: ts.Node, key: string | undefined): boolean {
  const value = isConstant(declaration) && declaration.initializer && unwrap(declaration.initializer);
  const member = value && key !== undefined && ts.isObjectLiteralExpression(value) ? memberNode(value, key) : undefined;
  const written = member && ts.isPropertyAssignment(member) ? unwrap(member.initializer) : undefined;
  return written !== undefined && (ts.isLiteralExpression(written) || ts.isTemplateExpression(written));
}

/** The steps to run before `reader` reads a declaration, in order, or else the change that cannot be followed. */
export function stepsBefore(reader: ts.Node, declaration: ts.Node, changes: Changes, key?: string): ts.Node[] | Change {
  const all = changes.of(declaration);
  if (isOwnData(declaration, key) && all.every((change) => change.key !== undefined && change.key !== key)) return [];
  const unfollowed = all.find(({ step }) => !step);
  if (unfollowed) return unfollowed;
  const { aliases, ordered } = planOf(all, changes);
  // A step that only changes the value keeps nothing of it, and another name for it sees the later changes too.
  const early = all.find(
    ({ step = reader }) => step !== reader && !aliases.get(step)?.has(reader) && comesTooLate(step, reader),
  );
  return early && !isForeign(declaration) ? early : ordered.filter((step) => !comesTooLate(step, reader));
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
  const flowOf = (node: ts.Node): ts.Node | undefined =>
    ts.findAncestor(node.parent, (each) => ts.isFunctionLike(each) || ts.isSourceFile(each));
  return contains(step, reader) || (flowOf(step) === flowOf(reader) && step.pos > reader.pos);
}
