import type { Finding } from '../../diagnostics/finding.js';
import { createDefinition, type Definition, isDisabled } from '../../model/definition.js';
import { readToolClass } from './class-form.js';
import ts from './compiler.js';
import { readDefineEntry } from './define-entry.js';
import { readDefineTool } from './define-tool.js';
import { notStatic } from './evaluate/to-json.js';
import { force, nodeOf, type Origin, originOf, Unknown, type Value } from './evaluate/values.js';
import type { Reader } from './fields.js';
import { callsFactory, expressionOf, type MadeExport, madeExport, mentionsIn, topStatementOf } from './made-tools.js';
import { checkDecorators, checkExport, checkImportResolves, isInFactory, notExported } from './missed-tools.js';
import { definerOf, initialValue, isCallTo, kindDefinedBy, resolveName, resolveSymbol } from './symbols.js';
import { forEachDescendant, spanOf, unwrap } from './syntax.js';

/** A call of `defineTool` or its like, or a class with its `@Tool` call. */
interface Declared {
  readonly definer: string;
  readonly call: ts.CallExpression;
  readonly class?: ts.ClassLikeDeclaration;
}

export interface FileDefinitions {
  /** By an identity that is the same through whichever export a definition is reached. */
  readonly definitions: ReadonlyMap<string, Definition | undefined>;
  /** Problems with a list, which matter only if one of the definitions that it names is not found some other way. */
  readonly doubts: readonly { readonly finding: Finding; readonly identities: readonly string[] }[];
}

interface Export {
  readonly file: string;
  readonly exportName: string;
  readonly index?: number;
}

/** Every tool that the file exports. Whatever looks like a tool but could not be served is reported. */
export function findDefinitions(file: ts.SourceFile, mount: string | undefined, reader: Reader): FileDefinitions {
  const { checker, evaluator } = reader;
  const module = checker.getSymbolAtLocation(file);
  const definitions = new Map<string, Definition | undefined>();
  const identityOf = ({ outer, ordinal }: Pick<Origin, 'outer' | 'ordinal'>): string =>
    [mount, outer.getSourceFile().fileName, outer.pos, outer.end, ordinal].join(':');
  const add = (source: Declared['class'] | Value, origin: Origin, handler: Export): void => {
    const identity = identityOf(origin);
    if (!definitions.has(identity)) definitions.set(identity, read(source, origin, handler, mount, reader));
  };
  const exported = new Set<ts.Node>();
  const others: [named: ts.Symbol, symbol: ts.Symbol][] = [];
  for (const named of module ? checker.getExportsOfModule(module) : []) {
    const symbol = resolveSymbol(checker, named);
    const declared = declaredBy(initialValue(symbol) ?? symbol.valueDeclaration, checker);
    if (!declared) others.push([named, symbol]);
    else {
      const { definer, call } = declared;
      const origin = { definer, call, outer: call, ordinal: 0 };
      const source = declared.class ?? evaluator.evaluate(expressionOf(symbol.valueDeclaration) as ts.Expression);
      add(source, origin, { file: file.fileName, exportName: named.name });
      exported.add(call);
    }
  }

  const doubts: FileDefinitions['doubts'][number][] = [];
  const evaluated = new Set<ts.Node>();
  const made = others.map(([named, symbol]) => [named, symbol, madeExport(named, symbol, checker)] as const);
  const values = made.flatMap(([named, , how]) =>
    how ? [{ named, how, value: evaluator.evaluate(how.expression) }] : [],
  );
  // A tool that is exported by itself is loaded that way, and not through a list.
  for (const { named, how, value } of values.sort(
    (a, b) => Number(Array.isArray(a.value)) - Number(Array.isArray(b.value)),
  )) {
    for (const statement of how.statements) evaluated.add(statement);
    const members = Array.isArray(value)
      ? value.map((member, index) => [force(member), index] as const)
      : [[value] as const];
    for (const [member, index] of members) {
      const origin = originOf(member);
      if (origin && kindDefinedBy(origin.definer))
        add(member, origin, { file: file.fileName, exportName: named.name, index });
      if (origin) continue;
      const finding = notADefinition(
        member,
        (index !== undefined && nodeOf(value as Value[], index)) || how.expression,
      );
      if (!how.onlyLists) reader.report(finding);
      else
        doubts.push({ finding: { ...finding, severity: 'warning' }, identities: listed(how, checker).map(identityOf) });
    }
  }

  for (const [, symbol, how] of made) if (!how) checkExport(symbol, file, definitions.size > 0, reader);
  forEachDescendant(file, (node) => {
    const declared = declaredBy(node, checker);
    if (!declared && ts.isClassLike(node)) checkDecorators(node, reader);
    if (!declared && ts.isCallExpression(node)) checkImportResolves(node, reader);
    const call = declared?.call ?? (ts.isCallExpression(node) && callsFactory(node, checker) ? node : undefined);
    if (!call || exported.has(call)) return;
    const isAccounted = !declared?.class && (evaluated.has(topStatementOf(call)) || isInFactory(call));
    if (!isAccounted) reader.report(notExported(call, declared?.class, declared?.definer));
  });
  return { definitions, doubts };
}

