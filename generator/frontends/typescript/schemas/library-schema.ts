import { isObject, type JsonObject } from '../../../../runtime/shared/json.js';
import type { Report } from '../../../diagnostics/finding.js';
import { quoted } from '../../../diagnostics/wording.js';
import { MAX_NESTING, RUNAWAY_BYTES } from '../../../model/limits.js';
import { type Place, setMember } from '../../../model/places.js';
import { subschemasOf } from '../../../schema/walk.js';
import ts from '../compiler.js';
import type { Evaluator } from '../evaluate/evaluator.js';
import { notStatic } from '../evaluate/to-json.js';
import { force, isContainer, LibrarySchema, nodeOf, Unknown, type Value } from '../evaluate/values.js';
import { type Converted, MARK, TOO_LARGE } from '../sandbox/protocol.js';
import { memberNode } from '../slice/scopes.js';
import { spanOf } from '../syntax.js';
import { closeTuple } from '../types/combine.js';
import { joinIntersection } from './intersection.js';

interface Request {
  readonly evaluator: Evaluator;
  readonly role: 'input' | 'output';
  /** The field that holds the schema. */
  readonly use: ts.Node;
  readonly report: Report;
}

/** The place of a marked node, with that of its key if it was given under the name `key`. */
type Locate = (mark: unknown, key?: string) => Place | undefined;

const ZOD_HINTS = new Map([
  ['date', 'Use `z.iso.datetime()`, or `z.coerce.date()` to get a Date from it.'],
  ['bigint', 'Use `z.string()` or `z.int()`.'],
  ['map', 'Use `z.record()`.'],
  ['set', 'Use `z.array()`.'],
  ['transform', 'Declare its output type with `.pipe(z.…)`.'],
  ['custom', 'Start from a schema that JSON can carry, and add `.refine()`.'],
  ['undefined', 'Use `.optional()`.'],
]);

/** Whether a value is a library's schema, or a raw shape such as `{ city: z.string() }`. */
export function isLibrarySchema(value: Value): boolean {
  const isShape = isContainer(value) && !Array.isArray(value);
  return (
    value instanceof LibrarySchema ||
    (isShape && Object.values(value).some((member) => force(member) instanceof LibrarySchema))
  );
}

/** The library's own JSON Schema, with places; undefined once the reasons why there is none have been reported. */
export function readLibrarySchema(value: Value, request: Request): JsonObject | undefined {
  const { evaluator, role, use, report } = request;
  const given = value instanceof LibrarySchema ? value : membersOf(value as Record<string, Value>, request);
  const converted = given && evaluator.convert(given, role, use);
  if (converted instanceof Unknown) report(notStatic(converted, use));
  if (!converted || converted instanceof Unknown) return undefined;
  const { library, schema, problem, unsupported } = converted;
  const span = spanOf(ts.isPropertyAssignment(use) ? use.initializer : use);
  for (const { type, names, at } of unsupported) {
    const subject = names ? `The property ${quoted(names)} is` : library === 'Zod' ? `The ${role} is` : 'This is';
    const message = `${subject} ${library === 'ArkType' ? 'an' : 'a'} ${library} \`${type}\`, which has no JSON Schema.`;
    const hint = library === 'Zod' ? ZOD_HINTS.get(type) : undefined;
    report({ code: 'type-unsupported', message, hint, span: at ? spanOf(converted.nodeOf(at)) : span });
  }
  if (problem !== undefined)
    report({ code: 'type-unsupported', message: `${library} cannot export this schema: ${problem}`, span });
  if (schema === undefined || unsupported.length > 0) return undefined;
  const root = parseConverted(schema, converted, value, mender());
  if (!root) report({ code: 'limit-exceeded', message: TOO_LARGE, span });
  return root;
}

/** Closing a tuple repeats its elements, so nested tuples double at each level, and the repeats are counted. */
function mender(): (node: JsonObject, root: JsonObject) => void {
  let repeatedBytes = 0;
  return (node, root) => {
    joinIntersection(node, root);
    if (!Array.isArray(node.prefixItems) || isObject(node.items)) return;
    repeatedBytes += JSON.stringify(closeTuple(node).items).length;
    if (repeatedBytes > RUNAWAY_BYTES) throw new RangeError();
  };
}

/** The schema that `value` was converted to, with places; undefined if it is too large. `finish` sees each node. */
export function parseConverted(
  schema: string,
  converted: Pick<Converted, 'marks'> & { nodeOf(id: number): ts.Node },
  value: Value,
  finish?: (node: JsonObject, root: JsonObject) => void,
): JsonObject | undefined {
  const locate: Locate = (mark, key) => {
    const [call, literals] = converted.marks[mark as number] ?? [];
    const literal = literals?.find(([name]) => name === key)?.[1];
    const member = literal && key !== undefined ? memberNode(converted.nodeOf(literal), key) : undefined;
    return call === undefined ? undefined : { value: spanOf(converted.nodeOf(call)), key: keySpan(member) };
  };
  try {
    if (schema.length > RUNAWAY_BYTES) throw new RangeError();
    const root: JsonObject = JSON.parse(schema);
    finishNode(root, (node) => finish?.(node, root), locate, undefined, 0);
    if (!(value instanceof LibrarySchema)) placeKeys(root, value as Record<string, Value>);
    return root;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return undefined;
  }
}

function membersOf(shape: Record<string, Value>, { use, report }: Request): [string, LibrarySchema][] | undefined {
  const members = Object.entries(shape).map(([key, member]) => [key, force(member)] as const);
  for (const [key, member] of members) {
    if (member instanceof Unknown) report(notStatic(member, use));
    else if (!(member instanceof LibrarySchema)) {
      const message = `${quoted(key)} is not a schema, though the other members of this object are.`;
      const hint = "Give every member a schema, or write JSON Schema with no library's schema in it.";
      report({ code: 'type-unsupported', message, hint, span: spanOf(nodeOf(shape, key) ?? use) });
    }
  }
  return members.every(([, member]) => member instanceof LibrarySchema)
    ? (members as [string, LibrarySchema][])
    : undefined;
}

function keySpan(member: ts.Node | undefined): Place['key'] {
  return member && ts.isObjectLiteralElement(member) && member.name ? spanOf(member.name) : undefined;
}

function placeKeys({ properties }: JsonObject, shape: Record<string, Value>): void {
  for (const [key, property] of isObject(properties) ? Object.entries(properties) : []) {
    const { node } = force(shape[key]) as LibrarySchema;
    setMember(properties as JsonObject, key, property, { value: spanOf(node), key: keySpan(nodeOf(shape, key)) });
  }
}

/** Puts a node and its subschemas in their final form, and turns their marks into places. */
function finishNode(
  node: JsonObject,
  finish: (node: JsonObject) => void,
  locate: Locate,
  inherited: Place | undefined,
  depth: number,
): void {
  if (depth > MAX_NESTING) throw new RangeError();
  const place = locate(node[MARK]) ?? inherited;
  delete node[MARK];
  finish(node);
  const keywordPlace = place && { value: place.value };
  for (const [keyword, value] of Object.entries(node)) setMember(node, keyword, value, keywordPlace);
  for (const [[keyword = '', key], child] of subschemasOf(node)) {
    if (!isObject(child)) continue;
    const childPlace = locate(child[MARK], String(key)) ?? keywordPlace;
    finishNode(child, finish, locate, keywordPlace, depth + 1);
    setMember(key === undefined ? node : (node[keyword] as JsonObject), key ?? keyword, child, childPlace);
  }
}
