// What looks like a tool but gives no definition. Each is reported, so that no tool is absent in silence.

import type { Finding } from '../../diagnostics/finding.js';
import { quoted } from '../../diagnostics/wording.js';
import { extendsPluginBase, instanceTypeOf } from './class-form.js';
import ts from './compiler.cjs';
import type { Reader } from './fields.js';
import { ancestry, initialValue, isOurs, resolveName } from './symbols.js';
import { forEachDescendant, hasModifier, isForeign, spanOf } from './syntax.js';

export function isCallTo(name: string, node: ts.Node, checker: ts.TypeChecker): node is ts.CallExpression {
  return ts.isCallExpression(node) && isOurs(resolveName(checker, node.expression), name);
}

export function notExported(call: ts.CallExpression, declaration: ts.ClassLikeDeclaration | undefined): Finding {
  const span = spanOf(declaration?.name ?? call.expression);
  if (ts.findAncestor(declaration?.parent ?? call, ts.isFunctionLike)) {
    const hint = 'Declare it at the top level. For several tools of one kind, use `derivatives`.';
    const message = 'This tool is made inside a function, which a build does not run.';
    return { code: 'definition-invalid', message, hint, span };
  }
  const statement = ts.findAncestor(call, ({ parent }) => ts.isSourceFile(parent)) as ts.DeclarationStatement;
  const isInExport = ts.isExportAssignment(statement) || hasModifier(statement, ts.ModifierFlags.Export);
  return {
    code: 'definition-invalid',
    message: `This tool is not exported${isInExport ? ' as a constant of its own' : ''}, so the registry cannot import it.`,
    hint: `Export it by itself: \`${declaration ? 'export class …' : 'export const name = defineTool(…)'}\`.`,
    span,
  };
}

/** For an export that is no definition. `hasTools` says whether the file exports some that are. */
export function checkExport(symbol: ts.Symbol, file: ts.SourceFile, hasTools: boolean, reader: Reader): void {
  const { checker, report } = reader;
  const value = initialValue(symbol) ?? symbol.valueDeclaration;
  if (value?.getSourceFile() !== file) return;
  if (ts.isClassLike(value)) checkIsNoForgottenClass(value, reader);
  else if (ts.isObjectLiteralExpression(value)) {
    const names = value.properties.map(({ name }) => name?.getText());
    if (hasTools || !['id', 'execute'].every((name) => names.includes(name))) return;
    const span = spanOf(value.properties[names.indexOf('id')] ?? value);
    const message = 'This object has an `id` and an `execute`, but is not passed to `defineTool`.';
    report({ code: 'tool-undeclared', message, hint: 'Wrap it in `defineTool(…)`.', span });
  } else if (ts.isCallExpression(value) || ts.isConditionalExpression(value) || ts.isAwaitExpression(value)) {
    // A stray `defineTool` in this file gets its own, more exact, report.
    const isStray = (call: ts.Node): boolean =>
      ts.findAncestor(call, (outer) => outer === value || ts.isFunctionLike(outer)) !== undefined;
    if (isOurs(checker.getTypeOfSymbol(symbol).symbol, 'ToolDefinition') && !definitionsIn(file, checker).some(isStray))
      report(madeByCall(value));
  }
}

export function checkCall(call: ts.CallExpression, reader: Reader): void {
  checkImportResolves(call, reader);
  // `make('a')` and `ids.map(make)` alike, wherever their results go.
  const maps = ts.isPropertyAccessExpression(call.expression) && /^(map|flatMap)$/.test(call.expression.name.text);
  for (const used of [call.expression, ...(maps ? call.arguments : [])]) {
    const symbol = resolveName(reader.checker, used);
    const factory = symbol && (initialValue(symbol) ?? symbol.valueDeclaration);
    if (!factory || !ts.isFunctionLike(factory) || factory.getSourceFile() === call.getSourceFile()) continue;
    if (!isForeign(factory) && definitionsIn(factory, reader.checker).length > 0) reader.report(madeByCall(call));
  }
}

export function checkDecorators(declaration: ts.ClassLikeDeclaration, { checker, report }: Reader): void {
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

function checkIsNoForgottenClass(declaration: ts.ClassLikeDeclaration, { checker, report }: Reader): void {
  const executes = declaration.members.some(({ name }) => name?.getText() === 'execute');
  if (!executes || ts.getDecorators(declaration) || hasModifier(declaration, ts.ModifierFlags.Abstract)) return;
  const instance = instanceTypeOf(checker, declaration);
  const isSubclass = (statement: ts.Statement): boolean =>
    ts.isClassDeclaration(statement) && ancestry(checker, instanceTypeOf(checker, statement)).indexOf(instance) > 0;
  if (!extendsPluginBase(checker, instance) || declaration.getSourceFile().statements.some(isSubclass)) return;
  report({
    code: 'tool-undeclared',
    message: 'This class extends `ToolPluginBase`, but has no `@Tool`.',
    hint: "Add `@Tool({ id: '…' })`, or make it `abstract` if it is only a base.",
    span: spanOf(declaration.name ?? declaration),
  });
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

function definitionsIn(root: ts.Node, checker: ts.TypeChecker): ts.Node[] {
  const calls: ts.Node[] = [];
  forEachDescendant(root, (node) => void (isCallTo('defineTool', node, checker) && calls.push(node)));
  return calls;
}

function madeByCall(node: ts.Node): Finding {
  return {
    code: 'value-not-static',
    message: 'This tool is made by a call, which a build does not run.',
    hint: 'Call `defineTool` here, and share values by spreading a constant. For several tools of one kind, use `derivatives`.',
    span: spanOf(node),
  };
}
