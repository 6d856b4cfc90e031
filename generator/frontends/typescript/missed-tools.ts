// What looks like a tool but gives no definition. Each is reported, so that no tool is absent in silence.

import type { Finding } from '../../diagnostics/finding.js';
import { quoted } from '../../diagnostics/wording.js';
import { extendsPluginBase, instanceTypeOf } from './class-form.js';
import ts from './compiler.js';
import { declaringFix, exportFix, importFix } from './edits.js';
import type { Reader } from './fields.js';
import { mentionsIn, namesDeclaredBy, topStatementOf } from './made-tools.js';
import { ancestry, initialValue, isOurs, kindDefinedBy, resolveName } from './symbols.js';
import { hasModifier, spanOf } from './syntax.js';

/** Whether a call is in a function that something may use to make tools. Those uses are then checked in turn. */
export function isInFactory(call: ts.CallExpression): boolean {
  const statement = topStatementOf(call);
  let factory: ts.Node | undefined;
  for (let node: ts.Node = call; node !== statement.parent; node = node.parent) {
    // A callback may well run as the file loads.
    factory = ts.isFunctionLike(node) ? node : ts.isCallExpression(node) ? undefined : factory;
  }
  if (!factory || isExported(statement)) return factory !== undefined;
  const names = namesDeclaredBy(statement);
  const uses = (other: ts.Statement): boolean =>
    ts.isExportDeclaration(other) || mentionsIn(other).some(({ text }) => names.includes(text));
  return call.getSourceFile().statements.some((other) => other !== statement && uses(other));
}

function isExported(statement: ts.Statement): boolean {
  return ts.isExportAssignment(statement) || hasModifier(statement as ts.DeclarationStatement, ts.ModifierFlags.Export);
}

export function notExported(
  call: ts.CallExpression,
  declaration: ts.ClassLikeDeclaration | undefined,
  definer = 'defineTool',
): Finding {
  const span = spanOf(declaration?.name ?? call.expression);
  if (declaration && ts.findAncestor(declaration.parent, ts.isFunctionLike)) {
    const hint = 'Declare it at the top level. For several tools of one kind, use `derivatives`.';
    return { code: 'definition-invalid', message: 'This class is declared inside a function.', hint, span };
  }
  const how = isExported(topStatementOf(call)) ? ' as a constant of its own or in a list' : '';
  return {
    code: 'definition-invalid',
    message: `This ${kindDefinedBy(definer) ?? 'tool'} is not exported${how}, so the registry cannot import it.`,
    hint: `Export it directly: \`${declaration ? 'export class …' : `export const name = ${definer}(…)`}\`.`,
    span,
    ...exportFix(declaration ?? call),
  };
}

/** For an export that is no definition. `hasTools` says whether the file exports some that are. */
export function checkExport(symbol: ts.Symbol, file: ts.SourceFile, hasTools: boolean, reader: Reader): void {
  const { report } = reader;
  const value = initialValue(symbol) ?? symbol.valueDeclaration;
  if (value?.getSourceFile() !== file) return;
  if (ts.isClassLike(value)) checkIsNoForgottenClass(value, reader);
  else if (ts.isObjectLiteralExpression(value)) {
    const names = value.properties.map(({ name }) => name?.getText());
    if (hasTools || !['id', 'execute'].every((name) => names.includes(name))) return;
    const span = spanOf(value.properties[names.indexOf('id')] ?? value);
    const message = 'This object has an `id` and an `execute`, but is not passed to `defineTool`.';
    report({ code: 'tool-undeclared', message, hint: 'Wrap it in `defineTool(…)`.', span, ...declaringFix(value) });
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
        ...importFix(callee, checker),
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

export function checkImportResolves({ expression, parent }: ts.CallExpression, { checker, report }: Reader): void {
  if (!ts.isIdentifier(expression)) return;
  const kind = expression.text === 'Tool' ? 'tool' : kindDefinedBy(expression.text);
  if (!kind) return;
  if (resolveName(checker, expression)?.declarations) return;
  const owner = ts.isDecorator(parent) && ts.isClassLike(parent.parent) ? parent.parent : undefined;
  if (expression.text === 'Tool' && (!owner || extendsPluginBase(checker, instanceTypeOf(checker, owner)))) return;
  const message = `\`${expression.text}\` does not resolve, so this is not known to be a ${kind}.`;
  report({
    // Other frameworks have functions of the two newer names, in projects that built before Toolwright had them.
    code: kind === 'tool' ? 'definition-invalid' : 'tool-undeclared',
    message,
    hint: `Add \`import { ${expression.text} } from 'toolwright'\`.`,
    span: spanOf(expression),
    ...importFix(expression, checker),
  });
}
