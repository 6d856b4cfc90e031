// The checker forgets how a type was written: `type Email = string` is just `string`, and a union's order depends on
// what else was compiled. Following the syntax beside the type brings back an alias's doc tags and the author's order.
import ts from '../compiler.js';
import { followAlias } from '../symbols.js';
import { isForeign } from '../syntax.js';

export interface WrittenType {
  readonly node: ts.TypeNode;
  /** What the type parameters in scope stand for. */
  readonly typeArguments: ReadonlyMap<ts.Symbol, WrittenType>;
}

type Reference = ts.TypeReferenceNode | ts.ExpressionWithTypeArguments;

interface Expansion {
  readonly written: WrittenType | undefined;
  /** The aliases and properties passed on the way, outermost first. */
  readonly documented: readonly ts.Declaration[];
  /** The `z.infer<…>` passed on the way, if any. */
  readonly inferred?: Reference;
}

const MAX_STEPS = 64;
// The standard library's types whose members, or whose whole, are those of their first argument.
const KEEPS_MEMBERS = /^(Partial|Required|Pick|Omit)$/;
const KEEPS_ALL = /^(Readonly|NonNullable)$/;

export function writtenAs(node: ts.TypeNode | undefined, within?: WrittenType): WrittenType | undefined {
  return node && { node, typeArguments: within?.typeArguments ?? new Map() };
}

/** Follows aliases, type parameters and `Type['property']` to the syntax that says what the type is. */
export function expand(checker: ts.TypeChecker, start: WrittenType | undefined): Expansion {
  const documented: ts.Declaration[] = [];
  let written = start;
  for (let steps = 0; written && steps < MAX_STEPS; steps++) {
    const { node } = written;
    if (
      ts.isParenthesizedTypeNode(node) ||
      ts.isNamedTupleMember(node) ||
      ts.isOptionalTypeNode(node) ||
      ts.isRestTypeNode(node)
    ) {
      written = writtenAs(node.type, written);
    } else if (ts.isTypeOperatorNode(node) && node.operator === ts.SyntaxKind.ReadonlyKeyword) {
      written = writtenAs(node.type, written);
    } else if (
      ts.isIndexedAccessTypeNode(node) &&
      ts.isLiteralTypeNode(node.indexType) &&
      ts.isStringLiteral(node.indexType.literal)
    ) {
      const property = checker
        .getTypeFromTypeNode(node.objectType)
        .getProperty(node.indexType.literal.text)?.valueDeclaration;
      if (!property || !ts.isPropertySignature(property)) break;
      documented.push(property);
      written = writtenAs(property.type, written);
    } else if (isReference(node)) {
      const symbol = referencedSymbol(checker, node);
      const argument = symbol && written.typeArguments.get(symbol);
      const declaration = symbol?.declarations?.find(
        (found) => ts.isTypeAliasDeclaration(found) || ts.isInterfaceDeclaration(found),
      );
      if (argument) written = argument;
      else if (!declaration) break;
      else if (isZodInference(declaration)) return { written: undefined, documented, inferred: node };
      else if (isStandard(declaration, KEEPS_ALL)) written = writtenAs(node.typeArguments?.[0], written);
      else if (isStandard(declaration, KEEPS_MEMBERS)) break;
      else {
        written = { node, typeArguments: bind(checker, declaration, node, written) };
        if (!ts.isTypeAliasDeclaration(declaration)) break;
        if (!declaration.typeParameters) documented.push(declaration);
        written = writtenAs(declaration.type, written);
      }
    } else {
      if (ts.isIntersectionTypeNode(node)) documented.push(...documentedParts(checker, node, written));
      break;
    }
  }
  return { written, documented };
}

/** In `Email & { __brand: 'Verified' }`, the tags of `Email` still hold. */
function documentedParts(
  checker: ts.TypeChecker,
  node: ts.IntersectionTypeNode,
  within: WrittenType,
): ts.Declaration[] {
  const isScalar = (part: ts.TypeNode): boolean =>
    (checker.getTypeFromTypeNode(part).flags & (ts.TypeFlags.StringLike | ts.TypeFlags.NumberLike)) !== 0;
  return node.types.filter(isScalar).flatMap((part) => expand(checker, writtenAs(part, within)).documented);
}

function isZodInference(declaration: ts.DeclarationStatement): boolean {
  const isZod = declaration.getSourceFile().fileName.includes('/node_modules/zod/');
  return isZod && /^(input|output|TypeOf)$/.test(declaration.name?.text ?? '');
}

function isStandard(declaration: ts.DeclarationStatement, names: RegExp): boolean {
  return names.test(declaration.name?.text ?? '') && isForeign(declaration);
}

