import { DEVICE_ID } from '../../../runtime/shared/contract.js';
import { getOwn, isObject, type JsonObject } from '../../../runtime/shared/json.js';
import type { HttpProvider } from '../../../runtime/shared/registry.js';
import { VARIABLE } from '../../../runtime/shared/variables.js';
import { authorizationHeaderIn, REPLACED_HEADER } from '../../config/auth.js';
import { changeValue, unsafe } from '../../diagnostics/fixes.js';
import { didYouMean, onlyNearest } from '../../diagnostics/suggest.js';
import { quoted } from '../../diagnostics/wording.js';
import { lowerUpstream } from '../../lower/upstream.js';
import type { Fix } from '../../model/edits.js';
import { fieldSpan } from '../../model/entry.js';
import { locate, type Span } from '../../model/places.js';
import { lowerHttpPlan } from './http-plan.js';
import type { Tool, ToolVariant } from './tool.js';

export function lowerProvider(variant: ToolVariant, argumentSchema: JsonObject): Tool['provider'] {
  const { provider } = variant.definition;
  checkDelivery(variant);
  if (provider?.kind === 'handler') return provider;
  if (provider?.kind === 'http') {
    checkPlaceholders(variant, provider, argumentSchema);
    checkCredentials(variant, provider);
    const inHeaders = headerPlaceholders(variant, provider, argumentSchema);
    return lowerHttpPlan(variant, inHeaders.length > 0 ? { ...provider, inHeaders } : provider, argumentSchema);
  }
  return lowerUpstream(variant);
}

function checkDelivery(variant: ToolVariant): void {
  const { definition, values, reported, report } = variant;
  const { device, delivery = 'realtime' } = values;
  const refuse = (field: string, message: string, hint: string): void =>
    report({ code: 'delivery-invalid', message, hint, span: fieldSpan(variant, field) });
  if (device === undefined) {
    if (delivery === 'realtime' || reported.has('device')) return;
    refuse(
      'delivery',
      `\`delivery: ${delivery}\` needs a device to queue for.`,
      'Add a `device`, or remove `delivery`.',
    );
  } else if (!DEVICE_ID.test(device)) {
    const hint = 'Use 1 to 64 characters from `a-z A-Z 0-9 . _ -`, starting with a letter or a digit.';
    const message = `${quoted(device)} is not a valid device id.`;
    report({ code: 'name-invalid', message, hint, span: fieldSpan(variant, 'device') });
  } else if (definition.provider && definition.provider.kind !== 'handler') {
    const message = `A device runs only handlers, and this tool has \`${definition.provider.kind}\`.`;
    refuse('device', message, 'Remove `device`, or give the tool a `handler`.');
  } else if (definition.provider?.checksAccess) {
    const message = "The gateway never loads a device's code, so it cannot run this tool's `checkAccess`.";
    refuse('device', message, 'Guard the tool with `permission`.');
  }
}

function checkCredentials({ definition, config, report }: ToolVariant, { auth, headers = {} }: HttpProvider): void {
  if (auth === undefined) return;
  const { credentials = {} } = config;
  const span = definition.providerSpan ?? definition.span;
  const header = authorizationHeaderIn(headers);
  if (!Object.hasOwn(credentials, auth)) {
    const message = `There is no ${quoted(auth)} under \`credentials\` in the configuration.`;
    report({ code: 'credentials-missing', message, hint: didYouMean(auth, Object.keys(credentials)), span });
  } else if (header && credentials[auth] !== 'host') {
    const hint = 'Remove one of the two.';
    report({
      code: 'definition-invalid',
      message: REPLACED_HEADER,
      hint,
      span: locate(headers, [header])?.key ?? span,
    });
  }
}

function checkPlaceholders(
  { definition, reported, report }: ToolVariant,
  { url }: HttpProvider,
  schema: JsonObject,
): void {
  const template = url.replace(VARIABLE, 'x');
  const pathStart = /^(?:https?:\/\/)?[^/?#]*/i.exec(template)?.[0].length ?? 0;
  const pathEnd = template.search(/[?#]|$/);
  const properties = schema.properties as JsonObject;
  const refuse = (message: string, hint: string, fix?: Fix): void =>
    report({ code: 'definition-invalid', message, hint, span: definition.providerSpan ?? definition.span, ...fix });
  for (const { 0: placeholder, 1: name = '', index } of template.matchAll(/\{([^{}]*)\}/g)) {
    const property = getOwn(properties, name);
    if (index < pathStart || index > pathEnd) {
      const hint = "Put it in the URL's path. Arguments that the path does not use go in the query or the body.";
      refuse(`${quoted(placeholder)} is outside the URL's path.`, hint);
    } else if (reported.has('inputSchema')) {
      return;
    } else if (!isObject(property)) {
      const hint = didYouMean(name, Object.keys(properties)) ?? 'Add it to `inputSchema`, as a required property.';
      refuse(
        `${quoted(placeholder)} names no argument.`,
        hint,
        placeholderFix(definition.providerSpan, url, name, Object.keys(properties)),
      );
    } else if (!(schema.required as string[] | undefined)?.includes(name) && property.default === undefined) {
      refuse(`The URL needs ${quoted(name)}, but a call may leave it out.`, 'Make it required, or give it a default.');
    }
  }
}

/** The arguments that the headers name. Other braces may be meant as text, as in JSON or a GUID, and stay so. */
function headerPlaceholders(variant: ToolVariant, { headers = {} }: HttpProvider, schema: JsonObject): string[] {
  const { definition, reported, report } = variant;
  const known = Object.keys(schema.properties as JsonObject);
  const named = Object.entries(headers).flatMap(([header, value]) =>
    Array.from(value.matchAll(/(?<!\$)\{([^{}]+)\}/g), ([, name = '']) => ({ header, value, name })),
  );
  for (const { header, value, name } of named) {
    if (known.includes(name) || !/^[a-z_][\w-]{0,30}$/i.test(name) || reported.has('inputSchema')) continue;
    report({
      code: 'placeholder-unknown',
      message: `${quoted(`{${name}}`)} in the header ${quoted(header)} names no argument.`,
      hint: didYouMean(name, known),
      span: locate(headers, [header])?.value ?? definition.span,
      // It lets callers set a part of the header.
      ...unsafe(placeholderFix(locate(headers, [header])?.value, value, name, known)),
    });
  }
  return known.filter((key) => named.some(({ name }) => name === key));
}

function placeholderFix(span: Span | undefined, text: string, name: string, known: string[]): Fix | undefined {
  const meant = onlyNearest(name, known);
  // `${NAME}` is a variable of the environment.
  const fixed = text.replace(/(?<!\$)\{([^{}]+)\}/g, (whole, each) => (each === name ? `{${meant}}` : whole));
  return meant === undefined ? undefined : changeValue(span, text, fixed);
}
