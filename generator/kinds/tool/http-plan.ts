import { type JsonObject, valueAt } from '../../../runtime/shared/json.js';
import type { HttpProvider } from '../../../runtime/shared/registry.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import { quoted } from '../../diagnostics/wording.js';
import { fieldSpan } from '../../model/entry.js';
import { placeOf } from '../../model/places.js';
import { listAt, mapAt } from '../../schema/accessors.js';
import type { ToolVariant } from './tool.js';

const RESULT_KEYS = ['status', 'headers', 'body', 'unexpectedBody'];

/** Holds a request's plan to the tool's schemas. */
export function lowerHttpPlan(variant: ToolVariant, provider: HttpProvider, argumentSchema: JsonObject): HttpProvider {
  if (!variant.reported.has('inputSchema')) checkArguments(variant, provider, argumentSchema);
  const { outputSchema } = variant.values;
  if (!provider.responseHeaders || !outputSchema) return provider;
  const stray = Object.keys(mapAt(outputSchema, 'properties')).find((key) => !RESULT_KEYS.includes(key));
  if (stray !== undefined) {
    variant.report({
      code: 'definition-invalid',
      message: `With \`responseHeaders\`, the result is \`{ status, headers, body }\`, so it has no ${quoted(stray)}.`,
      hint: "Put the schema of the response's body under `properties.body`.",
      span: fieldSpan(variant, 'outputSchema'),
    });
  }
  const isDeclared = valueAt(outputSchema, ['properties', 'unexpectedBody']) !== undefined;
  return isDeclared && !listAt(outputSchema, 'required').includes('body')
    ? { ...provider, keepsUnexpectedBody: true }
    : provider;
}

function checkArguments({ definition, report }: ToolVariant, provider: HttpProvider, schema: JsonObject): void {
  const { url, parameters = {}, body } = provider;
  const known = Object.keys(mapAt(schema, 'properties'));
  const refuse = (argument: string, problem: string, hint: string): void => {
    const span = placeOf(parameters, argument)?.key ?? definition.providerSpan ?? definition.span;
    report({ code: 'definition-invalid', message: `${quoted(argument)} ${problem}.`, hint, span });
  };
  const needArgument = (argument: string, setting: string): void => {
    if (known.includes(argument)) return;
    refuse(argument, `in \`${setting}\` names no argument`, didYouMean(argument, known) ?? 'Add it to `inputSchema`.');
  };
  for (const [argument, { in: location, name = argument }] of Object.entries(parameters)) {
    needArgument(argument, 'parameters');
    if (location === 'path' && !url.includes(`{${argument}}`)) {
      refuse(argument, 'goes in the path, but the URL has no place for it', `Write \`{${argument}}\` in \`url\`.`);
    }
    const isNameTaken = known.includes(name) && !Object.hasOwn(parameters, name) && !url.includes(`{${name}}`);
    if (isNameTaken && location === defaultLocation(name, provider)) {
      refuse(argument, `is sent as ${quoted(name)}, and so is the argument of that name`, 'Rename one of them.');
    }
  }
  if (!body || body.argument === undefined) return;
  needArgument(body.argument, 'body');
  if (Object.hasOwn(parameters, body.argument) || url.includes(`{${body.argument}}`)) {
    refuse(body.argument, 'is the body, so it cannot go anywhere else', 'Give the body an argument of its own.');
  }
}

function defaultLocation(argument: string, { method, body, headers = {} }: HttpProvider): string {
  if (Object.values(headers).some((value) => value.includes(`{${argument}}`))) return 'headers';
  const takesMembers = body === undefined ? /^P/.test(method) : body && body.argument === undefined;
  return takesMembers ? 'body' : 'query';
}
