import type { GatewayInfo, Help, OperationsPage, TreeNode } from '../../client/answers.js';
import { sendWith, Wire } from '../../client/wire.js';
import { GatewayError, messageOf } from '../../shared/errors.js';
import type { Json, JsonObject } from '../../shared/json.js';
import type { Operation } from '../../shared/operation.js';

export const MAX_SEARCH_RESULTS = 100;

const send = sendWith(fetch, { redirect: 'error' });

export interface QueueOptions {
  readonly ttlSeconds?: string;
}

/** The public routes, as one key sees them. The key is held here and nowhere else. */
export class Api {
  // Beside this page, wherever a proxy has put it, and whether or not its address ends in a slash.
  readonly base = location.origin + location.pathname.replace(/[^/]*\/*$/, '');
  readonly #key: string | undefined;
  /** Hears that the key was not accepted. */
  onRefused: ((error: GatewayError) => void) | undefined;

  constructor(key?: string) {
    this.#key = key;
  }

  get hasKey(): boolean {
    return this.#key !== undefined;
  }

  describe(): Promise<GatewayInfo> {
    return this.#send('~describe');
  }

  tree(): Promise<TreeNode> {
    return this.#send('~tree');
  }

  help(path: string): Promise<Help> {
    return this.#send(`${path}/~help`);
  }

  async search(query: string): Promise<TreeNode[]> {
    return (await this.#send<{ results: TreeNode[] }>('~search', { query, limit: MAX_SEARCH_RESULTS })).results;
  }

  call(path: string, input: JsonObject, { ttlSeconds }: QueueOptions): Promise<Json> {
    const route = ttlSeconds ? `${path}?${new URLSearchParams({ ttlSeconds })}` : path;
    return this.#send(route, input, ' The call may have run.');
  }

  operations(cursor: string | undefined): Promise<OperationsPage> {
    return this.#send(cursor ? `~operations?${new URLSearchParams({ cursor })}` : '~operations');
  }

  operation(id: string): Promise<Operation> {
    return this.#send(`~operations/${encodeURIComponent(id)}`);
  }

  cancel(id: string): Promise<Operation> {
    return this.#send(`~operations/${encodeURIComponent(id)}/cancel`, {});
  }

  /** `doubt` ends the message where the gateway's own answer did not arrive. */
  async #send<Answer>(route: string, body?: JsonObject, doubt = ''): Promise<Answer> {
    const wire = new Wire({
      url: this.base,
      key: this.#key,
      send,
      explain: () => `The gateway did not answer.${doubt}`,
    });
    const answer = await wire.ask(route, { body: body && JSON.stringify(body) }).catch((error) => {
      // Only the gateway's own errors are shown with a code.
      throw new Error(messageOf(error));
    });
    const { status, error } = answer;
    if (status < 300 && answer.body !== undefined) return answer.body as Answer;
    if (!error) throw new Error(`The answer (HTTP ${status}) is not the gateway's. Check the proxy, if any.${doubt}`);
    if (isRefusal(error)) this.onRefused?.(error);
    throw error;
  }
}

export function isRefusal(error: unknown): boolean {
  return error instanceof GatewayError && error.code === 'unauthenticated';
}
