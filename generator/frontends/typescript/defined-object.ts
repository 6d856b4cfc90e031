// The object that `defineTool`, `defineResource` or `definePrompt` is given: what the three have in common.
import { freeKey, renameKey } from '../../diagnostics/fixes.js';
import { nearest, onlyNearest } from '../../diagnostics/suggest.js';
import { quoted } from '../../diagnostics/wording.js';
import { isDisabled, type Kind, METHODS } from '../../model/definition.js';
import { placeOf, type Span } from '../../model/places.js';
import ts from './compiler.js';
import { unnestingFix } from './edits.js';
import { Deferred, force, nodeOf, type Origin, Unknown, type Value } from './evaluate/values.js';
import { copyFields, describeFrom, type Reader, readArgument } from './fields.js';
import { createDraft, type Draft } from './signature.js';
import { spanOf } from './syntax.js';

export interface DefinedObject {
  readonly members: Record<string, Value>;
  readonly origin: Origin;
  readonly draft: Draft;
  readonly checksAccess: boolean;
  readonly span: Span;
  keySpan(key: string): Span;
}

/** `given` is the value of the call's argument, and `code` names its members that are not fields. */
export function readDefinedObject(
  given: Value,
  origin: Origin,
  code: readonly string[],
  reader: Reader,
): DefinedObject | undefined {
  const { report } = reader;
  const call = origin.outer as ts.CallExpression;
  const members = readArgument(given, call, reader);
  if (!members) return undefined;
  const draft = createDraft();
  const misspelt = reportMisspeltGuard(members, draft, reader);
  copyFields(members, [...code, 'checkAccess', 'defaultConfiguration', ...misspelt], call, draft, reader);
  describeFrom(ts.findAncestor(call, ts.isStatement), draft);
  describeFrom(ts.findAncestor(origin.call, ts.isStatement), draft);
  const guard = force(members.checkAccess);
  const span = spanOf(call.expression);
  const keySpan = (key: string): Span => placeOf(members, key)?.key ?? span;
  const defined = { members, origin, draft, checksAccess: guard !== undefined, span, keySpan };
  if (isDisabled(draft.fields)) return defined;
  if (guard !== undefined && !(guard instanceof Unknown)) {
    const hint = 'Write `checkAccess(account) { … }`.';
    report({
      code: 'definition-invalid',
      message: '`checkAccess` must be a function.',
      hint,
      span: keySpan('checkAccess'),
    });
  }
  if ('defaultConfiguration' in members) {
    const message = `\`${origin.definer}\` takes \`enabled\` directly, and has no \`defaultConfiguration\`.`;
    report({
      code: 'definition-invalid',
      message,
      hint: 'Write `enabled: true`.',
      span: keySpan('defaultConfiguration'),
      ...(!('enabled' in members) && unnestingFix(nodeOf(members, 'defaultConfiguration'))),
    });
    draft.reported.add('enabled');
  }
  return defined;
}

/** What makes a handler, such as `logged(handler)`, is not run just to see that it gives a function. */
export function mayBeFunction(value: Value): value is Unknown | Deferred {
  return value instanceof Unknown || value instanceof Deferred;
}

export function mayMeanHandler(key: string, method: string): boolean {
  return nearest(key, [method]) !== undefined || /^(handler|run|execute)$/.test(key);
}

export function reportMissingHandler({ members, keySpan }: DefinedObject, kind: Kind, { report }: Reader): void {
  const method = METHODS[kind];
  const other = Object.keys(members).find((key) => mayMeanHandler(key, method));
  const addition = `Add \`${method}(input, gateway) { … }\`${kind === 'resource' ? ', or a `file`' : ''}.`;
  report({
    code: 'handler-missing',
    message: `This ${kind} has no \`${method}\` function.`,
    hint: other && other !== method ? `Rename \`${other}\` to \`${method}\`.` : addition,
    span: keySpan(other ?? method),
    ...(other && !(method in members) && renameKey(keySpan(other), other, method)),
  });
}

