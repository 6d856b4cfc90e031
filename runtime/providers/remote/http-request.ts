import { getOwn, type JsonObject } from '../../shared/json.js';
import type { HttpProvider } from '../../shared/registry.js';
import type { HttpBody, HttpParameter } from '../../shared/registry-http.js';
import { type Environment, expand } from '../../shared/variables.js';
import { encodeBody } from '../web/body.js';
import {
  asIs,
  encodeForForm,
  formText,
  inlineText,
  type Outgoing,
  type Pair,
  pairsOf,
  refusal,
} from '../web/styles.js';
import { Failure, requireVariables } from './failure.js';
import { expandHeaders, mediaTypeOf, parseUrl } from './network.js';

export interface HttpRequest {
  readonly url: URL;
  readonly method: string;
  readonly headers: Headers;
  readonly body?: string | Buffer;
}

type Location = HttpParameter['in'];

const ARGUMENT = /(?<!\$)\{([^{}]+)\}/;
const ENDS_IN_PATH = /^https?:\/\/[^/\\?#\s]+\/[^?#]*$/i;
const DESTINATIONS = { path: 'a URL', query: 'a URL', header: 'a header', cookie: 'a cookie', body: 'the body' };

export function buildRequest(provider: HttpProvider, input: JsonObject, env: Environment): HttpRequest {
  requireVariables(provider, env);
  const { url, used } = fillUrl(provider, input, env);
  const headers = fillHeaders(provider, input, env);
  const plan = provider.body ?? impliedBody(provider, headers);
  const placed: Record<Location, Outgoing[]> = { path: [], query: [], header: [], cookie: [], body: [] };
  for (const [argument, value] of Object.entries(input)) {
    const parameter = getOwn(provider.parameters ?? {}, argument);
    if (!parameter && (used.has(argument) || provider.inHeaders?.includes(argument))) continue;
    const location = parameter?.in ?? (plan && (plan.argument ?? argument) === argument ? 'body' : 'query');
    placed[location].push({ argument, name: argument, value, destination: DESTINATIONS[location], ...parameter });
  }
  addQuery(url, placed.query, provider, env);
  addHeaders(headers, placed.header);
  addCookies(headers, placed.cookie, provider);
  if (!headers.has('accept')) headers.set('accept', 'application/json, */*;q=0.8');
  for (const member of placed.body) refuseTakenName(member, member.name, [], provider, 'body');
  const body = plan ? encodeBody(plan, placed.body) : undefined;
  if (body) headers.set('content-type', body.contentType);
  return { url, method: provider.method, headers, body: body?.content };
}

/** It is settled here because the Content-Type may come from the environment. */
function impliedBody({ method }: HttpProvider, headers: Headers): HttpBody | false {
  if (method !== 'POST' && method !== 'PUT' && method !== 'PATCH') return false;
  const isForm = mediaTypeOf({ headers }) === 'application/x-www-form-urlencoded';
  return { format: isForm ? 'form' : 'json', contentType: headers.get('content-type') ?? 'application/json' };
}

/** Split first, so that an argument is never searched for `${NAME}`, nor a variable for `{argument}`. */
function fillUrl(provider: HttpProvider, input: JsonObject, env: Environment): { url: URL; used: Set<string> } {
  const filled: (Outgoing & { at: number })[] = [];
  let text = '';
  for (const [index, part] of provider.url.split(ARGUMENT).entries()) {
    if (index % 2 === 0) {
      text += expand(part, env);
      continue;
    }
    if (!ENDS_IN_PATH.test(text)) throw new Failure('unavailable', `has {${part}} outside the path of its \`url\``);
    const parameter = getOwn(provider.parameters ?? {}, part);
    const value = getOwn(input, part) ?? null;
    const own = parameter?.in === 'path' && parameter;
    const outgoing = { argument: part, name: part, value, destination: 'a URL', at: text.length, ...own };
    filled.push(outgoing);
    text += pathText(outgoing);
  }
  // An argument can also make a dot segment together with its neighbours, as `.` does in `/{name}.`.
  for (const outgoing of filled) {
    const rest = text.slice(text.lastIndexOf('/', outgoing.at - 1) + 1);
    if (/^(?:\.|%2e){1,2}(?:[/\\?#;]|$)/i.test(rest)) throw refusal(outgoing, 'cannot be "." or ".."');
  }
  return { url: parseUrl(text), used: new Set(filled.map(({ argument }) => argument)) };
}

function pathText(outgoing: Outgoing & Pick<HttpParameter, 'multiSegment'>): string {
  const text = inlineText(outgoing, (word) => encodeURIComponent(word.toWellFormed()));
  // `/users/{id}` would become the whole collection.
  if (text === '' || text === ';') throw refusal(outgoing, 'cannot be empty');
  // Slashes are encoded, but some servers decode them before they resolve the path.
  if (/(?:^|[/\\])\.\.(?:[/\\;]|$)/.test(decodeURIComponent(text)))
    throw refusal(outgoing, 'cannot hold a ".." segment');
  if (!outgoing.multiSegment) return text;
  const segments = text.split('%2F');
  // A URL drops a `.` segment, and many servers drop an empty one.
  if (segments.includes('.') || segments.slice(0, -1).includes(''))
    throw refusal(outgoing, 'cannot start with a slash, or hold "//" or a "." segment');
  return segments.join('/');
}

/** A header whose argument is left out is not sent. */
function fillHeaders({ headers = {}, inHeaders = [] }: HttpProvider, input: JsonObject, env: Environment): Headers {
  const filled = Object.entries(headers).flatMap(([name, template]) => {
    const parts = template.split(ARGUMENT).map((part, index) => {
      if (index % 2 === 0) return expand(part, env);
      if (!inHeaders.includes(part)) return `{${part}}`;
      return headerText({ argument: part, name, value: getOwn(input, part) ?? null });
    });
    return parts.includes(undefined) ? [] : [[name, parts.join('')]];
  });
  // The variables are filled already, and an argument must not be searched for them.
  return expandHeaders(Object.fromEntries(filled), {});
}

function headerText(given: Omit<Outgoing, 'destination'>): string | undefined {
  if (given.value === null) return undefined;
  const outgoing = { ...given, destination: `the header ${given.name}` };
  const text = inlineText(outgoing, asIs);
  if (/[^ -~]|^ | $/.test(text)) throw refusal(outgoing, 'must be printable ASCII, with no space at either end');
  if (/^cookie$/i.test(outgoing.name) && text.includes(';')) throw refusal(outgoing, 'cannot hold a semicolon');
  return text;
}

/** The compiler has seen to it that none of these is a header that the tool sets. */
function addHeaders(headers: Headers, given: readonly Outgoing[]): void {
  for (const outgoing of given) {
    const text = headerText(outgoing);
    if (text !== undefined) headers.set(outgoing.name, text);
  }
}

function addQuery(url: URL, given: readonly Outgoing[], provider: HttpProvider, env: Environment): void {
  const fixed = Object.entries(provider.query ?? {}).map(
    ([key, text]): Pair => [key, encodeForForm(expand(text, env))],
  );
  const taken = [...url.searchParams.keys(), ...fixed.map(([key]) => key)];
  const query = formText([...fixed, ...freePairs(given, taken, provider, 'query')]);
  // Joined as text, which keeps the written query exactly as it is.
  if (query) url.search += `${url.search && '&'}${query}`;
}

function addCookies(headers: Headers, given: readonly Outgoing[], provider: HttpProvider): void {
  if (given.length === 0) return;
  const fixed = headers.get('cookie')?.split(/\s*;\s*/) ?? [];
  const taken = fixed.map((cookie) => cookie.replace(/=.*/, ''));
  const added = freePairs(given, taken, provider, 'cookie').map((pair) => formText([pair]));
  if (added.length > 0) headers.set('cookie', [...fixed, ...added].filter(Boolean).join('; '));
}

function freePairs(given: readonly Outgoing[], taken: string[], provider: HttpProvider, location: Location): Pair[] {
  return given.flatMap((outgoing) => {
    const pairs = pairsOf(outgoing, encodeForForm);
    // An exploded object chooses its own keys.
    const names = new Set([outgoing.name, ...pairs.map(([name]) => name)]);
    for (const name of names) refuseTakenName(outgoing, name, taken, provider, location);
    return pairs;
  });
}

/** Under another argument's name, a value would get past that argument's schema. */
function refuseTakenName(
  outgoing: Outgoing,
  name: string,
  taken: string[],
  provider: HttpProvider,
  at: Location,
): void {
  if (taken.includes(name)) throw refusal(outgoing, 'cannot replace the value that the tool sets');
  const { parameters = {} } = provider;
  if (name === outgoing.name && Object.hasOwn(parameters, outgoing.argument)) return;
  for (const [argument, other] of Object.entries(parameters)) {
    if (other.in !== at || (other.name ?? argument) !== name || argument === outgoing.argument) continue;
    throw refusal(outgoing, `cannot set "${name}", which is for the argument "${argument}"`);
  }
}
