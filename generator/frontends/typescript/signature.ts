import type { JsonObject } from '../../../runtime/shared/json.js';
import type { Report } from '../../diagnostics/finding.js';
import type { Fix } from '../../model/edits.js';
import { type Span, setMember } from '../../model/places.js';
import ts from './compiler.js';
import { isOurs, isUnresolved } from './symbols.js';
import { forEachDescendant, isForeign, spanOf } from './syntax.js';
import { schemaFromType } from './types/to-schema.js';
import { expand, writtenAs, writtenElement } from './types/written-type.js';

type SchemaField = 'inputSchema' | 'outputSchema';

/** The fields of a definition that is being read. */
export interface Draft {
  readonly fields: JsonObject;
  readonly reported: Set<string>;
  readonly derivedSchemas: Set<string>;
  readonly typedSchemas: Set<string>;
  enabling?: Fix;
}

export function createDraft(): Draft {
  return { fields: {}, reported: new Set(), derivedSchemas: new Set(), typedSchemas: new Set() };
}

interface Derivation {
  readonly checker: ts.TypeChecker;
  readonly signature: ts.Signature;
  readonly wanted: readonly SchemaField[];
  readonly span: Span;
  readonly report: Report;
}

/** Adds the schemas that a definition leaves to its handler's types. */
export function deriveSchemas(draft: Draft, derivation: Derivation): void {
  for (const field of derivation.wanted) {
    const source = field === 'inputSchema' ? inputOf(derivation) : outputOf(derivation);
    if (!source) continue;
    const span = source.node && !isForeign(source.node) ? spanOf(source.node) : derivation.span;
    const role = field === 'inputSchema' ? 'input' : 'output';
    const schema = source.type && schemaFromType(source.type, source.written, { ...derivation, role, span });
    if (schema) setMember(draft.fields, field, schema, { value: span });
    else draft.reported.add(field);
    draft.derivedSchemas.add(field);
    draft.typedSchemas.add(field);
  }
}

interface TypeSource {
  /** Absent once a problem with it has been reported. */
  readonly type?: ts.Type;
  readonly node?: ts.Node;
  readonly written?: ReturnType<typeof writtenAs>;
}

function inputOf({ checker, signature, report }: Derivation): TypeSource | undefined {
  const [symbol] = signature.parameters;
  if (!symbol) return undefined;
  const overload = laterOverload(checker, signature);
  if (overload) {
    const message = 'This function has several overloads, so its input has no single type.';
    const hint = 'Give it one signature, or give the tool an `inputSchema`.';
    report({ code: 'type-unsupported', message, hint, span: spanOf(overload) });
    return {};
  }
  const parameter = symbol.valueDeclaration as ts.ParameterDeclaration | undefined;
  const declared = checker.getTypeOfSymbol(symbol);
  const given =
    parameter?.dotDotDotToken && checker.isTupleType(declared)
      ? checker.getTypeArguments(declared as ts.TypeReference)[0]
      : declared;
  if (!given || given.flags & (ts.TypeFlags.VoidLike | ts.TypeFlags.Never)) return undefined;
  if (parameter && !parameter.type && isUnstated(checker, given)) {
    if (!isUsed(checker, parameter)) return undefined;
    const hint = 'Give the parameter a type, or give the tool an `inputSchema`.';
    report({
      code: 'type-unsupported',
      message: 'The input has no type, so its schema cannot be derived.',
      hint,
      span: spanOf(parameter.name),
    });
    return {};
  }
  const type = given.isUnion() ? checker.getNonNullableType(given) : given;
  return {
    type,
    node: parameter?.type ?? parameter,
    written: parameter?.dotDotDotToken ? undefined : writtenAs(parameter?.type),
  };
}

function laterOverload(checker: ts.TypeChecker, { declaration }: ts.Signature): ts.Node | undefined {
  if (!declaration || !(ts.isFunctionDeclaration(declaration) || ts.isMethodDeclaration(declaration))) return undefined;
  if (declaration.body || !declaration.name || isForeign(declaration)) return undefined;
  const [, second] = checker.getSymbolAtLocation(declaration.name)?.declarations ?? [];
  return second && ts.isFunctionLike(second) && !('body' in second && second.body) ? second.name : undefined;
}

/** An implicit `any`, or the type that `defineTool` falls back on. */
function isUnstated(checker: ts.TypeChecker, type: ts.Type): boolean {
  if (type.flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown)) return !isUnresolved(checker, type);
  return type.getProperties().length === 0 && ((type.getStringIndexType()?.flags ?? 0) & ts.TypeFlags.Unknown) !== 0;
}

export function isUsed(checker: ts.TypeChecker, { name, parent }: ts.ParameterDeclaration): boolean {
  if (!ts.isIdentifier(name)) return name.elements.length > 0;
  const symbol = checker.getSymbolAtLocation(name);
  let isFound = false;
  forEachDescendant(parent, (node) => {
    if (node === name || !ts.isIdentifier(node) || node.text !== name.text) return;
    isFound ||= ts.isShorthandPropertyAssignment(node.parent) || checker.getSymbolAtLocation(node) === symbol;
  });
  return isFound;
}

function outputOf({ checker, signature }: Derivation): TypeSource | undefined {
  const node = signature.declaration?.type;
  if (!node || !ts.isTypeNode(node)) return undefined;
  const returned = signature.getReturnType();
  const awaited = checker.getAwaitedType(returned) ?? returned;
  const type = structuredPart(checker, awaited);
  const isStructured = (member: ts.Type): boolean =>
    (member.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection | ts.TypeFlags.NonPrimitive)) !== 0 &&
    !checker.isArrayLikeType(member) &&
    !isOurs(member.symbol, 'Content') &&
    member.symbol?.name !== 'Date' &&
    !(member.isIntersection() && member.types.some((part) => !(part.flags & ts.TypeFlags.Object)));
  if (!isUnresolved(checker, type) && !(type.isUnion() ? type.types : [type]).every(isStructured)) return undefined;
  const inside = (outer: TypeSource['written']): TypeSource['written'] =>
    writtenElement(expand(checker, outer).written);
  const written = awaited === returned ? writtenAs(node) : inside(writtenAs(node));
  return { type, node, written: type === awaited ? written : awaited.isUnion() ? undefined : inside(written) };
}

/** The type with `T` in place of each `McpResult<T>`. */
function structuredPart(checker: ts.TypeChecker, type: ts.Type): ts.Type {
  const members = type.isUnion() ? type.types : [type];
  const isWhole = (member: ts.Type): boolean => isOurs(member.symbol, 'McpResult');
  if (!members.some(isWhole)) return type;
  const parts = members.flatMap((each) =>
    isWhole(each) ? checker.getTypeArguments(each as ts.TypeReference)[0] : each,
  );
  // The checker has this method, but does not declare it.
  return (checker as unknown as { getUnionType(types: unknown[]): ts.Type }).getUnionType(parts);
}
