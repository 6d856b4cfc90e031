import { GatewayError } from '../../shared/errors.js';
import { getOwn, type Json, type JsonObject } from '../../shared/json.js';
import type { HttpProvider } from '../../shared/registry.js';
import { type Environment, expand } from '../../shared/variables.js';
import { Failure, requireVariables } from './failure.js';
import { expandHeaders, mediaTypeOf, parseUrl } from './network.js';

export interface HttpRequest {
  readonly url: URL;
  readonly method: string;
  readonly headers: Headers;
  readonly body?: string;
}

const ARGUMENT = /(?<!\$)\{([^{}]+)\}/;
const ENDS_IN_PATH = /^https?:\/\/[^/\\?#\s]+\/[^?#]*$/i;

export function buildRequest(provider: HttpProvider, input: JsonObject, env: Environment): HttpRequest {
  requireVariables(provider, env);
  const { method } = provider;
  const { url, used } = fillUrl(provider.url, input, env);
  const others = Object.entries(input).filter(([name]) => !used.has(name) && !provider.inHeaders?.includes(name));
  const headers = fillHeaders(provider, input, env);
  if (!headers.has('accept')) headers.set('accept', 'application/json, */*;q=0.8');
  if (method === 'GET' || method === 'DELETE') {
    appendQuery(url, others);
    return { url, method, headers };
  }
  if (!headers.has('content-type')) headers.set('content-type', 'application/json');
  const isForm = mediaTypeOf({ headers }) === 'application/x-www-form-urlencoded';
  return { url, method, headers, body: isForm ? encodeForm(others) : JSON.stringify(Object.fromEntries(others)) };
}

/** Split first, so that an argument is never searched for `${NAME}`, nor a variable for `{argument}`. */
function fillUrl(template: string, input: JsonObject, env: Environment): { url: URL; used: Set<string> } {
  const parts = template.split(ARGUMENT);
  const filled: { name: string; at: number }[] = [];
  let text = '';
  for (const [index, part] of parts.entries()) {
    if (index % 2 === 0) {
      text += expand(part, env);
      continue;
    }
    if (!ENDS_IN_PATH.test(text)) throw new Failure('unavailable', `has {${part}} outside the path of its \`url\``);
    filled.push({ name: part, at: text.length });
    text += encodeArgument(part, getOwn(input, part));
  }
  // An argument can also make a dot segment together with its neighbours, as `.` does in `/{name}.`.
  for (const { name, at } of filled) {
    const rest = text.slice(text.lastIndexOf('/', at - 1) + 1);
    if (/^(?:\.|%2e){1,2}(?:[/\\?#;]|$)/i.test(rest)) throw refusal(name, 'cannot be "." or ".."');
  }
  return { url: parseUrl(text), used: new Set(filled.map(({ name }) => name)) };
}

/** A header whose argument is left out is not sent. */
function fillHeaders({ headers = {}, inHeaders = [] }: HttpProvider, input: JsonObject, env: Environment): Headers {
  const filled = Object.entries(headers).flatMap(([header, template]) => {
    const parts = template.split(ARGUMENT).map((part, index) => {
      if (index % 2 === 0) return expand(part, env);
      return inHeaders.includes(part) ? headerText(header, part, getOwn(input, part) ?? null) : `{${part}}`;
    });
    return parts.includes(undefined) ? [] : [[header, parts.join('')]];
  });
  // The variables are filled already, and an argument must not be searched for them.
  return expandHeaders(Object.fromEntries(filled), {});
}

function headerText(header: string, name: string, value: Json): string | undefined {
  if (value === null) return undefined;
  const refuse = (rule: string): GatewayError => refusal(name, rule, `the header ${header}`);
  if (typeof value === 'object') throw refuse('must be a string, number or boolean');
  const text = textOf(value);
  if (/[^ -~]|^ | $/.test(text)) throw refuse('must be printable ASCII, with no space at either end');
  if (/^cookie$/i.test(header) && text.includes(';')) throw refuse('cannot hold a semicolon');
  return text;
}

function encodeArgument(name: string, value: Json | undefined): string {
  if (value === undefined || typeof value === 'object') throw refusal(name, 'must be a string, number or boolean');
  const text = textOf(value);
  // `/users/{id}` would become the whole collection.
  if (text === '') throw refusal(name, 'cannot be empty');
  // Slashes are encoded, but some servers decode them before they resolve the path.
  if (/(?:^|[/\\])\.\.(?:[/\\;]|$)/.test(text)) throw refusal(name, 'cannot hold a ".." segment');
  if (/\p{Surrogate}/u.test(text)) throw refusal(name, 'must be valid Unicode');
  return encodeURIComponent(text);
}

function appendQuery(url: URL, members: readonly [string, Json][]): void {
  for (const [name] of members) {
    if (url.searchParams.has(name)) throw refusal(name, 'cannot replace the value that the tool sets');
  }
  const query = encodeForm(members);
  // Joined as text, which keeps the written query exactly as it is.
  if (query) url.search += `${url.search && '&'}${query}`;
}

function encodeForm(members: readonly [string, Json][]): string {
  const form = new URLSearchParams();
  for (const [name, value] of members) {
    for (const item of [value].flat()) {
      const text = typeof item === 'object' ? JSON.stringify(item) : textOf(item);
      if (/\p{Surrogate}/u.test(text)) throw refusal(name, 'must be valid Unicode');
      if (item !== null) form.append(name, text);
    }
  }
  return form.toString().replaceAll('+', '%20');
}

/** `String` would write an id of 22 digits as `1e+21`. */
function textOf(value: string | number | boolean): string {
  const isHuge = typeof value === 'number' && Math.abs(value) >= 1e21;
  return isHuge ? value.toLocaleString('en', { useGrouping: false }) : String(value);
}

function refusal(name: string, rule: string, destination = 'a URL'): GatewayError {
  return new GatewayError('invalid_argument', `The argument "${name}" goes in ${destination}, so it ${rule}.`);
}
