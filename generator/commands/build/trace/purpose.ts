import ts from '../../../frontends/typescript/compiler.js';
import { type Scopes, unwrap } from './scopes.js';

/** What a module does with a place. `name` means that the file is never opened: its name is compared or printed. */
export type Purpose = 'name' | 'write' | 'run' | 'read' | 'unclear';

const WRITERS =
  /^((write|append|output)(File|Json)|createWriteStream|mkdir|mkdtemp|ensure(Dir|File)|rename|rm|rmdir|unlink|truncate|destination)(Sync)?$/;
const RUNNERS = /^(Worker|fork|(spawn|execFile)(Sync)?|execa\w*|Piscina|Tinypool|pool|register|transport)$/;
const SCRIPT_OPTIONS = /^(filename|target|worker\w*|script)$/;
const NAME_READERS =
  /^(basename|extname|\w*(Error|ErrorStack|StackTrace)|endsWith|startsWith|includes|(is|es)\w*(Main|Entry|Cli|Direct)([A-Z]\w*|ly|point)?)$/;
const LOGGER = /\b(console|log|logger)\.\w+$/;
const CHOICES = [ts.SyntaxKind.QuestionQuestionToken, ts.SyntaxKind.BarBarToken, ts.SyntaxKind.PlusToken];

export function purposeOf(node: ts.Node, scopes: Scopes): Purpose {
  const found = purposesOf(node, scopes, new Set());
  return (['write', 'run', 'unclear', 'read'] as const).find((purpose) => found.includes(purpose)) ?? 'name';
}

/** Follows a value outward, and through variables, to the calls that take it.  */
function purposesOf(node: ts.Node, scopes: Scopes, seen: Set<ts.Node>): Purpose[] {
  const { parent } = node;
  if (seen.has(node)) return [];
  seen.add(node);
  const follow = (next: ts.Node): Purpose[] => purposesOf(next, scopes, seen);
  if (ts.isCallExpression(parent) || ts.isNewExpression(parent)) {
    const imported = scopes.importedAs(parent.expression) ?? '';
    const callee = /^(fs|child_process|worker_threads)\b/.test(imported)
      ? imported
      : unwrap(parent.expression).getText();
    const name = /\w*$/.exec(callee)?.[0] ?? '';
    if (NAME_READERS.test(name) || LOGGER.test(callee)) return ['name'];
    if (WRITERS.test(name) && parent.arguments?.[0] === node) return ['write'];
    if (RUNNERS.test(name)) return ['run'];
    return /^(path|url)\./.test(imported) || /^(de|en)codeURI/.test(callee)
      ? follow(parent)
      : [/^fs\b/.test(imported) ? 'read' : 'unclear'];
  }
  if (ts.isVariableDeclaration(parent) && ts.isIdentifier(parent.name))
    return [...(isExported(parent, scopes) ? (['unclear'] as const) : []), ...scopes.usesOf(parent).flatMap(follow)];
  if (ts.isPropertyAccessExpression(parent)) return follow(parent);
  if (ts.isBinaryExpression(parent)) {
    const operator = parent.operatorToken;
    if (/^[=!]==?$/.test(operator.getText())) return ['name'];
    if (operator.kind === ts.SyntaxKind.AmpersandAmpersandToken) return parent.left === node ? [] : follow(parent);
    return CHOICES.includes(operator.kind) ? follow(parent) : ['unclear'];
  }
  if (ts.isConditionalExpression(parent)) return parent.condition === node ? [] : follow(parent);
  if (ts.isTypeOfExpression(parent) || ts.isPrefixUnaryExpression(parent) || ts.isIfStatement(parent)) return [];
  if (ts.isObjectLiteralElement(parent) && SCRIPT_OPTIONS.test(parent.name?.getText() ?? ''))
    return ['run', ...follow(parent.parent)];
  if (ts.isTemplateSpan(parent) || ts.isObjectLiteralElement(parent)) return follow(parent.parent);
  return ts.isArrayLiteralExpression(parent) || unwrap(parent) !== parent ? follow(parent) : ['unclear'];
}

export function isExported(declaration: ts.VariableDeclaration, scopes: Scopes): boolean {
  const isMarked = (ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.Export) !== 0;
  return isMarked || scopes.usesOf(declaration).some(({ parent }) => ts.isExportSpecifier(parent));
}
