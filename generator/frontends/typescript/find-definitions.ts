import type { Finding } from '../../diagnostics/finding.js';
import { createDefinition, type Definition, isDisabled } from '../../model/definition.js';
import { readToolClass } from './class-form.js';
import ts from './compiler.cjs';
import { readDefineTool } from './define-tool.js';
import type { Reader } from './fields.js';
import { checkCall, checkDecorators, checkExport, isCallTo, notExported } from './missed-tools.js';
import { initialValue, resolveSymbol } from './symbols.js';
import { forEachDescendant, spanOf, unwrap } from './syntax.js';

/** A `defineTool` call, or a class with its `@Tool` call. */
interface Declared {
  readonly call: ts.CallExpression;
  readonly class?: ts.ClassLikeDeclaration;
}

/** Every tool that the file exports. Whatever looks like a tool but could not be served is reported. */
export function findDefinitions(file: ts.SourceFile, mount: string | undefined, reader: Reader): Definition[] {
  const { checker } = reader;
  const module = checker.getSymbolAtLocation(file);
  const exported = new Map<ts.Node, Definition | undefined>();
  const others: ts.Symbol[] = [];
  for (const named of module ? checker.getExportsOfModule(module) : []) {
    const symbol = resolveSymbol(checker, named);
    const declared = declaredBy(initialValue(symbol) ?? symbol.valueDeclaration, checker);
    if (!declared) others.push(symbol);
    else if (!exported.has(declared.call)) {
      exported.set(declared.call, read(declared, { file: file.fileName, exportName: named.name }, mount, reader));
    }
  }
  for (const symbol of others) checkExport(symbol, file, exported.size > 0, reader);
  forEachDescendant(file, (node) => {
    const declared = declaredBy(node, checker);
    if (declared && !exported.has(declared.call)) reader.report(notExported(declared.call, declared.class));
    else if (!declared && ts.isClassLike(node)) checkDecorators(node, reader);
    else if (!declared && ts.isCallExpression(node)) checkCall(node, reader);
  });
  return [...exported.values()].filter((definition) => definition !== undefined);
}

function declaredBy(node: ts.Node | undefined, checker: ts.TypeChecker): Declared | undefined {
  if (!node || !ts.isClassLike(node)) return node && isCallTo('defineTool', node, checker) ? { call: node } : undefined;
  const call = (ts.getDecorators(node) ?? [])
    .map(({ expression }) => unwrap(expression))
    .find((each) => isCallTo('Tool', each, checker));
  return call && { call, class: node };
}

function read(
  declared: Declared,
  handler: { file: string; exportName: string },
  mount: string | undefined,
  reader: Reader,
): Definition | undefined {
  const findings: Finding[] = [];
  const buffered = { ...reader, report: (finding: Finding) => void findings.push(finding) };
  const tool = declared.class
    ? readToolClass(declared.class, declared.call, buffered)
    : readDefineTool(declared.call, buffered);
  if (!tool || !isDisabled(tool.draft.fields)) findings.forEach(reader.report);
  if (!tool) return undefined;
  const [form, style] = declared.class ? (['class', 'class'] as const) : (['defineTool', 'object'] as const);
  const provider = { kind: 'handler', ...handler, style, checksAccess: tool.checksAccess } as const;
  return createDefinition({
    ...tool.draft,
    kind: 'tool',
    form,
    span: spanOf(declared.call.expression),
    provider,
    mount,
  });
}
