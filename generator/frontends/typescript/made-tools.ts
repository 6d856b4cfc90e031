// Which exports must be evaluated to find their tools: the results of factories, and lists.
import ts from './compiler.js';
import { boundBy, declaredBy, isReference, keyOf } from './slice/scopes.js';
import { definerOf, initialValue, isOurs, resolveName } from './symbols.js';
import { forEachDescendant, isConstant, isForeign, unwrap } from './syntax.js';

const DEFINITION_TYPES = ['ToolDefinition', 'ResourceDefinition', 'PromptDefinition'];

export interface MadeExport {
  /** What to evaluate. */
  readonly expression: ts.Expression;
  /** The top-level statements that have a part in it. */
  readonly statements: ReadonlySet<ts.Node>;
  /** Whether it only lists tools that are made elsewhere, which may well be exported by themselves too. */
  readonly onlyLists: boolean;
}

/** Undefined for an export that holds no tools. `symbol` is what `named` stands for in the end. */
export function madeExport(named: ts.Symbol, symbol: ts.Symbol, checker: ts.TypeChecker): MadeExport | undefined {
  const isCompiled = symbol.valueDeclaration?.getSourceFile().isDeclarationFile;
  const expression = expressionOf(isCompiled ? named.declarations?.[0] : symbol.valueDeclaration);
  const value = initialValue(symbol);
  if (
    !expression ||
    (value && (ts.isFunctionLike(value) || ts.isLiteralExpression(value) || ts.isObjectLiteralExpression(value)))
  )
    return undefined;
  const type = checker.getTypeOfSymbol(symbol);
  const isList = partsOf(type).some((part) => checker.isArrayLikeType(part) && !(part.flags & ts.TypeFlags.Any));
  const members = partsOf(type).flatMap((part) => partsOf((isList && part.getNumberIndexType()) || part));
  const isTyped = members.some((member) => DEFINITION_TYPES.some((name) => isOurs(member.symbol, name)));
  const mayBeTool = (member: ts.Type): boolean =>
    (member.flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown)) !== 0 ||
    ['execute', 'uri', 'render'].some((name) => member.getProperty(name));
  if (!isTyped && !members.some(mayBeTool)) return undefined;
  const statements = statementsBehind(expression);
  const makes = [...statements].some(
    (statement) => !isLoneDefinition(statement, checker) && makesTools(statement, checker),
  );
  const namesTool = (name: ts.Identifier): boolean => {
    const value = resolveName(checker, name);
    const made = value && initialValue(value);
    return made !== undefined && definerOf(made, checker) !== undefined;
  };
  return isTyped || makes || (isList && mentionsIn(topStatementOf(expression)).some(namesTool))
    ? { expression, statements, onlyLists: isList && !makes }
    : undefined;
}

/** The expression that gives an export's value once its file has run. */
export function expressionOf(declaration: ts.Declaration | undefined): ts.Expression | undefined {
  if (!declaration || declaration.getSourceFile().isDeclarationFile) return undefined;
  if (ts.isExportAssignment(declaration)) return declaration.expression;
  if (ts.isExportSpecifier(declaration)) return declaration.propertyName ?? declaration.name;
  const variable = ts.isBindingElement(declaration) ? ts.walkUpBindingElementsAndPatterns(declaration) : declaration;
  return isConstant(variable) ? ((declaration as ts.VariableDeclaration).name as ts.Identifier) : undefined;
}

function partsOf(type: ts.Type): readonly ts.Type[] {
  return type.isUnionOrIntersection() ? type.types : [type];
}

function isLoneDefinition(statement: ts.Node, checker: ts.TypeChecker): boolean {
  const [only] = ts.isVariableStatement(statement) ? statement.declarationList.declarations : [];
  return only?.initializer !== undefined && definerOf(unwrap(only.initializer), checker) !== undefined;
}

export function topStatementOf(node: ts.Node): ts.Statement {
  return ts.findAncestor(node, ({ parent }) => ts.isSourceFile(parent)) as ts.Statement;
}

export function mentionsIn(root: ts.Node): ts.Identifier[] {
  const names: ts.Identifier[] = [];
  forEachDescendant(root, (node) => void (ts.isIdentifier(node) && isReference(node) && names.push(node)));
  return names;
}

export function namesDeclaredBy(statement: ts.Statement): string[] {
  return declaredBy(statement)
    .flatMap(boundBy)
    .flatMap((each) => keyOf((each as ts.NamedDeclaration).name) ?? []);
}

/** The export's statement, those that declare what it names, and those that may add to it, as `tools.push(…)` does. */
function statementsBehind(expression: ts.Expression): Set<ts.Node> {
  const { statements } = expression.getSourceFile();
  const reached = new Set([topStatementOf(expression)]);
  const mentions = (statement: ts.Statement, names: readonly string[]): boolean =>
    mentionsIn(statement).some(({ text }) => names.includes(text));
  for (const statement of reached) {
    const used = mentionsIn(statement).map(({ text }) => text);
    const lists =
      ts.isVariableStatement(statement) &&
      !statement.declarationList.declarations.some(
        ({ initializer }) => initializer && ts.isFunctionLike(unwrap(initializer)),
      )
        ? namesDeclaredBy(statement)
        : [];
    for (const other of statements) {
      const declared = namesDeclaredBy(other);
      const adds = (declared.length === 0 || ts.isFunctionDeclaration(other)) && mentions(other, lists);
      const runsAdder =
        declared.length === 0 &&
        ts.isFunctionDeclaration(statement) &&
        !makesOnly(statement) &&
        mentions(other, namesDeclaredBy(statement));
      if (adds || runsAdder || declared.some((name) => used.includes(name))) reached.add(other);
    }
  }
  return reached;
}

/** Whether a function ends by returning something, as a factory does and a function that adds to a list does not. */
function makesOnly({ body }: ts.FunctionDeclaration): boolean {
  const last = body?.statements.at(-1);
  return last !== undefined && ts.isReturnStatement(last);
}

function makesTools(root: ts.Node, checker: ts.TypeChecker, seen = new Set<ts.Node>()): boolean {
  let isFound = false;
  forEachDescendant(root, (node) => {
    isFound ||=
      ts.isCallExpression(node) && (definerOf(node, checker) !== undefined || callsFactory(node, checker, seen));
  });
  return isFound;
}

/** `make('a')` and `ids.map(make)` alike. */
export function callsFactory(call: ts.CallExpression, checker: ts.TypeChecker, seen = new Set<ts.Node>()): boolean {
  const maps = ts.isPropertyAccessExpression(call.expression) && /^(map|flatMap)$/.test(call.expression.name.text);
  return [call.expression, ...(maps ? call.arguments : [])].some((used) => {
    const symbol = resolveName(checker, used);
    const factory = symbol && (initialValue(symbol) ?? symbol.valueDeclaration);
    if (!factory || !ts.isFunctionLike(factory) || isForeign(factory) || seen.has(factory)) return false;
    return makesTools(factory, checker, seen.add(factory));
  });
}