/** The handler's signature, or undefined if it has none. That is reported only where `needsInput`. */
export function handlerSignature(
  defined: DefinedObject,
  kind: Kind,
  needsInput: boolean,
  reader: Reader,
): ts.Signature | undefined {
  const method = METHODS[kind];
  const member = handlerNode(defined, method, reader);
  const signature = member
    ? signatureOf(reader.checker, member, needsInput)
    : madeSignature(defined.origin, method, reader);
  if (signature || !needsInput) return signature;
  reader.report({
    code: 'type-unsupported',
    message: `\`${method}\` does not resolve to a function type.`,
    hint: `Correct its import or type, or give the ${kind} an \`inputSchema\`.`,
    span: defined.keySpan(method),
  });
  defined.draft.reported.add('inputSchema');
  return undefined;
}

/** Returns the key that was meant to be `checkAccess`, if there is one. */
function reportMisspeltGuard(members: Record<string, Value>, draft: Draft, { report }: Reader): string[] {
  const meaningOf = (name: string): string | undefined => onlyNearest(name, ['checkAccess']);
  const key = Object.keys(members).find((name) => name !== 'checkAccess' && freeKey(members, name, meaningOf));
  const span = key && placeOf(members, key)?.key;
  if (!key || !span) return [];
  const [message, hint] = [`${quoted(key)} is not a known key.`, 'Did you mean `checkAccess`?'];
  // In a constant, it could replace the guard of another tool that spreads it.
  const isInline = nodeOf(members, key)?.parent.parent.kind === ts.SyntaxKind.CallExpression;
  report({ code: 'definition-invalid', message, hint, span, ...(isInline && renameKey(span, key, 'checkAccess')) });
  draft.reported.add('permission');
  return [key];
}

/** What states the handler's types. In a generic factory, only a function that the factory was given can. */
export function handlerNode(
  { members, origin: { call, outer } }: DefinedObject,
  method: string,
  { evaluator }: Reader,
): ts.Node | undefined {
  const [handler, member] = [members[method], nodeOf(members, method)];
  const isFixed = (node: ts.Node | undefined): node is ts.Node =>
    node !== undefined &&
    evaluator.isChecked(node) &&
    !ts.findAncestor(node.parent, (each) => ts.isFunctionLike(each) && each.typeParameters !== undefined);
  const given = handler instanceof Unknown ? handler.function : undefined;
  return (call === outer ? [member, given] : [given, member]).find(isFixed);
}

/** From the type of the factory's call. */
function madeSignature({ outer }: Origin, method: string, { checker, evaluator }: Reader): ts.Signature | undefined {
  const made = evaluator.isChecked(outer) ? checker.getTypeAtLocation(outer).getProperty(method) : undefined;
  return made && checker.getTypeOfSymbol(made).getCallSignatures()[0];
}

/** Straight from the declaration where there is one, which spares the checker the whole `defineTool` call. */
function signatureOf(checker: ts.TypeChecker, member: ts.Node, needsInput: boolean): ts.Signature | undefined {
  const node = ts.isPropertyAssignment(member) ? member.initializer : member;
  if (!ts.isFunctionLike(node)) return checker.getTypeAtLocation(node).getCallSignatures()[0];
  const call = ts.findAncestor(node, ts.isCallExpression);
  // A parameter with no annotation gets its type only when the call is resolved.
  if (needsInput && call && node.parameters[0] && !node.parameters[0].type) checker.getResolvedSignature(call);
  return checker.getSignatureFromDeclaration(node);
}

export function functionOf(checker: ts.TypeChecker, member: ts.Node): ts.Node | undefined {
  const node = ts.isPropertyAssignment(member) ? member.initializer : member;
  return ts.isFunctionLike(node) ? node : signatureOf(checker, member, false)?.declaration;
}
