import type { Account } from '../authoring/client-gateway.js';
import type { HostCredentials } from '../authoring/host.js';
import type { JsonSchema, Registry } from '../shared/registry.js';

/** Something at a path in the tree. This is all that scopes, mounts, views and search know of it. */
export interface Entry {
  /** Such as `tool`. The feature that made the entry knows what else it holds. */
  readonly kind: string;
  readonly path: string;
  readonly wireName: string;
  readonly title?: string;
  readonly description: string;
  readonly permissions: readonly string[];
  readonly timeoutMs: number;
  /** Search also finds an entry by the names of its arguments, which are this schema's properties or `arguments`. */
  readonly inputSchema?: JsonSchema;
  readonly arguments?: readonly { readonly name: string }[];
  /** A resource's. */
  readonly uri?: string;
  /** Meant for an MCP App and not for a model, so the control tools leave it out. */
  readonly isAppOnly?: boolean;
  /** Set where the entry has a `checkAccess` of its own, and loads the code that holds it. */
  readonly loadGuard?: () => Promise<{ checkAccess?(account: Account): boolean | Promise<boolean> }>;
  /** Makes a call's result from what a middleware answers by itself. Default: as a tool's is made. */
  readonly resultFrom?: (call: never, produce: () => unknown) => Promise<object>;
}

/** Some of a catalog's entries, in its order. Callers with the same access share one, so it is a key for caches. */
export type Selection = readonly Entry[];

/** The host module's `credentials`, with its context. */
export type CredentialsHook = (name: string, account: Account) => Promise<HostCredentials>;

const MAX_REMEMBERED = 128;

/** One registry's entries, ready for look-ups. What is derived from them hangs from here, and goes with the registry. */
export class Catalog {
  readonly byPath = new Map<string, Entry>();
  readonly byWireName = new Map<string, Entry>();
  readonly nodeDescriptions: ReadonlyMap<string, string>;
  readonly #selections = new Map<string, Selection>();

  constructor(
    readonly registry: Registry,
    readonly entries: Selection,
    /** What the host module's `start` gave. */
    readonly context?: unknown,
    readonly credentialsOf?: CredentialsHook,
  ) {
    for (const entry of entries) {
      this.byPath.set(entry.path, entry);
      this.byWireName.set(entry.wireName, entry);
    }
    this.nodeDescriptions = new Map(registry.nodes.map(({ path, description }) => [path, description]));
  }

  /** `key` must spell out all that `select` depends on, so that a selection can be unused but never stale. */
  selection(key: string, select: () => Selection): Selection {
    const selection = this.#selections.get(key) ?? select();
    this.#selections.delete(key);
    this.#selections.set(key, selection);
    if (this.#selections.size > MAX_REMEMBERED) this.#selections.delete(this.#selections.keys().next().value as string);
    return selection;
  }
}
