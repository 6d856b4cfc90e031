import type { JsonObject } from '../../../runtime/shared/json.js';
import { type Span, setMember } from '../../model/places.js';
import ts from './compiler.js';
import type { Reader } from './fields.js';
import { type Draft, deriveSchemas, isUsed } from './signature.js';
import { spanOf } from './syntax.js';

/** Adds the `inputSchema` that the handler of a resource or a prompt implies. All its values are strings, so it needs no type. */
export function deriveArguments(
  draft: Draft,
  kind: 'resource' | 'prompt',
  signature: ts.Signature,
  span: Span,
  { checker, report }: Reader,
): void {
  const [symbol] = signature.parameters;
  const parameter = symbol?.valueDeclaration;
  const isUntyped =
    symbol &&
    parameter &&
    ts.isParameter(parameter) &&
    !parameter.type &&
    !parameter.dotDotDotToken &&
    !hasNames(checker.getTypeOfSymbol(symbol));
  if (!isUntyped) {
    deriveSchemas(draft, { checker, signature, wanted: ['inputSchema'], span, report });
    return;
  }
  const elements = ts.isObjectBindingPattern(parameter.name) ? parameter.name.elements : undefined;
  const named = elements?.filter((element) => nameOf(element) !== undefined) ?? [];
  const isOpen = elements ? named.length < elements.length : isUsed(checker, parameter);
  if (isOpen && kind === 'prompt') {
    const hint = 'Give the parameter a type, or destructure it, as in `({ topic }) => …`.';
    report({
      code: 'type-unsupported',
      message: 'The input has no type, so the arguments cannot be derived.',
      hint,
      span: spanOf(parameter.name),
    });
    draft.reported.add('inputSchema');
    return;
  }
  const properties: JsonObject = {};
  for (const element of named) {
    const place = spanOf(element.propertyName ?? element.name);
    setMember(properties, nameOf(element) as string, { type: 'string' }, { key: place, value: place });
  }
  // A resource's URI says which of its variables are required.
  const required =
    kind === 'prompt' ? named.flatMap((element) => (element.initializer ? [] : (nameOf(element) ?? []))) : [];
  setMember(
    draft.fields,
    'inputSchema',
    { type: 'object', properties, required, additionalProperties: isOpen },
    { value: spanOf(parameter) },
  );
  draft.derivedSchemas.add('inputSchema');
  draft.typedSchemas.add('inputSchema');
}

/** Whether a type argument or a JSDoc comment has named the members. A type that a pattern implies has no symbol. */
function hasNames(type: ts.Type): boolean {
  const isImplied = type.symbol === undefined;
  return type.isUnionOrIntersection() || (type.getProperties().length > 0 && !isImplied);
}

function nameOf({ dotDotDotToken, propertyName, name }: ts.BindingElement): string | undefined {
  const key = propertyName ?? name;
  return !dotDotDotToken && (ts.isIdentifier(key) || ts.isStringLiteral(key)) ? key.text : undefined;
}
