import type { Limits } from '../../call/limits.js';
import { isDeviceTool, type ToolIndex } from '../../catalog/catalog.js';
import type { GatewayOptions } from '../../core/options.js';
import type { Mailbox } from '../../operations/mailbox/mailbox.js';
import type { ToolCall, ToolResult } from '../../providers/provider.js';
import type { UpstreamPool } from '../../providers/upstream.js';
import { GatewayError, messageOf } from '../../shared/errors.js';
import type { Log } from '../../shared/log.js';
import type { HttpProvider, RegistryTool, UpstreamProvider } from '../../shared/registry.js';
import { missingVariables } from '../../shared/variables.js';
import type { Store } from '../../store/store.js';
import { checkResult } from '../../validation/validate.js';

/** The parts that only some registries use. Each is loaded when first needed, so that a bundle can leave it out. */
export class Backends {
  readonly #env: Readonly<Record<string, string | undefined>>;
  #store: Store | undefined;
  #index: ToolIndex | undefined;
  #mailbox: Promise<Mailbox> | undefined;
  #upstreams: Promise<UpstreamPool> | undefined;
  #http: Promise<typeof import('../../providers/http.js')> | undefined;

  constructor(
    private readonly options: GatewayOptions,
    private readonly limits: Limits,
    private readonly log: Log,
  ) {
    this.#env = { ...(options.env ?? process.env) };
    this.#store = options.store;
  }

  get hasStore(): boolean {
    return this.#store !== undefined;
  }

  /** `drained` settles when the calls that may still use the previous registry's upstreams have ended. */
  use(index: ToolIndex, drained: () => Promise<unknown>): void {
    const { registry } = index;
    const retired = this.#upstreams;
    if (retired && JSON.stringify(this.#index?.registry.upstreams) !== JSON.stringify(registry.upstreams)) {
      this.#upstreams = undefined;
      void drained().then(() => this.#close(retired));
    }
    this.#index = index;
    for (const message of missingVariables(registry, this.#env)) {
      this.log({ level: 'warn', event: 'variable_missing', message });
    }
    this.#startMailbox();
  }

  useStore(store: Store): void {
    this.#store = store;
    this.#startMailbox();
  }

  /** Before any call needs it, since it also expires and cleans up operations. */
  #startMailbox(): void {
    if (this.hasStore && this.#index?.registry.tools.some(isDeviceTool)) {
      this.mailbox().catch((error) => this.log({ level: 'error', event: 'mailbox_failed', cause: messageOf(error) }));
    }
  }

  async mailbox(): Promise<Mailbox> {
    const store = this.#store;
    if (!store)
      throw new GatewayError('unavailable', 'Devices need a store, and this gateway was started without one.');
    this.#mailbox ??= import('../../operations/mailbox/mailbox.js').then(({ createMailbox }) =>
      createMailbox({
        store,
        toolAt: (path): RegistryTool | undefined => this.#index?.byPath.get(path),
        checkResult,
        maxPendingOperations: this.limits.maxPendingOperations,
        maxBodyBytes: this.limits.maxBodyBytes,
        // Before the stop cuts calls off, so that a waiting caller still gets its operation id.
        timing: { stopMs: (this.limits.stopSeconds * 1000) / 2 },
        log: this.log,
      }),
    );
    return this.#mailbox;
  }

  async callUpstream(call: ToolCall, provider: UpstreamProvider): Promise<ToolResult> {
    const upstreams = this.#index?.registry.upstreams ?? [];
    this.#upstreams ??= import('../../providers/upstream.js').then(({ createUpstreamPool }) =>
      createUpstreamPool(upstreams, {
        env: this.#env,
        cwd: this.options.directory ?? process.cwd(),
        maxResponseBytes: this.limits.maxResponseBytes,
        log: this.log,
      }),
    );
    return (await this.#upstreams).call(call, provider);
  }

  async callHttp(call: ToolCall, provider: HttpProvider): Promise<ToolResult> {
    this.#http ??= import('../../providers/http.js');
    const { maxResponseBytes } = this.limits;
    return (await this.#http).callHttp(call, provider, { env: this.#env, maxResponseBytes });
  }

  closeMailbox(): Promise<void> {
    return this.#close(this.#mailbox);
  }

  closeUpstreams(): Promise<void> {
    return this.#close(this.#upstreams);
  }

  async #close(backend: Promise<{ close(): Promise<void> }> | undefined): Promise<void> {
    try {
      await (await backend)?.close();
    } catch (error) {
      this.log({ level: 'warn', event: 'close_failed', cause: messageOf(error) });
    }
  }
}