function declaredBy(node: ts.Node | undefined, checker: ts.TypeChecker): Declared | undefined {
  const definer = node && definerOf(node, checker);
  if (!node || !ts.isClassLike(node)) return definer ? { definer, call: node as ts.CallExpression } : undefined;
  const call = (ts.getDecorators(node) ?? [])
    .map(({ expression }) => unwrap(expression))
    .find((each) => isCallTo('Tool', each, checker));
  return call && { definer: 'Tool', call, class: node };
}

/** The definitions that a list names, by themselves or as a whole module. */
function listed({ statements }: MadeExport, checker: ts.TypeChecker): { outer: ts.Node; ordinal: number }[] {
  return [...statements].flatMap(mentionsIn).flatMap((name) => {
    const symbol = resolveName(checker, name);
    const symbols =
      symbol && symbol.flags & ts.SymbolFlags.Module ? checker.getExportsOfModule(symbol) : symbol ? [symbol] : [];
    const calls = symbols.map((each) => declaredBy(initialValue(resolveSymbol(checker, each)), checker)?.call);
    return calls.flatMap((outer) => (outer ? { outer, ordinal: 0 } : []));
  });
}

function notADefinition(value: Value, node: ts.Node): Finding {
  if (value instanceof Unknown && !value.function) return notStatic(value, node);
  return {
    code: 'definition-invalid',
    message: Array.isArray(value)
      ? 'A list of tools cannot hold another list.'
      : 'This is not what `defineTool` returned.',
    hint: Array.isArray(value) ? 'Spread the inner list with `...`.' : 'Pass it to `defineTool`, or leave it out.',
    span: spanOf(node),
  };
}

function read(
  source: Value,
  origin: Origin,
  handler: Export,
  mount: string | undefined,
  reader: Reader,
): Definition | undefined {
  const findings: Finding[] = [];
  const buffered = { ...reader, report: (finding: Finding) => void findings.push(finding) };
  const { call, outer } = origin;
  const isClass = origin.definer === 'Tool';
  const kind = kindDefinedBy(origin.definer) ?? 'tool';
  const found = isClass
    ? readToolClass(source as ts.ClassLikeDeclaration, call as ts.CallExpression, buffered)
    : kind === 'tool'
      ? readDefineTool(source, origin, buffered)
      : readDefineEntry(kind, source, origin, buffered);
  if (!found || !isDisabled(found.draft.fields)) findings.forEach(reader.report);
  if (!found) return undefined;
  const { draft, ...abilities } = found;
  const [form, style] = isClass ? (['class', 'class'] as const) : (['defineTool', 'object'] as const);
  const provider =
    kind === 'resource' && 'file' in draft.fields
      ? undefined
      : ({ kind: 'handler', ...handler, style, ...abilities } as const);
  const span = spanOf(ts.isCallExpression(outer) ? outer.expression : outer);
  return createDefinition({ ...draft, kind, form, span, provider, mount });
}
