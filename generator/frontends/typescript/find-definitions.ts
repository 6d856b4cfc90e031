import { ts } from 'ts-morph';
import type { Finding } from '../../diagnostics/finding.js';
import { quoted } from '../../diagnostics/wording.js';
import { type Definition, isDisabled } from '../../model/definition.js';
import { extendsPluginBase, instanceTypeOf, readToolClass } from './class-form.js';
import { readDefineTool } from './define-tool.js';
import type { Reader } from './fields.js';
import { initialValue, isOurs, resolveName, resolveSymbol } from './symbols.js';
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
  for (const named of module ? checker.getExportsOfModule(module) : []) {
    const symbol = resolveSymbol(checker, named);
    const declared = declaredBy(initialValue(symbol) ?? symbol.valueDeclaration, checker);
    if (!declared) checkIsNoHiddenTool(symbol, file, reader);
    else if (!exported.has(declared.call)) {
      exported.set(declared.call, read(declared, { file: file.fileName, exportName: named.name }, mount, reader));
    }
  }
  forEachDescendant(file, (node) => {
    const declared = declaredBy(node, checker);
    if (declared && !exported.has(declared.call)) reader.report(notExported(declared));
    else if (!declared && ts.isClassLike(node)) checkDecorators(node, reader);
    else if (!declared && ts.isCallExpression(node)) checkImportResolves(node, reader);
  });
  return [...exported.values()].filter((definition) => definition !== undefined);
}

function declaredBy(node: ts.Node | undefined, checker: ts.TypeChecker): Declared | undefined {
  const calls = (candidate: ts.Node, name: string): candidate is ts.CallExpression =>
    ts.isCallExpression(candidate) && isOurs(resolveName(checker, candidate.expression), name);
  if (!node || !ts.isClassLike(node)) return node && calls(node, 'defineTool') ? { call: node } : undefined;
  const call = (ts.getDecorators(node) ?? [])
    .map(({ expression }) => unwrap(expression))
    .find((each) => calls(each, 'Tool'));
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
  return (
    tool && {
      ...tool.draft,
      form: declared.class ? 'class' : 'defineTool',
      span: spanOf(declared.call.expression),
      provider: {
        kind: 'handler',
        ...handler,
        shape: declared.class ? 'class' : 'object',
        checksAccess: tool.checksAccess,
      },
      mount,
    }
  );
}

function notExported({ call, class: declaration }: Declared): Finding {
  const isNested = ts.findAncestor(declaration?.parent ?? call, ts.isFunctionLike) !== undefined;
  return {
    code: 'definition-invalid',
    message: isNested
      ? 'This tool is made inside a function, which a build does not run.'
      : 'This tool is not exported, so the registry cannot import it.',
    hint: isNested
      ? 'Declare it at the top level. For several tools of one kind, use `derivatives`.'
      : `Export it by itself: \`${declaration ? 'export class …' : 'export const name = defineTool(…)'}\`.`,
    span: spanOf(declaration?.name ?? call.expression),
  };
}

/** An export that is a tool at run time, such as a factory's result, though no definition can be read from it. */
function checkIsNoHiddenTool(symbol: ts.Symbol, file: ts.SourceFile, { checker, report }: Reader): void {
  const value = initialValue(symbol);
  if (
    value?.getSourceFile() !== file ||
    !(ts.isCallExpression(value) || ts.isConditionalExpression(value) || ts.isAwaitExpression(value))
  )
    return;
  let definesHere = false;
  forEachDescendant(file, (node) => {
    const isFactory = (): boolean =>
      ts.findAncestor(node, (outer) => outer === value || ts.isFunctionLike(outer)) !== undefined;
    definesHere ||= ts.isCallExpression(node) && declaredBy(node, checker) !== undefined && isFactory();
  });
  // A stray `defineTool` in this file gets its own, more exact, report.
  if (definesHere || !isOurs(checker.getTypeOfSymbol(symbol).symbol, 'ToolDefinition')) return;
  const hint =
    'Call `defineTool` here, and share values by spreading a constant. For several tools of one kind, use `derivatives`.';
  report({
    code: 'value-not-static',
    message: 'This tool is made by a call, which a build does not run.',
    hint,
    span: spanOf(value),
  });
}

function checkDecorators(declaration: ts.ClassLikeDeclaration, { checker, report }: Reader): void {
  for (const { expression } of ts.getDecorators(declaration) ?? []) {
    const callee = ts.isCallExpression(expression) ? expression.expression : expression;
    const symbol = resolveName(checker, callee);
    if (symbol?.name !== 'Tool' && !/(^|\.)Tool$/.test(callee.getText())) continue;
    const span = spanOf(callee);
    if (isOurs(symbol, 'Tool')) {
      report({
        code: 'definition-invalid',
        message: '`@Tool` is not called.',
        hint: "Write `@Tool({ id: '…' })`.",
        span,
      });
    } else if (extendsPluginBase(checker, instanceTypeOf(checker, declaration))) {
      const message = `This class extends \`ToolPluginBase\`, but ${quoted(callee.getText())} is not Toolwright's \`Tool\`.`;
      report({
        code: 'attribute-wrong-import',
        message,
        hint: "Import it with `import { Tool } from 'toolwright'`.",
        span,
      });
    }
  }
}

function checkImportResolves({ expression, parent }: ts.CallExpression, { checker, report }: Reader): void {
  if (!ts.isIdentifier(expression) || !/^(defineTool|Tool)$/.test(expression.text)) return;
  if (resolveName(checker, expression)?.declarations) return;
  const owner = ts.isDecorator(parent) && ts.isClassLike(parent.parent) ? parent.parent : undefined;
  if (expression.text === 'Tool' && (!owner || extendsPluginBase(checker, instanceTypeOf(checker, owner)))) return;
  const message = `\`${expression.text}\` does not resolve, so this is not known to be a tool.`;
  report({
    code: 'definition-invalid',
    message,
    hint: `Add \`import { ${expression.text} } from 'toolwright'\`.`,
    span: spanOf(expression),
  });
}
