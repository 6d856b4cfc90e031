// What MCP 2026-07-28 adds to a request, and which `_meta` keys belong to one hop alone.

import { CONTRACT } from '../../shared/contract.js';
import { isObject, type JsonObject, valueAt } from '../../shared/json.js';
import { MODERN_VERSION } from '../../shared/protocol.js';
import type { RegistryTool } from '../../shared/registry.js';

export const CLIENT_INFO = { name: 'toolwright', version: String(CONTRACT) };

/** Stands in for the handshake, in the `_meta` of every request. */
export const ENVELOPE: JsonObject = {
  'io.modelcontextprotocol/protocolVersion': MODERN_VERSION,
  'io.modelcontextprotocol/clientInfo': CLIENT_INFO,
};

const OWN_KEY = /^(?:progressToken$|toolwright\/|(?:[^/]*\.)?(?:modelcontextprotocol|mcp)(?:\.[^/]*)?\/)/i;
const CREDENTIAL_KEY = /(?:^|[/.])authorization$/i;

/** The part of a `_meta` that is meant for the far end; undefined if there is none. */
export function passableMeta(meta: unknown): JsonObject | undefined {
  const members = Object.entries(isObject(meta) ? meta : {});
  const passable = members.filter(([key]) => !OWN_KEY.test(key) && !CREDENTIAL_KEY.test(key));
  return passable.length > 0 ? Object.fromEntries(passable) : undefined;
}

/** The headers that repeat a call's name and its `x-mcp-header` arguments, for proxies to route on. */
export function callHeaders(
  name: string,
  input: JsonObject,
  marked: RegistryTool['headerArguments'] = [],
): Record<string, string> {
  const headers: Record<string, string> = { 'mcp-name': headerValue(name) };
  for (const { keys, header } of marked) {
    const value = valueAt(input, keys);
    if (value !== undefined && typeof value !== 'object') headers[`mcp-param-${header}`] = headerValue(String(value));
  }
  return headers;
}

function headerValue(text: string): string {
  const isPlain = /^[ -~]+$/.test(text) && text === text.trim() && !text.startsWith('=?base64?');
  return isPlain ? text : `=?base64?${Buffer.from(text).toString('base64')}?=`;
}
