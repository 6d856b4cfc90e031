// A call as text that repeats it elsewhere. The key is never given to this module, so no snippet can hold it.
import { visibleJson } from '../ui/visible-json.js';
import { argumentsOf, type Order } from './request.js';

export interface Destination {
  /** It ends in a slash. */
  readonly base: string;
  readonly needsKey: boolean;
}

export const AUTHORIZATION = '"Authorization: Bearer $TOOLWRIGHT_KEY"';

const ROUTES = { tool: '', resource: '/~read', prompt: '/~get' };
const METHODS = { tool: 'call', resource: 'read', prompt: 'getPrompt' };

/** One word for a POSIX shell, whatever the text holds. */
export function shellQuoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

export function asCurl({ base, needsKey }: Destination, order: Order): string {
  const { entry, ttlSeconds } = order;
  const query = ttlSeconds === undefined ? '' : `?ttlSeconds=${ttlSeconds}`;
  return [
    `curl ${shellQuoted(base + entry.path + ROUTES[entry.kind] + query)}`,
    ...(needsKey ? [`-H ${AUTHORIZATION}`] : []),
    "-H 'Content-Type: application/json'",
    `--data-raw ${shellQuoted(visibleJson(argumentsOf(order)))}`,
  ].join(' \\\n  ');
}

export function asClientCall({ base, needsKey }: Destination, { entry, input, delivery, ttlSeconds }: Order): string {
  // In JavaScript, and unlike in JSON, this key would set the prototype.
  const literal = visibleJson(input, 2).replace(/^( *)"__proto__":/gm, '$1["__proto__"]:');
  const ttl = ttlSeconds === undefined ? '' : `, ttlSeconds: ${ttlSeconds}`;
  const options = delivery ? `, { delivery: "${delivery}"${ttl} }` : '';
  return [
    'import { createClient } from "./generated/client.js";\n',
    `const client = createClient({ url: ${JSON.stringify(base)}${needsKey ? ', key: process.env.TOOLWRIGHT_KEY' : ''} });`,
    `const result = await client.${METHODS[entry.kind]}(${JSON.stringify(entry.path)}, ${literal}${options});`,
  ].join('\n');
}
