// The checker forgets how a type was written: `type Email = string` is just `string`, and a union's order depends on
// what else was compiled. Following the syntax beside the type brings back an alias's doc tags and the author's order.
import { ts } from 'ts-morph';
import { followAlias } from '../symbols.js';

export interface WrittenType {
  readonly node: ts.TypeNode;
  /** What the type parameters in scope stand for. */
  readonly typeArguments: ReadonlyMap<ts.Symbol, WrittenType>;
}

export interface Expansion {
  readonly written: WrittenType | undefined;
  /** The aliases and properties passed on the way, outermost first. */
  readonly documented: readonly ts.Declaration[];
}

const MAX_STEPS = 64;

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
    } else if (ts.isTypeReferenceNode(node)) {
      const named = checker.getSymbolAtLocation(node.typeName);
      const symbol = named && followAlias(checker, named);
      const argument = symbol && written.typeArguments.get(symbol);
      const declaration = symbol?.declarations?.find(
        (found) => ts.isTypeAliasDeclaration(found) || ts.isInterfaceDeclaration(found),
      );
      if (argument) written = argument;
      else if (!declaration) break;
      else {
        written = { node, typeArguments: bind(checker, declaration, node, written) };
        if (!ts.isTypeAliasDeclaration(declaration)) break;
        if (!declaration.typeParameters) documented.push(declaration);
        written = writtenAs(declaration.type, written);
      }
    } else break;
  }
  return { written, documented };
}

function bind(
  checker: ts.TypeChecker,
  declaration: ts.TypeAliasDeclaration | ts.InterfaceDeclaration,
  reference: ts.TypeReferenceNode,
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
  return /^(Readonly)?Array$|^Promise$/.test(node.typeName.getText())
    ? writtenAs(node.typeArguments?.[0], list)
    : undefined;
}
