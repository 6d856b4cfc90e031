import { GatewayError, messageOf } from '../shared/errors.js';
import { DEFAULT_DELIVERY_KEY, type DeliveryChoice } from '../shared/registry.js';
import type { Client, ClientOptions, DeliveryOptions, Operation, RequestOptions, ToolMap } from './types.js';
import { baseOf, isWellFormedKey, readAnswer } from './wire.js';

const FIRST_POLL_MS = 50;
const SLOWEST_POLL_MS = 2000;
// Failures that Node reports before any byte of the request can have left.
const NEVER_SENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$/;

/** A client of a gateway's plain HTTP routes. The generated client.ts calls this with the project's types. */
export function createClient<Tools extends ToolMap<Tools>>({
  url,
  key,
  fetch: send = fetch,
}: ClientOptions): Client<Tools> {
  const base = baseOf(String(url));
  if (key && !isWellFormedKey(key)) throw new TypeError('`key` must hold a key and nothing else.');

  let hasAnswered = false;
  const ask = async (route: string, init: RequestInit & { headers?: Record<string, string> }): Promise<unknown> => {
    const headers = {
      'content-type': 'application/json',
      ...(key && { authorization: `Bearer ${key}` }),
      ...init.headers,
    };
    const request = new Request(`${base}/${route}`, { ...init, headers });
    const [response, text] = await send(request)
      .then(async (answer) => [answer, await answer.text()] as const)
      .catch((error) => {
        throw init.signal?.aborted ? error : transportError(error);
      });
    const answer = readAnswer(response.status, text);
    hasAnswered = true;
    return answer;
  };

  const operationRoute = (operation: Operation | string): string =>
    `~operations/${encodeURIComponent(typeof operation === 'string' ? operation : operation.operationId)}`;

  const client = {
    call(path: string, input: object = {}, options: Partial<DeliveryOptions<DeliveryChoice>> = {}): Promise<unknown> {
      const { delivery, idempotencyKey, ttlSeconds, signal } = options;
      const query = ttlSeconds === undefined ? '' : `?${new URLSearchParams({ ttlSeconds: String(ttlSeconds) })}`;
      return ask(path.split('/').map(encodeURIComponent).join('/') + query, {
        method: 'POST',
        body: JSON.stringify(delivery ? { ...input, [DEFAULT_DELIVERY_KEY]: delivery } : input),
        headers: idempotencyKey === undefined ? {} : { 'idempotency-key': idempotencyKey },
        signal,
      });
    },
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
  return client as Client<Tools>;
}

function transportError(error: unknown): GatewayError {
  const cause = (error as { cause?: { code?: string } }).cause;
  return NEVER_SENT.test(cause?.code ?? '')
    ? new GatewayError('unavailable', `The gateway cannot be reached (${cause?.code}).`, { cause: error })
    : new GatewayError('result_unknown', `The gateway gave no answer: ${messageOf(cause ?? error)}.`, { cause: error });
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
