import { freeKey, renameKey } from '../../diagnostics/fixes.js';
import { nearest, onlyNearest } from '../../diagnostics/suggest.js';
import { quoted } from '../../diagnostics/wording.js';
import { isDisabled } from '../../model/definition.js';
import { placeOf } from '../../model/places.js';
import { checkResultShape } from './ambiguous-result.js';
import ts from './compiler.cjs';
import { unnestingFix } from './edits.js';
import { Deferred, force, nodeOf, type Origin, Unknown, type Value } from './evaluate/values.js';
import { copyFields, describeFrom, type Reader, readArgument, unwrittenSchemas } from './fields.js';
import { checkDeviceContext } from './host/device-context.js';
import { createDraft, type Draft, deriveSchemas } from './signature.js';
import { spanOf } from './syntax.js';

export interface ReadTool {
  readonly draft: Draft;
  readonly checksAccess: boolean;
}

/** `given` is the value of `defineTool`'s argument. */
export function readDefineTool(given: Value, origin: Origin, reader: Reader): ReadTool | undefined {
  const { checker, report } = reader;
  const call = origin.outer as ts.CallExpression;
  const members = readArgument(given, call, reader);
  if (!members) return undefined;
  const draft = createDraft();
  const misspelt = reportMisspeltGuard(members, draft, reader);
  copyFields(members, ['execute', 'checkAccess', 'defaultConfiguration', ...misspelt], call, draft, reader);
  describeFrom(ts.findAncestor(call, ts.isStatement), draft);
  describeFrom(ts.findAncestor(origin.call, ts.isStatement), draft);
  const guard = force(members.checkAccess);
  const tool = { draft, checksAccess: guard !== undefined };
  if (isDisabled(draft.fields)) return tool;
  const span = spanOf(call.expression);
  const keySpan = (key: string) => placeOf(members, key)?.key ?? span;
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
    const message = '`defineTool` takes `enabled` directly, and has no `defaultConfiguration`.';
    report({
      code: 'definition-invalid',
      message,
      hint: 'Write `enabled: true`.',
      span: keySpan('defaultConfiguration'),
      ...(!('enabled' in members) && unnestingFix(nodeOf(members, 'defaultConfiguration'))),
    });
    draft.reported.add('enabled');
  }
  // What makes a handler, such as `logged(handler)`, is not run just to see that it gives a function.
  const { execute } = members;
  if (!(execute instanceof Unknown || execute instanceof Deferred)) {
    const other = Object.keys(members).find((key) => nearest(key, ['execute']) || /^(handler|run)$/.test(key));
    const hint =
      other && other !== 'execute' ? `Rename \`${other}\` to \`execute\`.` : 'Add `execute(input, gateway) { … }`.';
    report({
      code: 'handler-missing',
      message: 'This tool has no `execute` function.',
      hint,
      span: keySpan(other ?? 'execute'),
      ...(other && !('execute' in members) && renameKey(keySpan(other), other, 'execute')),
    });
    return tool;
  }
  const member = handlerNode(execute, nodeOf(members, 'execute'), origin, reader);
  const handler = member && functionOf(checker, member);
  checkResultShape(handler, draft.fields, span, reader);
  checkDeviceContext(handler, draft.fields, reader);
  const wanted = unwrittenSchemas(draft);
  if (wanted.length === 0) return tool;
  const signature = member
    ? signatureOf(checker, member, wanted.includes('inputSchema'))
    : madeSignature(origin, reader);
  if (signature) deriveSchemas(draft, { checker, signature, wanted, span, report });
  else if (wanted.includes('inputSchema')) {
    const hint = 'Correct its import or type, or give the tool an `inputSchema`.';
    report({
      code: 'type-unsupported',
      message: '`execute` does not resolve to a function type.',
      hint,
      span: keySpan('execute'),
    });
    draft.reported.add('inputSchema');
  }
  return tool;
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
function handlerNode(
  execute: Unknown | Deferred,
  member: ts.Node | undefined,
  { call, outer }: Origin,
  { evaluator }: Reader,
): ts.Node | undefined {
  const isFixed = (node: ts.Node | undefined): node is ts.Node =>
    node !== undefined &&
    evaluator.isChecked(node) &&
    !ts.findAncestor(node.parent, (each) => ts.isFunctionLike(each) && each.typeParameters !== undefined);
  const given = execute instanceof Unknown ? execute.function : undefined;
  return (call === outer ? [member, given] : [given, member]).find(isFixed);
}

/** From the type of the factory's call. */
function madeSignature({ outer }: Origin, { checker, evaluator }: Reader): ts.Signature | undefined {
  const made = evaluator.isChecked(outer) ? checker.getTypeAtLocation(outer).getProperty('execute') : undefined;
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

function functionOf(checker: ts.TypeChecker, member: ts.Node): ts.Node | undefined {
  const node = ts.isPropertyAssignment(member) ? member.initializer : member;
  return ts.isFunctionLike(node) ? node : signatureOf(checker, member, false)?.declaration;
}
