import { compareText } from '../../../source/workspace.js';
import ts from '../compiler.js';
import { hasModifier } from '../syntax.js';

/** The properties that JSON carries, in the order of their declarations. */
export function dataProperties(checker: ts.TypeChecker, type: ts.Type, role: 'input' | 'output'): ts.Symbol[] {
  const isCarried = (property: ts.Symbol): boolean =>
    isData(property) && !(role === 'output' && isOnPrototype(property));
  return checker.getPropertiesOfType(type).filter(isCarried).sort(inDeclarationOrder);
}

export function admitsUndefined(type: ts.Type): boolean {
  return (type.isUnion() ? type.types : [type]).some((member) => member.flags & ts.TypeFlags.VoidLike);
}

/** Whether a mapped type has kept the property's name but not its type, as in `{ [K in keyof User]: boolean }`. */
export function isRetyped(checker: ts.TypeChecker, property: ts.Symbol): boolean {
  const [declaration, other] = property.declarations ?? [];
  const isMapped = property.flags & ts.SymbolFlags.Transient && !property.valueDeclaration;
  if (!isMapped || other || !declaration || !ts.isPropertySignature(declaration) || !declaration.type) return false;
  const actual = checker.getTypeOfSymbol(property);
  const declared = checker.getNonNullableType(checker.getTypeFromTypeNode(declaration.type));
  // `DeepPartial` and its like change an object's members, and still mean the same object.
  if (declared.flags & ts.TypeFlags.Object && checker.getNonNullableType(actual).flags & ts.TypeFlags.Object)
    return false;
  const isGeneric = ts.findAncestor(
    declaration,
    (node) => (node as ts.InterfaceDeclaration).typeParameters !== undefined,
  );
  return (
    !isGeneric &&
    !checker.isTypeAssignableTo(declared, actual) &&
    !checker.isTypeAssignableTo(checker.getNonNullableType(actual), declared)
  );
}

/** `JSON.stringify` leaves out the methods and getters of a class. */
function isOnPrototype({ valueDeclaration: declaration }: ts.Symbol): boolean {
  return declaration !== undefined && ts.isFunctionLike(declaration) && ts.isClassLike(declaration.parent);
}

/** Members keyed by a symbol, and `#private` ones, are no part of the JSON. */
function isData(property: ts.Symbol): boolean {
  const declaration = property.valueDeclaration;
  if (/^__[@#]/.test(property.escapedName as string)) return false;
  return !declaration || !hasModifier(declaration, ts.ModifierFlags.NonPublicAccessibilityModifier);
}

/** The checker's own order for a mapped type depends on what else was compiled. */
function inDeclarationOrder(left: ts.Symbol, right: ts.Symbol): number {
  const [first, second] = [left.declarations?.[0], right.declarations?.[0]];
  return (
    compareText(first?.getSourceFile().fileName ?? '', second?.getSourceFile().fileName ?? '') ||
    (first?.pos ?? 0) - (second?.pos ?? 0) ||
    compareText(left.name, right.name)
  );
}
