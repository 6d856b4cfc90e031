import type { Json, JsonObject } from '../../../runtime/shared/json.js';
import type { Report } from '../../diagnostics/finding.js';
import { placeOf, setMember } from '../../model/places.js';
import type ts from './compiler.js';
import type { Evaluator } from './evaluate/evaluator.js';
import { notStatic, toJson } from './evaluate/to-json.js';
import { force, isContainer, nodeOf, Unknown, type Value } from './evaluate/values.js';
import { isLibrarySchema, readLibrarySchema } from './schemas/library-schema.js';
import { createDraft, type Draft } from './signature.js';
import { spanOf } from './syntax.js';
import { docCommentOf } from './types/doc-comments.js';

export interface Reader {
  readonly checker: ts.TypeChecker;
  readonly evaluator: Evaluator;
  readonly report: Report;
}

type Members = Record<string, Value>;

/** The object that `defineTool` or `@Tool` is called with; undefined once the reason why there is none is reported. */
export function readArgument(value: Value, call: ts.CallExpression, { report }: Reader): Members | undefined {
  const [argument] = call.arguments;
  if (isMembers(value)) return value;
  if (argument && value instanceof Unknown) report(notStatic(value, argument));
  else {
    const message = `\`${call.expression.getText()}\` takes one object.`;
    report({ code: 'definition-invalid', message, hint: "Start with `{ id: '…' }`.", span: spanOf(argument ?? call) });
  }
  return undefined;
}

export function isMembers(value: Value): value is Members {
  return isContainer(value) && !Array.isArray(value);
}

/** Copies the members to the draft as JSON, each by itself, so that one unknown value hides no other problem. */
export function copyFields(
  members: Members,
  skipped: readonly string[],
  use: ts.Node,
  draft: Draft,
  reader: Reader,
): void {
  for (const [key, written] of Object.entries(members)) {
    const value = skipped.includes(key) ? undefined : force(written);
    if (value === undefined) continue;
    const json = readField(key, value, nodeOf(members, key) ?? use, draft, reader);
    if (json === undefined) draft.reported.add(key);
    else setMember(draft.fields, key, json, placeOf(members, key));
  }
}

function readField(key: string, value: Value, use: ts.Node, draft: Draft, reader: Reader): Json | undefined {
  const { evaluator, report } = reader;
  if (key === 'derivatives' && isMembers(value)) return readDerivatives(value, use, draft, reader);
  if ((key !== 'inputSchema' && key !== 'outputSchema') || !isLibrarySchema(value)) return toJson(value, use, report);
  draft.derivedSchemas.add(key);
  return readLibrarySchema(value, { evaluator, role: key === 'inputSchema' ? 'input' : 'output', use, report });
}

function readDerivatives(derivatives: Members, use: ts.Node, base: Draft, reader: Reader): Json | undefined {
  const copy: JsonObject = {};
  for (const [id, written] of Object.entries(derivatives)) {
    const value = force(written);
    const node = nodeOf(derivatives, id) ?? use;
    const draft = { ...createDraft(), reported: base.reported };
    if (isMembers(value)) copyFields(value, [], node, draft, reader);
    for (const field of draft.derivedSchemas) base.derivedSchemas.add(`${id}/${field}`);
    const json = isMembers(value) ? draft.fields : toJson(value, node, reader.report);
    setMember(copy, id, json ?? {}, placeOf(derivatives, id));
  }
  return copy;
}

/** Lets the declaration's doc comment stand in for a description. */
export function describeFrom(declaration: ts.Node | undefined, { fields, reported }: Draft): void {
  if (!declaration || 'description' in fields || reported.has('description')) return;
  const comment = docCommentOf(declaration);
  if (comment?.text) setMember(fields, 'description', comment.text, { value: comment.span });
}

export function unwrittenSchemas({ fields, reported }: Draft): ('inputSchema' | 'outputSchema')[] {
  return (['inputSchema', 'outputSchema'] as const).filter((key) => !(key in fields) && !reported.has(key));
}
