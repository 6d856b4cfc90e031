// What the compiler, sign-in and the credentials of upstreams all know of OAuth. It uses web-standard APIs alone.
import { cappedBody } from './capped-body.js';
import { isObject, type JsonObject, tryParseJson } from './json.js';
import type { Grant, OAuthClient } from './registry-auth.js';
import { type Environment, expand } from './variables.js';

/** Like `fetch`, but it follows no redirect. */
export type Send = (url: URL, init: RequestInit) => Promise<Response>;

interface IssuerAnswer {
  readonly status: number;
  /** Undefined unless it is a JSON object. */
  readonly body: JsonObject | undefined;
}

const ISSUER_TIMEOUT_MS = 10_000;
const MAX_ANSWER_BYTES = 1024 * 1024;

/** Tokens and secrets go to these addresses, so they may travel unencrypted only inside one machine. */
export function isSecureUrl(text: unknown): text is string {
  if (typeof text !== 'string' || !URL.canParse(text)) return false;
  const { protocol, hostname, username, password } = new URL(text);
  const isLoopback = /^(?:localhost|\[::1\]|127(?:\.\d+){3})$/.test(hostname);
  return (protocol === 'https:' || (protocol === 'http:' && isLoopback)) && !username && !password;
}

/** An issuer and a resource are compared as text, and paths are added to them. */
export function isIdentifierUrl(text: string): boolean {
  return isSecureUrl(text) && /^[!-~]+$/.test(text) && !/[?#"\\]/.test(text);
}

export function scopesIn(text = ''): string[] {
  return text.split(' ').filter(Boolean);
}

/** By RFC 6749, section 3.3. A scope of these characters is safe between the quotes of a header. */
export function isScope(text: string): boolean {
  return /^[!#-[\]-~]+$/.test(text);
}

export function scopesOfGrants(grants: readonly Grant[]): string[] {
  return [...new Set(grants.flatMap(({ scope }) => scopesIn(scope)))];
}

/** Reads one member of a grant's `allow`. */
export function readAllow(written: string): { readonly glob: string; readonly mayCall: boolean } {
  return { glob: written.replace(/:read(?:,call)?$/, ''), mayCall: !written.endsWith(':read') };
}

/** A denial of `a/**,b/**` would match nothing, and one of `billing/` would leave open all that is under it. */
export function isOneGlob(text: string): boolean {
  return /^\/?(?:[\w.*-]+\/)*(?:[\w.*-]+|\*\*\/)$/.test(text);
}

export function expandSettings<Settings>(settings: Settings, env: Environment): Settings {
  return JSON.parse(JSON.stringify(settings), (_key, value) =>
    typeof value === 'string' ? expand(value, env) : value,
  );
}

export async function askIssuer(send: Send, url: string, init: RequestInit = {}): Promise<IssuerAnswer> {
  const headers = { accept: 'application/json', 'user-agent': 'toolwright', ...init.headers };
  const response = await send(new URL(url), { ...init, headers, signal: AbortSignal.timeout(ISSUER_TIMEOUT_MS) });
  const tooLarge = (): Error => new RangeError(`The answer is larger than the limit of ${MAX_ANSWER_BYTES} bytes.`);
  const decoder = new TextDecoder();
  let text = '';
  for await (const chunk of cappedBody(response, MAX_ANSWER_BYTES, tooLarge))
    text += decoder.decode(chunk, { stream: true });
  const body = tryParseJson(text);
  return { status: response.status, body: isObject(body) ? body : undefined };
}

/** Posts a form with the client's own credentials. An empty field is left out. */
export function postAsClient(
  send: Send,
  url: string,
  { clientId, clientSecret, authMethod }: OAuthClient,
  fields: Readonly<Record<string, string | undefined>>,
): Promise<IssuerAnswer> {
  const isInBody = authMethod === 'client_secret_post';
  const all = { ...fields, ...(isInBody && { client_id: clientId, client_secret: clientSecret }) };
  const form = new URLSearchParams(Object.entries(all).filter((field): field is [string, string] => Boolean(field[1])));
  const basic = btoa(`${encodeURIComponent(clientId)}:${encodeURIComponent(clientSecret)}`);
  const headers = {
    'content-type': 'application/x-www-form-urlencoded',
    ...(!isInBody && { authorization: `Basic ${basic}` }),
  };
  return askIssuer(send, url, { method: 'POST', headers, body: form.toString() });
}

/** Only the status and the error's code, since the issuer's own words may quote a token or a secret. */
export function describeRefusal({ status, body }: IssuerAnswer): string {
  const code = typeof body?.error === 'string' && /^[a-z]+(?:_[a-z]+){1,3}$/.test(body.error) ? body.error : undefined;
  return `HTTP ${status}${code ? `, ${code}` : ''}`;
}
