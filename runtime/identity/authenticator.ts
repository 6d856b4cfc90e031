import type { Grant } from '../catalog/view.js';
import type { GatewayOptions } from '../core/options.js';
import { GatewayError, UsageError } from '../shared/errors.js';
import { localIdentity } from '../shared/paths.js';
import type { Store } from '../store/store.js';
import type { Identity, Scope } from './caller.js';

/** The part of a request that says who sent it. */
export interface Credentials {
  header(name: string): string | undefined;
  /** Made only for a host's `authenticate`. */
  toRequest(): Request;
}

/** Asked on each request until there is a store. */
export type StoreFinder = () => Promise<Store> | undefined;

export class Authenticator {
  #store: Store | undefined;
  readonly #authenticate: GatewayOptions['authenticate'];
  readonly #local: Identity | undefined;

  constructor(
    { store, authenticate, localAccount }: GatewayOptions,
    private readonly findStore?: StoreFinder,
  ) {
    if (!store && !authenticate && !localAccount) {
      throw new UsageError(
        'The gateway must know who is calling. Give it a `store` of keys, an `authenticate` function, or a ' +
          '`localAccount` to let every request in.',
      );
    }
    if (authenticate && localAccount) throw new UsageError('Give `authenticate` or `localAccount`, not both.');
    this.#store = store;
    this.#authenticate = authenticate;
    this.#local = localAccount && localIdentity(localAccount.permissions);
  }

  /** Without credentials, as on stdio, only a local account gets in. */
  async ofCaller(credentials: Credentials | undefined): Promise<Grant> {
    if (this.#local) return this.#withMounts(this.#local);
    if (!credentials) throw new GatewayError('unauthenticated', 'This transport carries no credentials.');
    if (!this.#authenticate) return this.#ofKey(credentials);
    const identity = await this.#askHost(credentials);
    if (!identity) throw new GatewayError('unauthenticated', 'The credentials are missing or were not accepted.');
    return this.#withMounts(identity);
  }

  /** A device is never the local account, and may hold a stored key even where the host brings its own identities. */
  async ofDevice(credentials: Credentials): Promise<Grant> {
    const identity = await this.#askHost(credentials);
    return identity ? this.#withMounts(identity) : this.#ofKey(credentials);
  }

  async #askHost(credentials: Credentials): Promise<Identity | null | undefined> {
    try {
      const identity = await this.#authenticate?.(credentials.toRequest());
      return identity && checkIdentity(identity);
    } catch (cause) {
      // Not `unauthenticated`, on which devices and clients give up for good.
      throw new GatewayError('unavailable', 'The credentials could not be checked. Try again.', { cause });
    }
  }

  async #ofKey(credentials: Credentials): Promise<Grant> {
    const secret = /^Bearer +(\S+) *$/i.exec(credentials.header('authorization') ?? '')?.[1];
    if (!secret) throw new GatewayError('unauthenticated', 'Send a key in the header `Authorization: Bearer KEY`.');
    const store = this.#store ?? (await this.#lateStore());
    const access = await store?.accessBySecret(secret).catch(refuse);
    if (!access?.key) throw new GatewayError('unauthenticated', 'The key is unknown, revoked or expired.');
    return { identity: access.key, unmounted: access.unmounted, isStoredKey: true };
  }

  async #withMounts(identity: Identity): Promise<Grant> {
    const store = this.#store ?? (await this.#lateStore());
    const unmounted = store ? await store.unmounted().catch(refuse) : [];
    return { identity, unmounted, isStoredKey: false };
  }

  #lateStore(): Promise<Store> | undefined {
    return this.findStore?.()?.then((store) => {
      this.#store = store;
      return store;
    }, refuse);
  }
}

function refuse(cause: unknown): never {
  throw new GatewayError('unavailable', 'The store cannot be read, so every request is refused.', { cause });
}

/** Untyped code may return anything, and a string in place of a list would match by substring. */
function checkIdentity(identity: Identity): Identity {
  const { id, scopes, permissions } = identity;
  const isScope = ({ effect, glob, actions }: Scope): boolean =>
    (effect === 'allow' || effect === 'deny') && typeof glob === 'string' && Array.isArray(actions);
  if (typeof id === 'string' && Array.isArray(permissions) && Array.isArray(scopes) && scopes.every(isScope)) {
    return identity;
  }
  throw new Error('`authenticate` must return { id, name, scopes: [{ effect, glob, actions }], permissions: [] }.');
}
