// A declared return type is checked as it becomes a schema. This is for the values of a handler that declares none.

import type { Span } from '../../model/places.js';
import ts from './compiler.js';
import type { Reader } from './fields.js';
import { isForeign, spanOf, unwrap } from './syntax.js';

/** The built-in types whose content `JSON.stringify` does not see, and how to get at it. */
const OPAQUE: [name: RegExp, hint: string][] = [
  [/^Response$/, 'Read it first, with `await response.json()` or `await response.text()`.'],
  [/^(Blob|File|ArrayBuffer|ReadableStream)$/, 'Read it, and return text, or Base64 in a block of `content()`.'],
  [/^(Headers|URLSearchParams|FormData)$/, 'Turn it into an object with `Object.fromEntries()`.'],
  [/^(Async)?Generator$|^(Map|Set|Array)Iterator$/, 'Collect its items in an array.'],
  [/^Error$/, 'Throw a `ToolError`, or give its `message`.'],
  [/^Promise$/, 'Add `await`.'],
  [/^RegExp$/, 'Give its `source`.'],
];

/** With an output schema, a part that it does not declare is pruned, and `tsc` checks the others. */
export function checkSendable(
  returned: readonly ts.Expression[],
  hasSchema: boolean,
  fallback: Span,
  reader: Reader,
): void {
  const { checker, report } = reader;
  const visit = (value: ts.Expression, isWhole: boolean): void => {
    const node = unwrap(value);
    if (ts.isObjectLiteralExpression(node) || ts.isArrayLiteralExpression(node)) {
      if (!hasSchema) for (const part of partsOf(node)) visit(part, false);
      return;
    }
    // Asking for a type can mean checking the whole definition, so the syntax answers where it can.
    if (!(ts.isCallOrNewExpression(node) || ts.isAwaitExpression(node) || ts.isIdentifier(node))) return;
    const given = checker.getTypeAtLocation(value);
    const type = checker.getNonNullableType((isWhole && checker.getAwaitedType(given)) || given);
    const item = checker.isArrayType(type) ? type.getNumberIndexType() : type;
    const { name = '', declarations = [] } = item?.symbol ?? {};
    const hint = declarations.some(isForeign) ? OPAQUE.find(([pattern]) => pattern.test(name))?.[1] : undefined;
    if (hint === undefined) return;
    report({
      // Where the rest of the result arrives, a build that passed before must pass still.
      code: isWhole && item === type && returned.length === 1 ? 'type-unsupported' : 'result-unsendable',
      message: `The handler's result holds a value of the type \`${name}\`, which JSON cannot carry.`,
      hint,
      span: isForeign(node) ? fallback : spanOf(node),
    });
  };
  for (const value of returned) visit(value, true);
}

function partsOf(node: ts.ObjectLiteralExpression | ts.ArrayLiteralExpression): readonly ts.Expression[] {
  if (ts.isArrayLiteralExpression(node)) return node.elements;
  return node.properties.flatMap((property) => {
    if (ts.isPropertyAssignment(property)) return [property.initializer];
    return ts.isShorthandPropertyAssignment(property) ? [property.name] : [];
  });
}
