// Before 2026-07-28, a client states its capabilities once, in `initialize`. They travel in its session id, signed
// together with the caller, so nothing is stored and any process can read them.

import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { knownCapabilities } from '../call/needs.js';
import type { View } from '../catalog/view.js';
import type { Core } from '../core/core.js';
import type { HttpRequest } from '../core/http.js';
import { isObject, type Json, type JsonObject, tryParseJson } from '../shared/json.js';
import { lazy, memoise } from '../shared/lazy.js';

export const SESSION_HEADER = 'mcp-session-id';

export interface Session {
  /** Unique to the caller and the session. */
  readonly key: string;
  readonly capabilities: JsonObject;
}

/** Where the relay keeps the lowest level that the session wants logged, under the name `level`. */
export const levelTopic = ({ key }: Session): string => `logging ${key}`;

// An id grants nothing: it repeats what its own client said. So where processes share no secret, a fixed key lets them
// accept each other's ids, and those from before a restart.
const keyOf = memoise(({ options }: Core) =>
  lazy(async () => options.signingKey ?? (await options.store?.signingKey()) ?? 'toolwright'),
);

export function newSessionId(core: Core, view: View, declared: Json | undefined): Promise<string> {
  const content = Buffer.from(JSON.stringify(knownCapabilities(declared))).toString('base64url');
  return signedToken(core, ['session', view.caller.identity.id], content);
}

/** Undefined if the request names no session, or one that was not given to this caller. */
export async function sessionOf(
  core: Core,
  view: View,
  request: Pick<HttpRequest, 'header'>,
): Promise<Session | undefined> {
  const id = request.header(SESSION_HEADER);
  const caller = view.caller.identity.id;
  const content = id ? await contentOf(core, ['session', caller], id) : undefined;
  if (content === undefined) return undefined;
  const capabilities = tryParseJson(Buffer.from(content, 'base64url').toString());
  return isObject(capabilities) ? { key: JSON.stringify([caller, id]), capabilities } : undefined;
}

/** A unique token that holds `content`, which must have no dot, and is good only for `purpose`. */
export function signedToken(core: Core, purpose: readonly string[], content: string): Promise<string> {
  return signed(core, purpose, randomBytes(16).toString('base64url'), content);
}

/** Undefined for a token that was changed, or made for another purpose. */
export async function contentOf(core: Core, purpose: readonly string[], token: string): Promise<string | undefined> {
  const [, nonce = '', content = ''] = token.split('.', 3);
  const given = Buffer.from(token);
  const expected = Buffer.from(await signed(core, purpose, nonce, content));
  return given.length === expected.length && timingSafeEqual(given, expected) ? content : undefined;
}

async function signed(core: Core, purpose: readonly string[], nonce: string, content: string): Promise<string> {
  const signature = createHmac('sha256', await keyOf(core)()).update(JSON.stringify(['t1', nonce, content, purpose]));
  return `t1.${nonce}.${content}.${signature.digest('base64url')}`;
}
