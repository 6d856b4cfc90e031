import { nearest } from '../../diagnostics/suggest.js';
import { isDisabled } from '../../model/definition.js';
import { placeOf } from '../../model/places.js';
import { checkResultShape } from './ambiguous-result.js';
import ts from './compiler.cjs';
import { force, nodeOf, Unknown } from './evaluate/values.js';
import { copyFields, describeFrom, type Reader, readArgument, unwrittenSchemas } from './fields.js';
import { createDraft, type Draft, deriveSchemas } from './signature.js';
import { spanOf } from './syntax.js';

export interface ReadTool {
  readonly draft: Draft;
  readonly checksAccess: boolean;
}

export function readDefineTool(call: ts.CallExpression, reader: Reader): ReadTool | undefined {
  const { checker, report } = reader;
  const members = readArgument(call, reader);
  if (!members) return undefined;
  const draft = createDraft();
  copyFields(members, ['execute', 'checkAccess', 'defaultConfiguration'], call, draft, reader);
  describeFrom(ts.findAncestor(call, ts.isStatement), draft);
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
    });
    draft.reported.add('enabled');
  }
  const execute = force(members.execute);
  if (!(execute instanceof Unknown)) {
    const other = Object.keys(members).find((key) => nearest(key, ['execute']) || /^(handler|run)$/.test(key));
    const hint =
      other && other !== 'execute' ? `Rename \`${other}\` to \`execute\`.` : 'Add `execute(input, gateway) { … }`.';
    report({
      code: 'handler-missing',
      message: 'This tool has no `execute` function.',
      hint,
      span: keySpan(other ?? 'execute'),
    });
    return tool;
  }
  const member = nodeOf(members, 'execute') ?? execute.node;
  checkResultShape(functionOf(checker, member), draft.fields, span, reader);
  const wanted = unwrittenSchemas(draft);
  if (wanted.length === 0) return tool;
  const signature = signatureOf(checker, member);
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

/** Straight from the declaration where there is one, which spares the checker the whole `defineTool` call. */
function signatureOf(checker: ts.TypeChecker, member: ts.Node): ts.Signature | undefined {
  const node = ts.isPropertyAssignment(member) ? member.initializer : member;
  if (!ts.isFunctionLike(node)) return checker.getTypeAtLocation(node).getCallSignatures()[0];
  const call = ts.findAncestor(node, ts.isCallExpression);
  // A parameter with no annotation gets its type only when the call is resolved.
  if (call && node.parameters[0] && !node.parameters[0].type) checker.getResolvedSignature(call);
  return checker.getSignatureFromDeclaration(node);
}

function functionOf(checker: ts.TypeChecker, member: ts.Node): ts.Node | undefined {
  const node = ts.isPropertyAssignment(member) ? member.initializer : member;
  return ts.isFunctionLike(node) ? node : signatureOf(checker, member)?.declaration;
}
