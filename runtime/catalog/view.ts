import type { Credentials } from '../identity/authenticator.js';
import type { Caller, Visibility } from '../identity/caller.js';
import { memoise } from '../shared/lazy.js';
import { describeCause, type Log } from '../shared/log.js';
import type { Catalog, Entry, Selection } from './catalog.js';

/** A slow `checkAccess` holds up the whole list, so it gets less time than a call. */
const MAX_CHECK_MS = 5000;

const guardedIn = memoise((selection: Selection) => selection.filter((entry) => entry.loadGuard));

export interface ViewRequest {
  readonly id: string;
  readonly transport: 'http' | 'stdio' | 'attach';
  /** Absent on a transport that has no headers. */
  readonly credentials?: Credentials;
  /** True for an HTTP request that came before the gateway began to stop. */
  readonly isAccepted?: boolean;
}

/** The catalog as one caller sees it. It lasts for one request. */
export class View {
  #checks: Map<Entry, Promise<boolean>> | undefined;

  constructor(
    readonly catalog: Catalog,
    readonly caller: Caller,
    private readonly write: Log,
    readonly request: ViewRequest,
    readonly resourceUpdated?: (uri: string, owner: string) => Promise<void>,
  ) {}

  /** Writes a line that carries the request's id. */
  readonly log: Log = (entry) => this.write({ ...entry, requestId: this.request.id });

  /** Looks at this entry alone. */
  sees(entry: Entry, visibility: Visibility): boolean | Promise<boolean> {
    return this.caller.isGranted(entry, visibility) && (!entry.loadGuard || this.#checkAccess(entry));
  }

  /** By mounts, scopes and permissions alone. Pass those that matter to `admitted`, which asks their `checkAccess`. */
  granted(visibility: Visibility): Selection {
    const { catalog, caller } = this;
    return catalog.selection(this.#keyOf(visibility), () =>
      catalog.entries.filter((each) => caller.isGranted(each, visibility)),
    );
  }

  /** The same selection, if no `checkAccess` in it denies. */
  async admitted(entries: Selection): Promise<Selection> {
    const guarded = guardedIn(entries);
    const verdicts = await Promise.all(guarded.map((entry) => this.#checkAccess(entry)));
    const denied = new Set(guarded.filter((_, at) => !verdicts[at]));
    return denied.size === 0 ? entries : entries.filter((entry) => !denied.has(entry));
  }

  /** All that the caller sees, as a selection that is shared with callers who see the same. */
  async visible(visibility: Visibility): Promise<Selection> {
    const granted = this.granted(visibility);
    const admitted = await this.admitted(granted);
    if (admitted === granted) return granted;
    const paths = guardedIn(admitted).map(({ path }) => path);
    return this.catalog.selection(`${this.#keyOf(visibility)} ${paths}`, () => admitted);
  }

  #keyOf(visibility: Visibility): string {
    const { identity, unmounted, token } = this.caller;
    if (token) return `${visibility} ${token.access.key} ${JSON.stringify(unmounted)}`;
    // Without a token there is no step-up, so both share one selection.
    return JSON.stringify([visibility === 'readable', identity.scopes, identity.permissions, unmounted]);
  }

  #checkAccess(entry: Entry): Promise<boolean> {
    this.#checks ??= new Map();
    const check = this.#checks.get(entry) ?? this.#askGuard(entry);
    this.#checks.set(entry, check);
    return check;
  }

  async #askGuard({ path, timeoutMs, loadGuard }: Entry): Promise<boolean> {
    const { account } = this.caller;
    let timer: NodeJS.Timeout | undefined;
    try {
      const verdict = (await loadGuard?.())?.checkAccess?.(account);
      if (typeof verdict === 'boolean') return verdict;
      const overrun = new Promise<never>((_, reject) => {
        const limit = Math.min(timeoutMs, MAX_CHECK_MS);
        timer = setTimeout(() => reject(new Error(`checkAccess gave no answer in ${limit} ms.`)), limit);
      });
      return (await Promise.race([verdict, overrun])) === true;
    } catch (error) {
      const key = this.caller.identity.id;
      this.log({ level: 'warn', event: 'access_check_failed', key, path, cause: describeCause(error) });
      return false;
    } finally {
      clearTimeout(timer);
    }
  }
}
