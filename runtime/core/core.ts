import { setMaxListeners } from 'node:events';
import { Admission } from '../call/admission.js';
import { Chain } from '../call/chain.js';
import { type Limits, resolveLimits } from '../call/limits.js';
import { accessStep, depthStep, logStep } from '../call/steps.js';
import { Catalog } from '../catalog/catalog.js';
import { View, type ViewRequest } from '../catalog/view.js';
import { Authenticator } from '../identity/authenticator.js';
import type { Caller } from '../identity/caller.js';
import { CONTRACT } from '../shared/contract.js';
import { messageOf, UsageError } from '../shared/errors.js';
import { lazy, memoise } from '../shared/lazy.js';
import { type Log, logToStderr, redactEntry } from '../shared/log.js';
import type { Registry } from '../shared/registry.js';
import { requestIdFrom } from '../shared/request-id.js';
import { timerDelay } from '../shared/timers.js';
import type { Store } from '../store/store.js';
import type { Feature } from './feature.js';
import type { McpCapability } from './mcp.js';
import type { GatewayOptions } from './options.js';

/** Asked on each request until there is a store. */
export type StoreFinder = () => Promise<Store> | undefined;

/** What transports and features share. It knows no kind of entry, no provider and no route. */
export class Core {
  readonly limits: Limits;
  readonly log: Log;
  readonly authenticator: Authenticator;
  readonly admission: Admission;
  readonly features: readonly Feature[];
  readonly chain: Chain;
  readonly #capabilitiesOf = memoise((registry: Registry) =>
    lazy(async () => (await import('./mcp-capabilities.js')).capabilitiesOf(this, registry)),
  );
  /** Settles when the latest registry is being served, and rejects if it cannot be. */
  ready: Promise<void> = Promise.resolve();
  /** Takes the host module's secrets out of a text. */
  redact: ((text: string) => string) | undefined;
  readonly #stopping = new AbortController();
  /** Aborted when a stop begins. */
  readonly stopping: AbortSignal = this.#stopping.signal;
  /** The name in the URL at which clients sign in. The gateway answers to it, as to an allowed host. */
  publicHost: string | undefined;
  /** False until the first registry is being served. */
  hasStarted = false;
  isDraining = false;
  #store: Store | undefined;
  #catalog!: Catalog;
  #stopped: Promise<void> | undefined;

  /** Features may keep the core that they are given, but its chain and its catalog are made after them. */
  constructor(
    readonly options: GatewayOptions,
    makeFeatures: (core: Core) => Feature[],
    private readonly findStore?: StoreFinder,
    defaultLimits?: Partial<Limits>,
  ) {
    checkContract(options.registry);
    this.limits = resolveLimits(options.limits, defaultLimits);
    const { auth, host } = options.registry;
    if (auth && options.authenticate) throw new UsageError('Keep either `authenticate` or the `auth` of the registry.');
    if (!options.store && !options.authenticate && !options.localAccount && !host?.authenticates && !auth) {
      throw new UsageError(
        'The gateway must know who is calling. Give it a `store` of keys, an `authenticate` function, or a ' +
          '`localAccount` to let every request in.',
      );
    }
    if (options.signingKey !== undefined && Buffer.byteLength(options.signingKey) < 32)
      throw new UsageError('The signingKey must be at least 32 bytes long.');
    const write = options.log ?? logToStderr;
    this.log = (entry) => write(this.redact ? redactEntry(entry, this.redact) : entry);
    this.#store = options.store;
    this.authenticator = new Authenticator(options, () => (this.#store ? Promise.resolve(this.#store) : this.#find()));
    setMaxListeners(0, this.stopping);
    this.admission = new Admission(this.limits);
    this.features = makeFeatures(this);
    const ownSteps = [logStep(this.log), accessStep, depthStep(this.limits), this.admission];
    this.chain = new Chain([...ownSteps, ...this.features.flatMap((feature) => feature.steps ?? [])]);
    this.setRegistry(options.registry);
  }

  get catalog(): Catalog {
    return this.#catalog;
  }

  get store(): Store | undefined {
    return this.#store;
  }

  /** A request that has begun keeps the registry that it began with. */
  setRegistry(registry: Registry): void {
    checkContract(registry);
    const catalog = new Catalog(
      registry,
      this.features.flatMap((feature) => feature.entries?.(registry) ?? []),
    );
    const serve = (prepared: Catalog): void => {
      this.#catalog = prepared;
      this.hasStarted = true;
      for (const feature of this.features) feature.onRegistry?.(prepared.registry);
    };
    this.#catalog ??= catalog;
    const [preparing] = this.features.flatMap((feature) => feature.prepare?.(catalog, serve) ?? []);
    if (preparing) this.ready = preparing;
    else serve(catalog);
  }

  mcpCapabilities(): Promise<readonly McpCapability[]> {
    return this.#capabilitiesOf(this.#catalog.registry)();
  }

  viewOf(caller: Caller, request: ViewRequest = { id: requestIdFrom(), transport: 'stdio' }): View {
    return new View(this.#catalog, caller, this.log, request, this.resourceUpdated);
  }

  readonly resourceUpdated = async (uri: string, owner: string): Promise<void> =>
    void (await Promise.all(this.features.map((feature) => feature.onResourceUpdated?.(uri, owner))));

  /** Goes on serving, while it tells load balancers and clients to go elsewhere. */
  drain(seconds: number): Promise<void> {
    this.isDraining = true;
    return new Promise((resolve) => setTimeout(resolve, timerDelay(seconds * 1000)));
  }

  /** Refuses new calls, and gives those that are running a while to finish. */
  stop(): Promise<void> {
    this.#stopped ??= this.#stop();
    return this.#stopped;
  }

  /** For an ending whose failure nobody can act on. */
  logFailure(ending: Promise<void> | undefined): Promise<void> | undefined {
    return ending?.catch((error) => this.log({ level: 'warn', event: 'close_failed', cause: messageOf(error) }));
  }

  async #stop(): Promise<void> {
    // After a drain, whatever has arrived is served, however long its key, its body or its validator takes.
    const accepted = this.isDraining && this.admission.finishAccepted();
    this.isDraining = true;
    this.admission.isStopping = true;
    this.#stopping.abort();
    const deadline = setTimeout(() => this.admission.interruptAll(), timerDelay(this.limits.stopSeconds * 1000));
    await Promise.all(this.features.map((feature) => this.logFailure(feature.stop?.())));
    await accepted;
    await this.admission.drained();
    clearTimeout(deadline);
    await Promise.all(this.features.map((feature) => this.logFailure(feature.close?.())));
  }

  #find(): Promise<Store> | undefined {
    return this.findStore?.()?.then((store) => {
      this.#store = store;
      for (const feature of this.features) feature.onStore?.();
      return store;
    });
  }
}

function checkContract(registry: Registry): void {
  if (typeof registry?.contract !== 'number') {
    throw new UsageError('The registry must be the `registry` export of the generated registry.ts.');
  }
  if (!(registry.contract >= 1 && registry.contract <= CONTRACT)) {
    throw new UsageError(
      `The registry needs runtime contract ${registry.contract}, but this Toolwright has contract ${CONTRACT}. ` +
        'Upgrade Toolwright, or run `toolwright generate` again.',
    );
  }
}
