// Words one use of an entry as an MCP request.
import { DEFAULT_DELIVERY_KEY, UNCONFIRMED } from '../../../shared/contract.js';
import { GatewayError } from '../../../shared/errors.js';
import { getOwn, isObject, type Json, type JsonObject } from '../../../shared/json.js';
import type { DeliveryChoice } from '../../../shared/registry.js';
import type { McpRequest } from '../gateway/mcp.js';
import type { Entry } from '../gateway/types.js';

/** What the user asked for. */
export interface Order {
  readonly entry: Entry;
  readonly input: JsonObject;
  readonly delivery?: DeliveryChoice;
  readonly ttlSeconds?: number;
}

export function argumentsOf({ input, delivery }: Order): JsonObject {
  return delivery ? { ...input, [DEFAULT_DELIVERY_KEY]: delivery } : input;
}

export function requestOf(order: Order, idempotencyKey: string): McpRequest {
  const { entry, input, ttlSeconds } = order;
  if (entry.kind === 'resource') return { method: 'resources/read', params: { uri: expandUri(entry.uri, input) } };
  const params = { name: entry.wireName, arguments: argumentsOf(order) };
  if (entry.kind === 'prompt') return { method: 'prompts/get', params };
  const meta = {
    // The user was not asked, so the gateway must refuse if the tool has become destructive since it was read.
    ...(!entry.annotations.destructiveHint && { [UNCONFIRMED]: true }),
    ...(entry.device && { 'toolwright/idempotencyKey': idempotencyKey }),
    ...(ttlSeconds !== undefined && { 'toolwright/ttlSeconds': ttlSeconds }),
  };
  return { method: 'tools/call', params, meta, routing: routingOf(entry.inputSchema, input) };
}

/** The arguments that `x-mcp-header` wants repeated in headers. */
function routingOf({ properties, 'x-mcp-header': header }: JsonObject, value: Json | undefined): [string, string][] {
  if (typeof header === 'string')
    return value === undefined || typeof value === 'object' ? [] : [[header, String(value)]];
  if (!isObject(properties) || !isObject(value)) return [];
  return Object.entries(properties).flatMap(([name, schema]) =>
    isObject(schema) ? routingOf(schema, getOwn(value, name)) : [],
  );
}

/** RFC 6570, for variables that are strings. A variable with `*` is a path, whose slashes stay. */
export function expandUri(template: string, variables: JsonObject): string {
  const unused = new Set(Object.keys(variables));
  const uri = template.replace(/\{([+#./;?&]?)([^}]*)\}/g, (_expression, operator: string, list: string) => {
    const parts = list.split(',').flatMap((written) => {
      const name = written.replace(/\*$/, '');
      const value = getOwn(variables, name);
      if (value === undefined) return [];
      if (typeof value === 'object') throw new GatewayError('invalid_argument', `\`${name}\` must be a string.`);
      unused.delete(name);
      const keepsSlashes = operator === '+' || operator === '#' || name !== written;
      const encoded = encodeURIComponent(String(value));
      const text = keepsSlashes ? encoded.replaceAll('%2F', '/') : encoded;
      return /[;?&]/.test(operator) ? `${name}=${text}` : text;
    });
    const separator = operator === '?' ? '&' : /[./;&]/.test(operator) ? operator : ',';
    return parts.length === 0 ? '' : operator.replace('+', '') + parts.join(separator);
  });
  const [stray] = unused;
  if (stray !== undefined) throw new GatewayError('invalid_argument', `\`${stray}\` is not a variable of ${template}.`);
  return uri;
}
