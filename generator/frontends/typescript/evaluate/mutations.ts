import ts from '../compiler.cjs';
import { resolveName } from '../symbols.js';
import { forEachDescendant, unwrap } from '../syntax.js';

const MUTATORS = new Set(['push', 'pop', 'shift', 'unshift', 'splice', 'sort', 'reverse', 'fill', 'copyWithin']);

/** Finds where a file changes a constant's content, as in `permissions.push(…)`: its initial value would be a lie. */
export class Mutations {
  readonly #byFile = new Map<ts.SourceFile, Map<ts.Symbol | undefined, ts.Node>>();

  constructor(private readonly checker: ts.TypeChecker) {}

  of(symbol: ts.Symbol, file: ts.SourceFile): ts.Node | undefined {
    if (!this.#byFile.has(file)) this.#byFile.set(file, this.#scan(file));
    return this.#byFile.get(file)?.get(symbol);
  }

  #scan(file: ts.SourceFile): Map<ts.Symbol | undefined, ts.Node> {
    const changes = new Map<ts.Symbol | undefined, ts.Node>();
    forEachDescendant(file, (node) => {
      for (let target = changedBy(node); target; target = ownerOf(target)) {
        const symbol = resolveName(this.checker, target);
        if (symbol) changes.set(symbol, node);
      }
    });
    return changes;
  }
}

/** Where a constructor overwrites a read-only field's initial value. */
export function constructorAssignment({ name, parent }: ts.PropertyDeclaration): ts.Node | undefined {
  let found: ts.Node | undefined;
  for (const member of parent.members.filter(ts.isConstructorDeclaration)) {
    forEachDescendant(member, (node) => {
      const isOnThis = ts.isBinaryExpression(node) && changedBy(node)?.kind === ts.SyntaxKind.ThisKeyword;
      if (isOnThis && node.left.getText() === `this.${name.getText()}`) found = node;
    });
  }
  return found;
}

function changedBy(node: ts.Node): ts.Expression | undefined {
  if (ts.isDeleteExpression(node)) return ownerOf(node.expression);
  if (ts.isBinaryExpression(node)) {
    const { kind } = node.operatorToken;
    return kind >= ts.SyntaxKind.FirstAssignment && kind <= ts.SyntaxKind.LastAssignment
      ? ownerOf(node.left)
      : undefined;
  }
  if (ts.isPrefixUnaryExpression(node) || ts.isPostfixUnaryExpression(node)) {
    const steps = node.operator === ts.SyntaxKind.PlusPlusToken || node.operator === ts.SyntaxKind.MinusMinusToken;
    return steps ? ownerOf(node.operand) : undefined;
  }
  if (!ts.isCallExpression(node) || !ts.isPropertyAccessExpression(node.expression)) return undefined;
  const { expression: receiver, name } = node.expression;
  if (name.text === 'assign' && ts.isIdentifier(receiver) && receiver.text === 'Object') return node.arguments[0];
  return MUTATORS.has(name.text) ? receiver : undefined;
}

function ownerOf(member: ts.Expression): ts.Expression | undefined {
  const node = unwrap(member);
  return ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node) ? node.expression : undefined;
}
