// Starts, swaps and stops the host module.
import type { HostDefinition } from '../../authoring/host.js';
import type { Step } from '../../call/chain.js';
import { Catalog, type CredentialsHook, type Entry } from '../../catalog/catalog.js';
import type { Core } from '../../core/core.js';
import type { IdentityHooks } from '../../identity/authenticator.js';
import { UsageError } from '../../shared/errors.js';
import type { RegistryHost } from '../../shared/registry.js';
import { timerDelay } from '../../shared/timers.js';
import { configured } from './configure.js';
import { loadDefinition } from './load.js';
import { middlewareStep } from './middleware.js';
import { readSettings } from './options.js';
import { HostSecrets } from './secrets.js';

/** A host module whose `start` has succeeded. */
interface Started {
  readonly definition: HostDefinition;
  readonly context: unknown;
}

type Steps = { readonly [Stage in 'log' | 'middleware']?: Step['run'] };

export class Hosting {
  readonly #secrets = new HostSecrets();
  /** By entry, so that a call keeps the host module of the registry that it began with. */
  readonly #steps = new WeakMap<Entry, Steps>();
  #current: Started | undefined;
  #adopting: Promise<unknown> = Promise.resolve();
  #retiring: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  constructor(private readonly core: Core) {
    core.redact = (text) => this.#secrets.redact(text);
  }

  stepsOf(entry: Entry): Steps {
    return this.#steps.get(entry) ?? {};
  }

  /** Serves a catalog once its host module has started. After a failure, what was being served stays. */
  adopt(catalog: Catalog, serve: (catalog: Catalog) => void): Promise<void> {
    const adopted = this.#adopting.then(() => this.#adopt(catalog, serve));
    this.#adopting = adopted.catch(() => {});
    return adopted;
  }

  async close(): Promise<void> {
    const stopped = this.#adopting.then(() => {
      this.#isClosed = true;
      return Promise.all([this.#retiring, this.#stop(this.#current)]);
    });
    const { stopSeconds } = this.core.limits;
    let timer: NodeJS.Timeout | undefined;
    const overrun = new Promise((_, reject) => {
      const error = new Error(`The host module did not stop within ${stopSeconds} s.`);
      timer = setTimeout(reject, timerDelay(stopSeconds * 1000), error);
    });
    await Promise.race([stopped, overrun]).finally(() => clearTimeout(timer));
  }

  async #adopt(given: Catalog, serve: (catalog: Catalog) => void): Promise<void> {
    if (this.#isClosed) throw new UsageError('The gateway is closed, so it takes no new registry.');
    const previous = this.#current;
    const { host } = given.registry;
    const started = host && (await this.#start(host));
    const catalog = started ? await this.#configure(given, started) : given;
    this.#current = started;
    this.core.authenticator.use(this.#identityHooks(started));
    serve(catalog);
    if (previous === started) return;
    this.#retiring = Promise.all([this.#retiring, this.core.admission.drained().then(() => this.#stop(previous))]);
  }

  /** A module that has not changed keeps running. */
  async #start(host: RegistryHost): Promise<Started> {
    const { options } = this.core;
    if (host.authenticates && options.authenticate) {
      throw new UsageError('Both the gateway and the host module have an `authenticate`. Keep one of them.');
    }
    // First, so that the secrets are known before any of the module's code can throw.
    const settings = readSettings(host, options.host ?? {}, options.env ?? process.env, this.#secrets);
    const definition = await this.#attempt('could not be loaded', () => loadDefinition(host));
    if (definition === this.#current?.definition) return this.#current;
    const context = await this.#attempt('could not start', () =>
      definition.start ? definition.start(settings) : settings,
    );
    return { definition, context };
  }

  async #configure({ registry, entries }: Catalog, started: Started): Promise<Catalog> {
    const { definition, context } = started;
    try {
      const kept = await this.#attempt('could not start', () => configured(entries, definition, context));
      const { middleware = [] } = definition;
      const steps: Steps = {
        log: this.#secrets.isEmpty ? undefined : this.#secrets.step,
        middleware: middleware.length === 0 ? undefined : middlewareStep(middleware),
      };
      for (const entry of kept) this.#steps.set(entry, steps);
      const paths = new Set(kept.map(({ path }) => path));
      const tools = registry.tools.filter(({ path }) => paths.has(path));
      const credentialsOf: CredentialsHook = async (name, account) => definition.credentials?.(name, account, context);
      return new Catalog({ ...registry, tools }, kept, context, definition.credentials && credentialsOf);
    } catch (error) {
      if (started !== this.#current) await this.#stop(started);
      throw error;
    }
  }

  #identityHooks(started: Started | undefined): IdentityHooks {
    const { options } = this.core;
    if (!started?.definition.authenticate || options.localAccount) return options;
    const { definition, context } = started;
    return {
      authenticate: (request) => definition.authenticate?.(request, context),
      refreshIdentity: definition.refreshIdentity && ((identity) => definition.refreshIdentity?.(identity, context)),
    };
  }

  async #stop(started: Started | undefined): Promise<void> {
    await this.core.logFailure(
      this.#attempt('could not stop', async () => void (await started?.definition.stop?.(started.context))),
    );
  }

  async #attempt<Result>(failure: string, work: () => Result | Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      throw this.#secrets.explain(`The host module ${failure}`, error);
    }
  }
}
