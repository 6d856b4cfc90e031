// The JSON Schema that a server advertises for a tool.
import { isObject, type Json, type JsonObject } from '../../../../runtime/shared/json.js';
import type { Finding } from '../../../diagnostics/finding.js';
import { quoted } from '../../../diagnostics/wording.js';
import { placeOf, setMember } from '../../../model/places.js';
import { patternProblem } from '../../../schema/keywords.js';
import { walkSchema } from '../../../schema/walk.js';
import type ts from '../compiler.js';
import { notStatic, toJson } from '../evaluate/to-json.js';
import { force, LibrarySchema, nodeOf, Unknown, type Value } from '../evaluate/values.js';
import { isMembers, type Reader } from '../fields.js';
import { type Advertiser, NOT_AN_OBJECT, V2_REFUSES_ZOD_3 } from '../sandbox/protocol.js';
import { parseConverted } from '../schemas/library-schema.js';
import { spanOf } from '../syntax.js';
import type { Given } from './registration.js';

type Role = 'input' | 'output';

/** The warning for what a build cannot know, at the place that needs it. `outcome` says what becomes of it. */
export function valueUnknown(unknown: Unknown, use: ts.Node, outcome: string): Finding {
  return asWarning(notStatic(unknown, use), outcome);
}

function asWarning({ message, span, related: [use] = [] }: Finding, outcome: string): Finding {
  const related = use && span ? [{ message: 'the cause', span }] : [];
  return { code: 'value-unknown', message: `${message} ${outcome}`, span: use?.span ?? span, related };
}

/** Undefined once the reason why it is not JSON has been reported. */
export function knownJson({ value, node }: Given, outcome: string, { report }: Reader): Json | undefined {
  return toJson(value, node, (finding) => report(asWarning(finding, outcome)));
}

/** An input schema that cannot be known takes any arguments, so that the gateway refuses no call that may be right. */
export function inputSchemaOf(given: Given | undefined, advertiser: Advertiser, reader: Reader): JsonObject {
  const open = { type: 'object', properties: {} };
  if (given?.partial) {
    const { shape, gaps } = given.partial;
    for (const gap of gaps) reader.report(valueUnknown(gap, given.node, 'That part of the input schema is left open.'));
    const schema: JsonObject = schemaOf({ ...given, value: shape }, 'input', advertiser, reader) ?? open;
    delete schema.additionalProperties;
    return schema;
  }
  if (given?.value !== undefined && given.value !== null) return schemaOf(given, 'input', advertiser, reader) ?? open;
  return advertiser.dialect === 'fastmcp' ? { ...open, additionalProperties: false } : open;
}

export function schemaOf(given: Given, role: Role, advertiser: Advertiser, reader: Reader): JsonObject | undefined {
  const { value, node, isJson } = given;
  const outcome =
    role === 'input' ? 'The catalog says that the tool accepts any arguments.' : 'The output schema is left out.';
  const giveUp = (unknown: Unknown): undefined => void reader.report(valueUnknown(unknown, node, outcome));
  let schema: Json | undefined;
  if (value instanceof Unknown) giveUp(value);
  else if (value instanceof LibrarySchema) schema = converted(value, given, role, advertiser, reader, giveUp);
  else if (!isMembers(value)) giveUp(new Unknown(node, 'it is not a schema'));
  else if (isJson || advertiser.dialect === 'json') schema = knownJson(given, outcome, reader);
  else schema = fromShape(value, given, role, advertiser, reader, giveUp);
  return isObject(schema) ? withoutBrokenPatterns(schema, node, reader) : undefined;
}

function fromShape(
  shape: Record<string, Value>,
  given: Given,
  role: Role,
  advertiser: Advertiser,
  reader: Reader,
  giveUp: (unknown: Unknown) => undefined,
): JsonObject | undefined {
  const members = Object.entries(shape).map(([key, member]): [string, Value] => [key, force(member)]);
  const known = members.filter((member): member is [string, LibrarySchema] => member[1] instanceof LibrarySchema);
  const unknown = members.filter((member): member is [string, Unknown] => member[1] instanceof Unknown);
  if (known.length + unknown.length < members.length)
    return giveUp(new Unknown(given.node, 'it is neither a schema nor an object of schemas'));
  const empty = {
    type: 'object',
    properties: {},
    ...(advertiser.dialect === 'v1-early' && { additionalProperties: false }),
  };
  const schema = known.length > 0 ? converted(known, given, role, advertiser, reader, giveUp) : empty;
  for (const [key, member] of schema ? unknown : []) {
    reader.report(
      valueUnknown(member, nodeOf(shape, key) ?? given.node, `${quoted(key)} is treated as optional, and of any type.`),
    );
    setMember(schema?.properties as JsonObject, key, {}, placeOf(shape, key));
  }
  return schema;
}

function converted(
  source: LibrarySchema | [string, LibrarySchema][],
  { value, node }: Given,
  role: Role,
  advertiser: Advertiser,
  { evaluator, report }: Reader,
  giveUp: (unknown: Unknown) => undefined,
): JsonObject | undefined {
  const result = evaluator.convert(source, role, node, advertiser);
  if (result instanceof Unknown) return giveUp(result);
  const { schema, problem = '' } = result;
  if (schema !== undefined)
    return parseConverted(schema, result, value, liftTuple) ?? giveUp(new Unknown(node, 'it is too large'));
  const span = spanOf(node);
  if (problem === NOT_AN_OBJECT) {
    const message = `This is not a plain Zod object, so the SDK advertises ${role === 'input' ? 'no arguments' : 'no output schema'} for the tool.`;
    const hint = 'Give a `z.object(…)` or its shape, and check the rest in the handler.';
    report({ code: 'schema-root-type', message, hint, span });
  } else if (problem === V2_REFUSES_ZOD_3 || problem.includes('cannot be represented in JSON Schema')) {
    const message = `The server cannot list its tools with this schema: ${problem}.`;
    const hint = problem === V2_REFUSES_ZOD_3 ? 'Import `z` from `zod/v4`, or upgrade Zod.' : undefined;
    report({ code: 'type-unsupported', message, hint, span });
  } else giveUp(new Unknown(node, `converting it throws ${quoted(problem)}`));
  return undefined;
}

/** A tuple of draft 7 has `items`, so it keeps one in 2020-12's words, and is not taken for an array that lacks it. */
function liftTuple(node: JsonObject): void {
  const { items, additionalItems = {} } = node;
  if (!Array.isArray(items)) return;
  delete node.additionalItems;
  if (items.length > 0) node.prefixItems = items;
  if (additionalItems === false) node.maxItems ??= items.length;
  node.items = isObject(additionalItems) ? additionalItems : {};
}

/** The server's own regular expression works, though no validator of JSON Schema takes it. */
function withoutBrokenPatterns(schema: JsonObject, use: ts.Node, { report }: Reader): JsonObject {
  for (const [node] of walkSchema(schema)) {
    const problem = typeof node.pattern === 'string' && patternProblem(node.pattern);
    if (!problem) continue;
    const span = placeOf(node, 'pattern')?.value ?? spanOf(use);
    report({ code: 'pattern-unportable', ...problem, span });
    delete node.pattern;
  }
  return schema;
}