/** An object type, with the type arguments of whatever gives it members: its bases, its parts, `Partial`'s argument. */
export function withMemberScope(checker: ts.TypeChecker, object: WrittenType | undefined): WrittenType | undefined {
  if (!object) return undefined;
  const typeArguments = new Map(object.typeArguments);
  const pending = [object];
  for (let steps = 0, next = pending.pop(); next && steps < MAX_STEPS; steps++, next = pending.pop()) {
    for (const source of memberSources(checker, next.node)) {
      const { written } = expand(checker, writtenAs(source, next));
      for (const [parameter, argument] of written?.typeArguments ?? []) typeArguments.set(parameter, argument);
      if (written) pending.push(written);
    }
  }
  return { node: object.node, typeArguments };
}

function memberSources(checker: ts.TypeChecker, node: ts.TypeNode): readonly ts.TypeNode[] {
  if (ts.isIntersectionTypeNode(node)) return node.types;
  if (!isReference(node)) return [];
  return (referencedSymbol(checker, node)?.declarations ?? []).flatMap((declaration): readonly ts.TypeNode[] => {
    if (ts.isInterfaceDeclaration(declaration)) return declaration.heritageClauses?.[0]?.types ?? [];
    const keepsMembers = ts.isTypeAliasDeclaration(declaration) && isStandard(declaration, KEEPS_MEMBERS);
    return keepsMembers ? (node.typeArguments?.slice(0, 1) ?? []) : [];
  });
}

function isReference(node: ts.TypeNode): node is Reference {
  return ts.isTypeReferenceNode(node) || ts.isExpressionWithTypeArguments(node);
}

function referencedSymbol(checker: ts.TypeChecker, node: Reference): ts.Symbol | undefined {
  const named = checker.getSymbolAtLocation(ts.isTypeReferenceNode(node) ? node.typeName : node.expression);
  return named && followAlias(checker, named);
}

function bind(
  checker: ts.TypeChecker,
  declaration: ts.TypeAliasDeclaration | ts.InterfaceDeclaration,
  reference: Reference,
  outer: WrittenType,
): ReadonlyMap<ts.Symbol, WrittenType> {
  if (!declaration.typeParameters) return outer.typeArguments;
  const bound = new Map(outer.typeArguments);
  for (const [index, parameter] of declaration.typeParameters.entries()) {
    const symbol = checker.getSymbolAtLocation(parameter.name);
    const argument = writtenAs(reference.typeArguments?.[index] ?? parameter.default, outer);
    if (symbol && argument) bound.set(symbol, argument);
  }
  return bound;
}

/** The members of a union as they were written, in order. A member may stand for several, as `boolean` does. */
export function writtenMembers(
  checker: ts.TypeChecker,
  union: WrittenType | undefined,
  depth = 0,
): [ts.Type, WrittenType | undefined][] {
  const { written } = expand(checker, union);
  if (!written || depth > 8) return [];
  const { node } = written;
  if (ts.isUnionTypeNode(node)) {
    return node.types.flatMap((member) => writtenMembers(checker, writtenAs(member, written), depth + 1));
  }
  // `(typeof UNITS)[number]`
  const list = ts.isIndexedAccessTypeNode(node) ? expand(checker, writtenAs(node.objectType)).written?.node : undefined;
  if (list && ts.isTypeQueryNode(list)) {
    const type = checker.getTypeFromTypeNode(list);
    if (checker.isTupleType(type)) {
      return checker.getTypeArguments(type as ts.TypeReference).map((element) => [element, undefined]);
    }
  }
  return [[checker.getTypeFromTypeNode(node), union]];
}

export function writtenElement(list: WrittenType | undefined, index?: number): WrittenType | undefined {
  const node = list?.node;
  if (node && ts.isArrayTypeNode(node)) return writtenAs(node.elementType, list);
  if (node && ts.isTupleTypeNode(node) && index !== undefined) return writtenAs(node.elements[index], list);
  if (!node || !ts.isTypeReferenceNode(node) || index !== undefined) return undefined;
  return /^(Readonly)?Array$|^Promise$|^McpResult$/.test(node.typeName.getText())
    ? writtenAs(node.typeArguments?.[0], list)
    : undefined;
}

/** A member with no declaration comes from a mapped type, such as `Record`, which says its type. */
export function writtenProperty(
  declaration: ts.Node | undefined,
  owner: WrittenType | undefined,
): WrittenType | undefined {
  if (!declaration) return owner && ts.isMappedTypeNode(owner.node) ? writtenAs(owner.node.type, owner) : undefined;
  return ts.isFunctionLike(declaration) ? undefined : writtenAs((declaration as ts.PropertySignature).type, owner);
}
