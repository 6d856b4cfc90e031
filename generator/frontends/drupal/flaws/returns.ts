// What a method returns, against the type that it declares.
import type { Method, Statement } from '../php/ast.js';
import type { PhpClass } from '../php/declarations.js';
import { accepts, declaredType, formatType } from '../php/types.js';
import { PhpArray, typeName } from '../php/values.js';
import { walk } from '../php/walk.js';
import type { Site } from '../site.js';
import { type Flaw, suspect } from './flaw.js';

const ENDINGS = new Set(['return', 'throw', 'exit']);
const NESTED = new Set(['closure', 'arrowfunc', 'function', 'class']);
const LITERALS = new Set(['nullkeyword', 'boolean', 'number', 'string', 'array']);

/** PHP refuses a value too many or too few when it compiles the class, and a wrong type only when it is returned. */
export function wrongReturns(method: Method, owner: PhpClass, { evaluator, library }: Site): Flaw[] {
  const { names } = owner;
  const type = declaredType(method, owner);
  const nodes = walk(method, ({ kind }) => !NESTED.has(kind)).map(({ node }) => node);
  if (!type || nodes.some(({ kind }) => kind.startsWith('yield'))) return [];
  const returns = nodes.filter((node) => node.kind === 'return');
  const declared = `\`${method.name.name}()\` is declared to return \`${formatType(type)}\``;
  const hint = 'Correct the return type or the statement.';
  const refused = returns.find(({ expr }) => Boolean(expr) === type.includes('void'));
  if (refused) {
    const message = `${declared}, but this returns ${refused.expr ? 'a value' : 'nothing'}.`;
    return [{ code: 'php-declaration-invalid', message, hint, span: names.span(refused), reach: 'site' }];
  }
  return returns.flatMap(({ expr }) => {
    if (!expr || !LITERALS.has(expr.kind)) return [];
    const entry =
      expr.kind === 'array' ? { value: new PhpArray() } : evaluator.evaluate(expr, { kind: 'method', names });
    if (accepts(type, entry, names.isStrict, library.extends) !== false) return [];
    return suspect(names.span(expr), `${declared}, but this is ${typeName(entry.value)}.`, hint);
  });
}

/** A method that owes a result, and may reach its end. */
export function missingReturn(method: Method, owner: PhpClass): Flaw[] {
  const type =
    declaredType(method, owner) ?? (method.name.name === 'create' && method.isStatic ? ['static'] : ['void']);
  if (!method.body || type.includes('void') || type.includes('never') || mayLeave(method.body)) return [];
  if (walk(method).some(({ node }) => node.kind.startsWith('yield'))) return [];
  const message = `\`${method.name.name}()\` can end without returning a \`${formatType(type)}\`.`;
  return [suspect(owner.names.span(method.name), message, 'Add a `return`.')];
}

/** False only if the statement plainly lets execution go on. */
function mayLeave(statement: Statement | null | undefined): boolean {
  if (!statement) return false;
  switch (statement.kind) {
    case 'block':
      return statement.children.some(mayLeave);
    case 'try':
      return (
        mayLeave(statement.always) ||
        (mayLeave(statement.body) && statement.catches.every(({ body }) => mayLeave(body)))
      );
    case 'if':
      return mayLeave(statement.body) && mayLeave(statement.alternate);
    default:
      return walk(statement).some(({ node }) => ENDINGS.has(node.kind));
  }
}
