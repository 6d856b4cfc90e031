import { Pipeline } from '../call/chain.js';
import { type Limits, resolveLimits } from '../call/limits.js';
import { RequestStates } from '../call/request-state.js';
import { ToolIndex } from '../catalog/catalog.js';
import { type Grant, Projection } from '../catalog/view.js';
import { Backends } from '../features/tools/providers.js';
import { Authenticator, type StoreFinder } from '../identity/authenticator.js';
import { type Log, logToStderr } from '../shared/log.js';
import type { Registry } from '../shared/registry.js';
import { timerDelay } from '../shared/timers.js';
import type { GatewayOptions } from './options.js';

/** What the transports share. It knows nothing of HTTP or MCP. */
export class Core {
  readonly limits: Limits;
  readonly log: Log;
  readonly authenticator: Authenticator;
  readonly backends: Backends;
  readonly pipeline: Pipeline;
  readonly requestStates: RequestStates;
  #index: ToolIndex;
  #stopped: Promise<void> | undefined;

  constructor(options: GatewayOptions, findStore?: StoreFinder) {
    this.#index = new ToolIndex(options.registry);
    this.limits = resolveLimits(options.limits);
    this.log = options.log ?? logToStderr;
    this.authenticator = new Authenticator(options, () =>
      findStore?.()?.then((store) => {
        this.backends.useStore(store);
        return store;
      }),
    );
    this.requestStates = new RequestStates(options, this.limits.elicitationSeconds);
    this.backends = new Backends(options, this.limits, this.log);
    this.pipeline = new Pipeline(this.backends, this.limits, this.log);
    this.backends.use(this.#index, () => this.pipeline.drained());
  }

  get index(): ToolIndex {
    return this.#index;
  }

  /** A request that has begun keeps the registry that it began with. */
  setRegistry(registry: Registry): void {
    this.#index = new ToolIndex(registry);
    this.backends.use(this.#index, () => this.pipeline.drained());
  }

  project(grant: Grant): Projection {
    return new Projection(this.#index, grant, this.log);
  }

  /** Refuses new calls, and gives those that are running a while to finish. */
  stop(): Promise<void> {
    this.#stopped ??= this.#stop();
    return this.#stopped;
  }

  async #stop(): Promise<void> {
    this.pipeline.isStopping = true;
    const deadline = setTimeout(() => this.pipeline.interruptAll(), timerDelay(this.limits.stopSeconds * 1000));
    await this.backends.closeMailbox();
    await this.pipeline.drained();
    clearTimeout(deadline);
    await this.backends.closeUpstreams();
  }
}
