// `GET /~ready`, which tells a load balancer whether to send this replica requests.
import type { Core } from '../core/core.js';
import { type HttpReply, jsonReply } from '../core/http.js';
import { lazy, memoise } from '../shared/lazy.js';
import { describeCause } from '../shared/log.js';

/** The route needs no key, so however often it is asked, it reads the store only this often. */
const ANSWER_LASTS_MS = 1000;
/** A read waits its turn behind calls, and a busy store must not take every replica out of the rotation at once. */
const PATIENCE_MS = 5000;

class StoreProbe {
  #answer = Promise.resolve(true);
  #staleAt = 0;
  #wasUp = true;

  constructor(private readonly core: Core) {}

  isUp(): Promise<boolean> {
    if (performance.now() >= this.#staleAt) this.#answer = this.#read();
    return this.#answer;
  }

  #read(): Promise<boolean> {
    // A read that hangs is not joined by another, which would use up the connections.
    this.#staleAt = Number.POSITIVE_INFINITY;
    return new Promise((resolve) => {
      const settle = (isUp: boolean, cause?: unknown): void => {
        if (isUp !== this.#wasUp) {
          const event = isUp ? 'store_up' : 'store_down';
          this.core.log({ level: isUp ? 'info' : 'error', event, cause: describeCause(cause) });
        }
        this.#wasUp = isUp;
        resolve(isUp);
        // A read that was given up on may succeed after all.
        this.#answer = Promise.resolve(isUp);
      };
      const late = setTimeout(() => settle(false, `It did not answer within ${PATIENCE_MS} ms.`), PATIENCE_MS);
      Promise.resolve(this.core.store?.unmounted())
        .then(
          () => settle(true),
          (error) => settle(false, error),
        )
        .finally(() => {
          clearTimeout(late);
          this.#staleAt = performance.now() + ANSWER_LASTS_MS;
        });
    });
  }
}

const probeOf = memoise((core: Core) => new StoreProbe(core));

/** Loading the SDK holds up every request in the process, so a replica does it before it is sent any. */
const warmUp = lazy(() => Promise.all([import('./mcp-http.js'), import('./mcp-http-sdk.js')]));

export async function readinessOf(core: Core): Promise<'ready' | 'starting' | 'draining' | 'store_down'> {
  if (core.isDraining) return 'draining';
  if (!core.hasStarted) return 'starting';
  return (await probeOf(core).isUp()) ? 'ready' : 'store_down';
}

export async function answerReady(core: Core): Promise<HttpReply> {
  await warmUp();
  const status = await readinessOf(core);
  return jsonReply({ status }, status === 'ready' ? 200 : 503);
}
