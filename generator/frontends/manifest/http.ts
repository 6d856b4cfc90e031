import type { JsonObject } from '../../../runtime/shared/json.js';
import type { HttpProvider } from '../../../runtime/shared/registry.js';
import type { HttpBody, HttpParameter, HttpPlan, HttpSerialisation } from '../../../runtime/shared/registry-http.js';
import {
  bodyFormatOf,
  isHeaderName,
  isMediaType,
  isReservedHeader,
  isShowableHeader,
  STYLES,
  serialisationOf,
} from '../../config/http.js';
import type { Report } from '../../diagnostics/finding.js';
import { oneOf, quoted } from '../../diagnostics/wording.js';
import { locate, placeOf, type Span, setMember } from '../../model/places.js';

/** A manifest's `http`, once it meets schemas/manifest.schema.json. */
type Written = Omit<HttpProvider, 'body'> & { readonly body?: Partial<HttpBody> | false };
type Refuse = (keys: (string | number)[], message: string, hint: string) => void;

/** Checks what a manifest says of its request, and fills in the defaults. The arguments are checked in lowering. */
export function readHttpPlan(http: JsonObject, span: Span, report: Report): HttpPlan {
  const written = http as unknown as Written;
  const refuse: Refuse = (keys, message, hint) =>
    report({ code: 'definition-invalid', message, hint, span: locate(http, keys)?.value ?? span });
  for (const [index, name] of (written.responseHeaders ?? []).entries()) {
    if (isShowableHeader(name)) continue;
    const hint = 'Name a header that holds no credential, such as `Link`.';
    refuse(['responseHeaders', index], `The header ${quoted(name)} cannot be passed on to callers.`, hint);
  }
  return {
    query: written.query,
    parameters: written.parameters && readParameters(written, refuse),
    body: written.body && readBody(written.body, written, refuse),
    responseHeaders: written.responseHeaders?.map((name) => name.toLowerCase()),
  };
}

function readParameters(written: Written, refuse: Refuse): HttpPlan['parameters'] {
  const { parameters = {}, method, body } = written;
  const hasMembers = body === undefined ? /^P/.test(method) : body && body.argument === undefined;
  const planned: JsonObject = {};
  const owners = new Map<string, string>();
  for (const [argument, parameter] of Object.entries(parameters)) {
    const keys = ['parameters', argument];
    const { in: location, name = argument } = parameter;
    const identity = `${location} ${location === 'header' ? name.toLowerCase() : name}`;
    const owner = owners.get(identity);
    owners.set(identity, argument);
    const problem = nameProblem(location, name, written);
    if (problem || owner !== undefined) {
      const message = `${quoted(name)} ${problem ?? `is also the name of ${quoted(owner ?? '')} in the ${location}`}.`;
      refuse([...keys, 'name'], message, 'Give this parameter another `name`.');
    }
    if (location === 'body' && !hasMembers) {
      const hint = 'Give the request a `body` that has no `argument`, or send this one in the query.';
      refuse([...keys, 'in'], `The request has no body with members, so ${quoted(argument)} cannot be one.`, hint);
    }
    if (parameter.multiSegment && location !== 'path') {
      refuse([...keys, 'multiSegment'], 'Only a parameter in the path has segments.', 'Remove `multiSegment`.');
    }
    const value = { ...parameter, ...readStyle(location, parameter, keys, refuse) };
    setMember(planned, argument, value as JsonObject, placeOf(parameters, argument));
  }
  return planned as unknown as HttpPlan['parameters'];
}

function nameProblem(location: HttpParameter['in'], name: string, written: Written): string | undefined {
  const { url, headers = {}, query = {} } = written;
  if (location === 'query') {
    const isSet = Object.hasOwn(query, name) || new URLSearchParams(/\?([^#]*)/.exec(url)?.[1]).has(name);
    return isSet ? 'is a key of the query that the tool itself sets' : undefined;
  }
  if (location !== 'header') return undefined;
  if (!isHeaderName(name)) return 'is not the name of a header';
  if (isReservedHeader(name)) return 'is a header that no argument may set';
  const isSet = Object.keys(headers).some((header) => header.toLowerCase() === name.toLowerCase());
  return isSet ? 'is a header that `headers` sets' : undefined;
}

function readStyle(
  location: HttpParameter['in'],
  { style, explode }: HttpSerialisation,
  keys: string[],
  refuse: Refuse,
): HttpSerialisation {
  const isStated = style !== undefined || explode !== undefined;
  if (location === 'body') {
    const hint = 'For a form or a multipart body, give it under `body.fields`.';
    if (isStated) refuse([...keys, style ? 'style' : 'explode'], 'A parameter in the body takes no style.', hint);
    return {};
  }
  if (style && !STYLES[location].includes(style)) {
    const hint = `Use ${oneOf(STYLES[location].map((each) => quoted(each)))}.`;
    refuse([...keys, 'style'], `The style \`${style}\` cannot be used here.`, hint);
  }
  return serialisationOf(location, { style, explode });
}

function readBody(body: Partial<HttpBody>, { method, headers = {} }: Written, refuse: Refuse): HttpBody {
  const inHeaders = Object.entries(headers).find(([name]) => name.toLowerCase() === 'content-type')?.[1];
  const { contentType = inHeaders ?? 'application/json', format = bodyFormatOf(contentType), argument } = body;
  if (method === 'GET' || method === 'HEAD') {
    refuse(['body'], `A ${method} request cannot have a body.`, 'Remove `body`, or use another `method`.');
  }
  if (!isMediaType(contentType)) {
    refuse(['body', 'contentType'], "The body's type is not a media type.", 'Write one, such as `application/json`.');
  } else if (inHeaders !== undefined && inHeaders !== contentType) {
    refuse(['body', 'contentType'], '`headers` gives the body another type.', 'Remove Content-Type from `headers`.');
  } else if (argument === undefined && (format === 'text' || format === 'base64')) {
    refuse(['body'], `A body of type ${quoted(contentType)} is one value.`, 'Name the `argument` that holds it.');
  }
  const fields = Object.entries(body.fields ?? {}).map(([name, field]) => {
    const keys = ['body', 'fields', name];
    if (format !== 'multipart' && (format !== 'form' || field.file || field.contentType)) {
      const hint = 'Set `contentType: multipart/form-data`, or remove it.';
      refuse(keys, `This setting of ${quoted(name)} has no effect on a body of type ${quoted(contentType)}.`, hint);
    } else if (field.contentType !== undefined && !isMediaType(field.contentType)) {
      refuse([...keys, 'contentType'], 'This is not a media type.', 'Write one, such as `image/png`.');
    }
    const isStyled = field.style !== undefined || field.explode !== undefined;
    return [name, { ...field, ...(isStyled && readStyle('query', field, keys, refuse)) }];
  });
  return { ...body, format, contentType, fields: body.fields && Object.fromEntries(fields) };
}
