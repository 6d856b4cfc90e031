import type { RegistryArgument } from '../../../runtime/shared/registry-kinds.js';
import { isTime, MEDIA_TYPE } from '../../config/resource-details.js';
import { parseUriTemplate, type UriTemplate, variablesOf } from '../../config/uri-template.js';
import { changeValue } from '../../diagnostics/fixes.js';
import { didYouMean, nearest } from '../../diagnostics/suggest.js';
import { quoted } from '../../diagnostics/wording.js';
import { type Entry, fieldSpan } from '../../model/entry.js';
import { locate } from '../../model/places.js';
import { checkCompleters, type Declared, lowerArguments } from '../common-arguments.js';
import { lowerCommon, lowerNamedProvider } from '../common-entry.js';
import { lowerFile } from './file.js';
import { APP_TYPE, type Resource, type ResourceVariant } from './resource.js';

export function lowerResource(entry: Entry, variant: ResourceVariant): Resource {
  const { uri = '', file, size, annotations, upstreamList } = variant.values;
  const template = lowerUri(variant);
  const declared = lowerArguments(variant, 'resource');
  const variables = template ? lowerVariables(variant, template, declared) : [];
  const { inputSchema, schemaOrigin } = declared;
  const mimeType = lowerMediaType(variant);
  const provider = (file !== undefined && lowerFile(variant, file, template, mimeType)) || lowerNamedProvider(variant);
  checkTime(variant);
  if (upstreamList && (provider.kind !== 'upstream' || !uri.includes('{'))) {
    const message = '`upstreamList` is for a template that an upstream serves.';
    variant.report({
      code: 'definition-invalid',
      message,
      hint: 'Remove it.',
      span: fieldSpan(variant, 'upstreamList'),
    });
  }
  const common = lowerCommon(entry, variant, { arguments: variables, inputSchema, schemaOrigin });
  return { ...common, uri, template, mimeType, size, annotations, upstreamList, provider };
}

function lowerUri(variant: ResourceVariant): UriTemplate | undefined {
  const { values, reported, report } = variant;
  const span = fieldSpan(variant, 'uri');
  if (values.uri === undefined) {
    const hint = 'Add a `uri`, such as `docs://readme` or `docs://pages/{slug}`.';
    if (!reported.has('uri')) report({ code: 'uri-invalid', message: 'This resource has no `uri`.', hint, span });
    return undefined;
  }
  const parsed = parseUriTemplate(values.uri);
  if ('parts' in parsed) {
    checkScheme(variant, values.uri);
    return parsed;
  }
  const { corrected, ...problem } = parsed;
  return void report({ code: 'uri-invalid', ...problem, span, ...changeValue(span, values.uri, corrected) });
}

/** The gateway also knows a fixed URI by its normal form, and another server's template is not the author's to change. */
function checkScheme(variant: ResourceVariant, uri: string): void {
  const { form, provider } = variant.definition;
  const corrected = uri.replace(/^[^:]+/, (scheme) => scheme.toLowerCase());
  if (corrected === uri || !uri.includes('{') || form === 'sdk' || provider?.kind === 'upstream') return;
  const span = fieldSpan(variant, 'uri');
  const message = 'Some clients send a scheme in lower case, and their URIs would not match this template.';
  const hint = `Write ${quoted(corrected)}.`;
  variant.report({ code: 'uri-invalid', message, hint, span, ...changeValue(span, uri, corrected) });
}

/** The URI says which variables there are, and the schema may say more about each. */
function lowerVariables(variant: ResourceVariant, template: UriTemplate, declared: Declared): RegistryArgument[] {
  const { definition, reported, report } = variant;
  const { provider } = definition;
  const names = [...variablesOf(template).map(({ name }) => name), ...template.query];
  const described = new Map(declared.arguments.map((argument) => [argument.name, argument]));
  const uriSpan = fieldSpan(variant, 'uri');
  const taker =
    declared.schemaOrigin === 'written' || declared.schemaOrigin === 'library' ? '`inputSchema`' : 'the handler';
  const code = 'uri-variable-mismatch';
  const untaken = new Set(names.filter((name) => !described.has(name)));
  for (const name of described.keys()) {
    if (names.includes(name)) continue;
    const hint = didYouMean(name, untaken) ?? `Add ${quoted(`{${name}}`)} to the URI, or remove it here.`;
    untaken.delete(nearest(name, untaken) ?? '');
    const related = [{ message: 'the URI', span: uriSpan }];
    report({
      code,
      message: `The URI has no variable ${quoted(name)}, which ${taker} takes.`,
      hint,
      span: declared.spanOf(name),
      related,
    });
  }
  if (provider?.kind === 'handler' && declared.isListed && !declared.isOpen && !reported.has('inputSchema')) {
    for (const name of untaken) {
      const message = `The URI has the variable ${quoted(name)}, which ${taker} does not take.`;
      report({
        code,
        message,
        hint: `Add ${quoted(name)} to ${taker} as a string, or remove it from the URI.`,
        span: uriSpan,
      });
    }
  }
  checkCompleters(variant, 'resource', names);
  if (provider?.kind === 'handler' && provider.lists && names.length === 0) {
    const message = '`list` is for a template, and this URI has no variables.';
    report({
      code: 'definition-invalid',
      message,
      hint: 'Remove `list`. A fixed URI is listed automatically.',
      span: provider.lists,
    });
  }
  return names.map((name) => {
    const argument = described.get(name);
    return { name, ...argument, required: !template.query.includes(name) || argument?.required === true };
  });
}

function lowerMediaType(variant: ResourceVariant): string | undefined {
  const { uri, mimeType, file } = variant.values;
  if (mimeType !== undefined && !MEDIA_TYPE.test(mimeType)) {
    const message = `${quoted(mimeType)} is not a media type.`;
    const span = fieldSpan(variant, 'mimeType');
    variant.report({ code: 'definition-invalid', message, hint: 'Write it like `text/markdown`.', span });
  }
  return mediaTypeFor(uri, mimeType, file);
}

/** HTML under a `ui://` URI is an MCP App. */
export function mediaTypeFor(uri: string | undefined, mimeType: string | undefined, file?: string): string | undefined {
  const isHtml = mimeType ? /^text\/html( *; *profile="?mcp-app"?)?$/i.test(mimeType) : !file || /\.html?$/i.test(file);
  return uri?.startsWith('ui://') && isHtml ? APP_TYPE : mimeType;
}

function checkTime({ values: { annotations }, definition, report }: ResourceVariant): void {
  const time = annotations?.lastModified;
  if (time === undefined || isTime(time)) return;
  const span = locate(annotations, ['lastModified'])?.value ?? definition.span;
  const message = `${quoted(time)} is not a date and time with a time zone.`;
  report({ code: 'definition-invalid', message, hint: 'Write it like `2026-01-31T12:00:00Z`.', span });
}
