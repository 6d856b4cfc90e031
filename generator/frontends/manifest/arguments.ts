import type { JsonObject } from '../../../runtime/shared/json.js';
import type { Report } from '../../diagnostics/finding.js';
import { quoted } from '../../diagnostics/wording.js';
import { mergeMembers, placeOf, setMember } from '../../model/places.js';

/** Turns a prompt's `arguments`, whose shape has been checked, into the `inputSchema` that every form has. */
export function readArguments(written: JsonObject, fields: JsonObject, reported: Set<string>, report: Report): void {
  if (reported.has('arguments')) reported.add('inputSchema');
  if (written.arguments === undefined || reported.has('arguments')) return;
  const place = placeOf(written, 'arguments');
  if ('inputSchema' in written) {
    const message = 'A prompt cannot have both `arguments` and an `inputSchema`.';
    report({ code: 'definition-invalid', message, hint: 'Remove one of them.', span: place?.key });
  }
  const properties: JsonObject = {};
  const required = new Set<string>();
  for (const argument of written.arguments as JsonObject[]) {
    const name = String(argument.name);
    const span = placeOf(argument, 'name')?.value;
    const refuse = (message: string, hint: string, at = span): void =>
      report({ code: 'prompt-argument-invalid', message, hint, span: at });
    if (Object.hasOwn(properties, name))
      refuse(`The argument ${quoted(name)} is listed twice.`, 'Remove or rename one.');
    if ((argument.type ?? 'string') !== 'string') {
      const message = `The argument ${quoted(name)} has the type ${quoted(String(argument.type))}, but it always arrives as a string.`;
      refuse(message, 'Remove `type`. To limit its values, list them in `enum`.', placeOf(argument, 'type')?.value);
    }
    if (argument.required) required.add(name);
    const property = mergeMembers(argument, { type: 'string' });
    delete property.name;
    delete property.required;
    setMember(properties, name, property, span && { key: span, value: span });
  }
  setMember(
    fields,
    'inputSchema',
    { type: 'object', properties, required: [...required], additionalProperties: false },
    place,
  );
}
