import type { IdentityAnswer } from '../authoring/identity.js';
import { GatewayError, UsageError } from '../shared/errors.js';
import { ACTIONS, Caller, type Identity, type Scope } from './caller.js';
import type { TokenChecker, TokenIdentity } from './token.js';

/** The part of a request that says who sent it. */
export interface Credentials {
  header(name: string): string | undefined;
  /** Made only for a host's `authenticate`. */
  toRequest(): Request;
}

export interface IdentityOptions {
  /** Brings the host's own identities, in place of stored keys. Return nothing for a 401, and throw for a 503. */
  readonly authenticate?: (request: Request) => IdentityAnswer;
  /**
   * Gives the present state of an identity that `authenticate` returned earlier, or nothing if it has lost its access.
   * It is asked before a queued call goes to its device. Default: the identity stays as it was at the call.
   */
  readonly refreshIdentity?: (identity: Identity) => IdentityAnswer;
  /** Lets every request in, with every path and these permissions. */
  readonly localAccount?: { readonly permissions?: readonly string[] };
}

export type IdentityHooks = Omit<IdentityOptions, 'localAccount'>;

/** The part of the store that says who may do what. */
interface AccessRecords {
  accessBySecret(secret: string): Promise<{ key?: Identity; unmounted: readonly string[] }>;
  unmounted(): Promise<string[]>;
}

/** Most bodies come a packet or two after their headers, and a host's check may be costly or use up a one-time token. */
const HOST_ANSWER_LASTS_MS = 100;

export class Authenticator {
  /** Gives nothing unless the registry has `auth`. */
  findTokens: () => Promise<TokenChecker> | undefined = () => undefined;
  #hooks: IdentityHooks | Promise<IdentityHooks>;
  readonly #local: Identity | undefined;

  constructor(
    { authenticate, refreshIdentity, localAccount }: IdentityOptions,
    private readonly findRecords: () => Promise<AccessRecords> | undefined,
  ) {
    if (authenticate && localAccount) throw new UsageError('Give `authenticate` or `localAccount`, not both.');
    if (refreshIdentity && !authenticate) throw new UsageError('`refreshIdentity` needs `authenticate`.');
    this.#hooks = { authenticate, refreshIdentity };
    this.#local = localAccount && {
      id: 'local',
      name: 'local',
      scopes: [{ effect: 'allow', glob: '**', actions: ACTIONS }],
      permissions: localAccount.permissions ?? [],
    };
  }

  /** Every request waits until `started` has called `use`, and is refused with its error if it rejects. */
  holdUntil(started: Promise<void>): void {
    this.#hooks = started.then(() => this.#hooks);
    this.#hooks.catch(() => {});
  }

  use(hooks: IdentityHooks): void {
    this.#hooks = hooks;
  }

  /** Without credentials, as on stdio, only a local account gets in. */
  async ofCaller(credentials: Credentials | undefined): Promise<Caller> {
    const { authenticate } = await this.#hooks;
    if (this.#local) return this.#withMounts(this.#local);
    if (!credentials) throw new GatewayError('unauthenticated', 'This transport carries no credentials.');
    return authenticate ? this.#ofHost(credentials) : this.#ofBearer(credentials);
  }

  /** A device is never the local account or a token, and may hold a stored key even where the host brings its own identities. */
  async ofDevice(credentials: Credentials): Promise<Caller> {
    const identity = await this.#askHost(credentials);
    return identity ? this.#withMounts(identity) : this.#ofKey(credentials);
  }

  /** Whoever else the gateway lets in, such as the local account or a host's identities. */
  ofStoredKey(credentials: Credentials): Promise<Caller> {
    return this.#ofKey(credentials);
  }

  /** The same caller, after a wait. */
  again({ identity, isStoredKey, token }: Caller, credentials?: Credentials, waitedMs = Infinity): Promise<Caller> {
    if (!credentials) return this.ofCaller(undefined);
    if (token) return this.#ofBearer(credentials);
    if (isStoredKey) return this.#ofKey(credentials);
    return identity === this.#local || waitedMs < HOST_ANSWER_LASTS_MS
      ? this.#withMounts(identity)
      : this.#ofHost(credentials);
  }

  /** A host's or a token's identity as it stands now. Nothing means that it has lost its access. */
  async refresh(recorded: Identity): Promise<Identity | null | undefined> {
    const { refreshIdentity } = await this.#hooks;
    if ('facts' in recorded) return (await this.findTokens())?.refresh(recorded as TokenIdentity);
    return refreshIdentity ? askHost(() => refreshIdentity(recorded)) : recorded;
  }

  async #askHost(credentials: Credentials): Promise<Identity | null | undefined> {
    const { authenticate } = await this.#hooks;
    return askHost(() => authenticate?.(credentials.toRequest()));
  }

  async #ofHost(credentials: Credentials): Promise<Caller> {
    const identity = await this.#askHost(credentials);
    if (!identity) throw new GatewayError('unauthenticated', 'The credentials are missing or were not accepted.');
    return this.#withMounts(identity);
  }

  /** A key is known by its prefix, so that its secret is never sent to the issuer. */
  async #ofBearer(credentials: Credentials): Promise<Caller> {
    const secret = bearerOf(credentials);
    const tokens = secret?.startsWith('twk_') ? undefined : await this.findTokens();
    if (!tokens) return this.#ofKey(credentials);
    if (!secret) throw tokens.unauthenticated();
    const token = await tokens.verify(secret);
    return new Caller(token.identity, (await this.#read((records) => records.unmounted())) ?? [], false, token);
  }

  async #ofKey(credentials: Credentials): Promise<Caller> {
    const secret = bearerOf(credentials);
    if (!secret) throw new GatewayError('unauthenticated', 'Send a key in the header `Authorization: Bearer KEY`.');
    const access = await this.#read((records) => records.accessBySecret(secret));
    if (!access?.key) throw new GatewayError('unauthenticated', 'The key is unknown, revoked or expired.');
    return new Caller(access.key, access.unmounted, true);
  }

  async #withMounts(identity: Identity): Promise<Caller> {
    return new Caller(identity, (await this.#read((records) => records.unmounted())) ?? [], false);
  }

  /** Undefined while there is no store. */
  #read<Value>(read: (records: AccessRecords) => Promise<Value>): Promise<Value> | undefined {
    return this.findRecords()?.then(read).catch(refuse);
  }
}

function bearerOf(credentials: Credentials): string | undefined {
  return /^Bearer +(\S+) *$/i.exec(credentials.header('authorization') ?? '')?.[1];
}

async function askHost(ask: () => IdentityAnswer): Promise<Identity | null | undefined> {
  try {
    const identity = await ask();
    return identity && checkIdentity(identity);
  } catch (cause) {
    // Not `unauthenticated`, on which devices and clients give up for good.
    throw new GatewayError('unavailable', 'The credentials could not be checked. Try again.', { cause });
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
