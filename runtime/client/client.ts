import { DEFAULT_DELIVERY_KEY } from '../shared/contract.js';
import { GatewayError } from '../shared/errors.js';
import type { Json } from '../shared/json.js';
import { connectionCode, connectionProblem } from '../shared/network.js';
import type { DeliveryChoice } from '../shared/registry.js';
import { toJson } from '../shared/to-json.js';
import { hasAnswerers, inRounds } from './rounds.js';
import type {
  Client,
  ClientOptions,
  DeliveryOptions,
  InputMap,
  NoEntries,
  Operation,
  RequestOptions,
  ToolMap,
} from './types.js';
import { bodyOf, isWellFormedKey, sendWith, Wire, type WireRequest } from './wire.js';

const FIRST_POLL_MS = 50;
const SLOWEST_POLL_MS = 2000;

/** A client of a gateway's plain HTTP routes. The generated client.ts calls this with the project's types. */
export function createClient<
  Tools extends ToolMap<Tools>,
  Resources extends InputMap<Resources> = NoEntries,
  Prompts extends InputMap<Prompts> = NoEntries,
>({ url, key, fetch: send = fetch, ...answerers }: ClientOptions): Client<Tools, Resources, Prompts> {
  if (key && !isWellFormedKey(key)) throw new TypeError('`key` must hold a key and nothing else.');
  const wire = new Wire({ url: String(url), key, send: sendWith(send), explain });

  let hasAnswered = false;
  const ask = async (route: string, request: WireRequest): Promise<unknown> => {
    const body = bodyOf(await wire.ask(route, request));
    hasAnswered = true;
    return body;
  };

  const run = async (route: string, input: object, { query = '', ...request }: WireRequest & { query?: string }) => {
    const json = jsonOf(input);
    if (!hasAnswerers(answerers)) return ask(route + query, { ...request, body: JSON.stringify(json) });
    const send = (round: object) => wire.ask(`${route}/~round${query}`, { ...request, body: JSON.stringify(round) });
    const result = await inRounds(answerers, json, send);
    hasAnswered = true;
    return result;
  };

  const operationRoute = (operation: Operation | string): string =>
    `~operations/${encodeURIComponent(typeof operation === 'string' ? operation : operation.operationId)}`;

  const client = {
    async call(
      path: string,
      input: object = {},
      options: Partial<DeliveryOptions<DeliveryChoice>> = {},
    ): Promise<unknown> {
      const { delivery, idempotencyKey, ttlSeconds, signal } = options;
      const query = ttlSeconds === undefined ? '' : `?${new URLSearchParams({ ttlSeconds: String(ttlSeconds) })}`;
      return run(routeOf(path), delivery ? { ...input, [DEFAULT_DELIVERY_KEY]: delivery } : input, {
        query,
        headers: idempotencyKey === undefined ? {} : { 'idempotency-key': idempotencyKey },
        signal,
      });
    },
    read: async (path: string, variables: object = {}, { signal }: RequestOptions = {}) =>
      run(`${routeOf(path)}/~read`, variables, { signal }),
    readUri: async (uri: string, { signal }: RequestOptions = {}) => run('~read', { uri }, { signal }),
    getPrompt: async (path: string, input: object = {}, { signal }: RequestOptions = {}) =>
      run(`${routeOf(path)}/~get`, input, { signal }),
    operation: (operation: Operation | string, { signal }: RequestOptions = {}) =>
      ask(operationRoute(operation), { signal }) as Promise<Operation>,
    cancel: (operation: Operation | string, { signal }: RequestOptions = {}) =>
      ask(`${operationRoute(operation)}/cancel`, { method: 'POST', signal }),
    async wait(operation: Operation | string, options: RequestOptions = {}): Promise<Operation> {
      for (let pause = FIRST_POLL_MS; ; pause = Math.min(pause * 1.5, SLOWEST_POLL_MS)) {
        // An operation outlives a gateway's restart, so the wait does too. A URL that never answered is just wrong.
        const current = await client.operation(operation, options).catch((error) => {
          const isPassing = error instanceof GatewayError && (error.retryable || error.code === 'result_unknown');
          if (!isPassing || !hasAnswered) throw error;
        });
        if (current && current.state !== 'queued' && current.state !== 'claimed') return current;
        await sleep(pause, options.signal);
      }
    },
  };
  return client as Client<Tools, Resources, Prompts>;
}

function routeOf(path: string): string {
  return path.split('/').map(encodeURIComponent).join('/');
}

function jsonOf(input: object): Json {
  const { json, losses } = toJson(input);
  const [loss] = losses;
  if (!loss) return json as Json;
  throw new GatewayError('invalid_argument', `\`${loss.keys.join('.')}\` is ${loss.what}, which JSON cannot carry.`);
}

function explain(cause: unknown, wasNeverSent: boolean): string {
  return wasNeverSent
    ? `The gateway cannot be reached (${connectionCode(cause)}).`
    : `The gateway gave no answer: ${connectionProblem(cause)}.`;
}

function sleep(milliseconds: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = (): void => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener('abort', abort);
      resolve();
    }, milliseconds);
    signal?.addEventListener('abort', abort, { once: true });
  });
}
