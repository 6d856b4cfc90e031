// A class's `defaultConfiguration()` is evaluated with no instance, since a constructor may do anything.
import { quoted } from '../../../diagnostics/wording.js';
import ts from '../compiler.js';
import { ancestry, isOurs } from '../symbols.js';
import { forEachDescendant, hasModifier } from '../syntax.js';
import { isWritten } from './scopes.js';

interface Refusal {
  readonly at: ts.Node;
  readonly reason: string;
}

/** The member that `this.name` or `super.name` is in `instance`; 'inherited' if it is `ToolPluginBase`'s own.
 * With `takesUnchanged`, a field that its classes never change counts as `readonly`. */
export function fieldOf(
  access: ts.PropertyAccessExpression,
  instance: ts.Type | undefined,
  checker: ts.TypeChecker,
  takesUnchanged = false,
): ts.ClassElement | 'inherited' | Refusal {
  const { text: name } = access.name;
  if (!instance) return { at: access, reason: 'it depends on `this`' };
  const isOverridable = access.expression.kind === ts.SyntaxKind.ThisKeyword && !ts.isPrivateIdentifier(access.name);
  const symbol = isOverridable ? instance.getProperty(name) : checker.getSymbolAtLocation(access.name);
  if (name === 'defaultConfiguration' && isOurs(symbol, name)) return 'inherited';
  const member = symbol?.valueDeclaration;
  if (member && (ts.isMethodDeclaration(member) || ts.isGetAccessor(member)) && member.body) return member;
  const isFixed =
    member && ts.isPropertyDeclaration(member) && (takesUnchanged || hasModifier(member, ts.ModifierFlags.Readonly));
  const change = isFixed && changeTo(name, instance, checker, takesUnchanged);
  if (change) return { at: change, reason: takesUnchanged ? 'its class changes it' : 'a constructor sets it' };
  if (isFixed && member.initializer) return member;
  return { at: access, reason: `${quoted(access.getText())} is not a \`readonly\` field with an initial value` };
}

function changeTo(name: string, instance: ts.Type, checker: ts.TypeChecker, inAnyMember: boolean): ts.Node | undefined {
  let found: ts.Node | undefined;
  const classes = ancestry(checker, instance).flatMap(
    ({ symbol }) => symbol?.declarations?.filter(ts.isClassLike) ?? [],
  );
  for (const member of classes.flatMap(({ members }) =>
    members.filter((each) => inAnyMember || ts.isConstructorDeclaration(each)),
  )) {
    forEachDescendant(member, (node) => {
      if (!ts.isPropertyAccessExpression(node) || node.getText() !== `this.${name}`) return;
      let whole: ts.Node = node;
      while (ts.isPropertyAccessExpression(whole.parent) || ts.isElementAccessExpression(whole.parent))
        whole = whole.parent;
      const calls =
        whole !== node && ts.isCallExpression(whole.parent) && ts.isExpressionStatement(whole.parent.parent);
      if (
        isWritten(whole) ||
        (calls && /\.(push|pop|shift|unshift|splice|sort|reverse|add|set|delete)$/.test(whole.getText()))
      )
        found = whole.parent;
    });
  }
  return found;
}
