import type { Json, JsonObject } from '../../../../runtime/shared/json.js';
import type { Finding, Report } from '../../../diagnostics/finding.js';
import { MAX_NESTING, MAX_SCHEMA_BYTES } from '../../../model/limits.js';
import { placeOf, setMember } from '../../../model/places.js';
import type ts from '../compiler.js';
import { isForeign, spanOf } from '../syntax.js';
import { force, isContainer, isPrimitive, nodeOf, Unknown, type Value } from './values.js';

// A level of a schema is two levels of data.
const MAX_DEPTH = MAX_NESTING * 2 + 8;

const USE_THE_HOST =
  'Read it inside the handler, or in the host module, `toolwright.host.ts`, which runs when the server starts.';

/** `use` is the field that needed the value; it is shown too when the cause lies elsewhere. */
export function notStatic(unknown: Unknown, use: ts.Node): Finding {
  const node = isForeign(unknown.node) ? use : unknown.node;
  const span = spanOf(node);
  if (unknown.cause === 'limit') return { code: 'limit-exceeded', message: unknown.reason, span };
  const isInside = node.getSourceFile() === use.getSourceFile() && node.pos >= use.pos && node.end <= use.end;
  return {
    code: 'value-not-static',
    message: `This value cannot be known at build time: ${unknown.reason}.`,
    hint: unknown.cause === 'environment' ? USE_THE_HOST : undefined,
    span,
    related: isInside ? [] : [{ message: 'a definition needs it here', span: spanOf(use) }],
  };
}

/** A JSON copy with its places, or undefined once every part that is not JSON has been reported. */
export function toJson(root: Value, use: ts.Node, report: Report): Json | undefined {
  let isComplete = true;
  let bytes = 0;
  const refuse = (unknown: Unknown): null => {
    report(notStatic(unknown, use));
    isComplete = false;
    if (unknown.cause === 'limit') bytes = Number.POSITIVE_INFINITY;
    return null;
  };
  const convert = (value: Value, node: ts.Node, depth: number): Json => {
    if (bytes === Number.POSITIVE_INFINITY) return null;
    // Constants share their parts, so a short file can describe a vast value.
    bytes += typeof value === 'string' ? value.length + 3 : 2;
    if (bytes > MAX_SCHEMA_BYTES) return refuse(new Unknown(use, 'This value is past the limit of 1 MB.', 'limit'));
    if (depth > MAX_DEPTH) {
      return refuse(new Unknown(node, `This value is past the limit of ${MAX_NESTING} levels of nesting.`, 'limit'));
    }
    if (value instanceof Unknown) return refuse(value);
    if (isPrimitive(value) && value !== undefined && (typeof value !== 'number' || Number.isFinite(value)))
      return value;
    if (!isContainer(value)) return refuse(new Unknown(node, 'it is not a JSON value'));
    const copy: JsonObject | Json[] = Array.isArray(value) ? [] : {};
    for (const [key, written] of Object.entries(value)) {
      const member = force(written);
      if (member === undefined && !Array.isArray(value)) continue;
      setMember(copy, key, convert(member, nodeOf(value, key) ?? node, depth + 1), placeOf(value, key));
    }
    return copy;
  };
  const json = convert(root, use, 0);
  return isComplete ? json : undefined;
}
