import ts from '../compiler.js';
import { ancestry, isUnresolved } from '../symbols.js';
import { isForeign } from '../syntax.js';

export interface Obstacle {
  /** Ends the sentence "The property `x` …". */
  readonly problem: string;
  readonly hint?: string;
}

const { TypeFlags } = ts;

const BUILT_IN_FIXES: [RegExp, string][] = [
  [/^Date$/, 'Use a string with `@format date-time`, and parse it in `execute`.'],
  [/^(String|Number|Boolean|Object)$/, 'Write its name in lower case.'],
  [/^URL$/, 'Use a string with `@format uri`.'],
  [/Map$/, 'Use `Record<string, …>`.'],
  [/Set$/, 'Use an array with `@uniqueItems`.'],
  [/Buffer|Array$|^Blob$|^File$/, 'Use a base64 string.'],
];

const UNRESOLVED: Obstacle = {
  problem: 'has a type that does not resolve',
  hint: 'Declare the type, or correct its import. `tsc` shows the cause.',
};

/** Why JSON cannot carry a value of this type, leaving its members aside. */
export function obstacleOf(checker: ts.TypeChecker, type: ts.Type): Obstacle | undefined {
  if (isUnresolved(checker, type)) return UNRESOLVED;
  if (type.flags & TypeFlags.BigIntLike)
    return { problem: 'is a bigint, which JSON cannot carry', hint: 'Use a string, or a number with `@integer`.' };
  if (type.flags & TypeFlags.ESSymbolLike) return { problem: 'is a symbol, which JSON cannot carry' };
  if (type.flags & (TypeFlags.VoidLike | TypeFlags.Never))
    return { problem: `is \`${checker.typeToString(type)}\`, which matches no JSON value` };
  if (type.flags & TypeFlags.Instantiable && !(type.flags & TypeFlags.StringLike)) {
    return { problem: 'depends on a type parameter, so it has no single schema', hint: 'Use a concrete type here.' };
  }
  if (
    !(type.flags & TypeFlags.StructuredType) ||
    type.isUnion() ||
    checker.isArrayType(type) ||
    checker.isTupleType(type)
  )
    return undefined;
  if (
    type.getCallSignatures().length > 0 ||
    type.getConstructSignatures().length > 0 ||
    type.symbol?.name === 'Function'
  ) {
    return { problem: 'is a function, which JSON cannot carry' };
  }
  const declaration = type.symbol?.declarations?.[0];
  const hasMethods = (): boolean => type.getProperties().some((property) => property.flags & ts.SymbolFlags.Method);
  if (declaration && isForeign(declaration) && !type.symbol.name.startsWith('__') && hasMethods()) {
    const { name } = type.symbol;
    return {
      problem: `is a \`${name}\`, which JSON cannot carry`,
      hint: BUILT_IN_FIXES.find(([pattern]) => pattern.test(name))?.[1],
    };
  }
  return hasUnresolvedBase(checker, type)
    ? { ...UNRESOLVED, problem: 'extends a type that does not resolve' }
    : undefined;
}

/** The checker drops such a base without a trace, and its properties with it. */
function hasUnresolvedBase(checker: ts.TypeChecker, type: ts.Type): boolean {
  const sources = [type, ...(type.aliasTypeArguments ?? [])].flatMap((source) => ancestry(checker, source));
  return sources.some(
    (source) =>
      isUnresolved(checker, source) ||
      (source.symbol?.declarations ?? [])
        .flatMap((declaration) => (declaration as ts.InterfaceDeclaration).heritageClauses ?? [])
        .filter((clause) => clause.token === ts.SyntaxKind.ExtendsKeyword)
        .some((clause) => clause.types.some((base) => isUnresolved(checker, checker.getTypeAtLocation(base)))),
  );
}
