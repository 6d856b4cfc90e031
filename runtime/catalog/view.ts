import type { Caller, Identity } from '../identity/caller.js';
import { loadHandler } from '../providers/handler.js';
import { describeCause } from '../shared/causes.js';
import type { Log } from '../shared/log.js';
import { createCaller } from '../shared/paths.js';
import type { HandlerProvider, RegistryTool } from '../shared/registry.js';
import { timerDelay } from '../shared/timers.js';
import { isGuarded, type Selection, type ToolIndex } from './catalog.js';

/** Who is calling and what is out of service, as the store said for this request. */
export interface Grant {
  readonly identity: Identity;
  readonly unmounted: readonly string[];
  readonly isStoredKey: boolean;
}

/** MCP shows only what can be called. Plain HTTP also shows what can only be read. */
export type Visibility = 'callable' | 'readable';

/** A slow `checkAccess` holds up the whole list, so it gets less time than a call. */
const MAX_CHECK_MS = 5000;

/** The tree as one caller sees it. It lasts for one request, or on stdio for the run. */
export class Projection {
  readonly caller: Caller;
  #checks: Map<RegistryTool, Promise<boolean>> | undefined;

  constructor(
    readonly index: ToolIndex,
    private readonly grant: Grant,
    private readonly log: Log,
  ) {
    this.caller = createCaller(grant.identity, grant.unmounted, grant.isStoredKey);
  }

  /** Looks at this tool alone. */
  sees(tool: RegistryTool, visibility: Visibility): boolean | Promise<boolean> {
    return this.#isGranted(tool, visibility) && (!isGuarded(tool) || this.#checkAccess(tool));
  }

  async visible(visibility: Visibility): Promise<Selection> {
    const { identity, unmounted } = this.grant;
    const key = JSON.stringify([visibility, identity.scopes, identity.permissions, unmounted]);
    const granted = this.index.selection(key, () =>
      this.index.registry.tools.filter((tool) => this.#isGranted(tool, visibility)),
    );
    if (granted.guarded.length === 0) return granted;
    const verdicts = await Promise.all(granted.guarded.map((tool) => this.#checkAccess(tool)));
    const denied = new Set(granted.guarded.filter((_, at) => !verdicts[at]));
    if (denied.size === 0) return granted;
    return this.index.selection(key + verdicts.map(Number).join(''), () =>
      granted.tools.filter((tool) => !denied.has(tool)),
    );
  }

  #isGranted({ path, permissions }: RegistryTool, visibility: Visibility): boolean {
    const { caller } = this;
    return (
      caller.isMounted(path) &&
      caller.may('read', path) &&
      (visibility === 'readable' || caller.may('call', path)) &&
      permissions.every(caller.account.hasPermission)
    );
  }

  #checkAccess(tool: RegistryTool): Promise<boolean> {
    this.#checks ??= new Map();
    const check = this.#checks.get(tool) ?? this.#askHandler(tool);
    this.#checks.set(tool, check);
    return check;
  }

  async #askHandler(tool: RegistryTool): Promise<boolean> {
    let timer: NodeJS.Timeout | undefined;
    try {
      const handler = await loadHandler(tool.provider as HandlerProvider);
      const verdict = handler.checkAccess?.(this.caller.account);
      if (typeof verdict === 'boolean') return verdict;
      const overrun = new Promise<never>((_, reject) => {
        const limit = timerDelay(Math.min(tool.timeoutMs, MAX_CHECK_MS));
        timer = setTimeout(() => reject(new Error(`checkAccess gave no answer in ${limit} ms.`)), limit);
      });
      return (await Promise.race([verdict, overrun])) === true;
    } catch (error) {
      const key = this.grant.identity.id;
      this.log({ level: 'warn', event: 'access_check_failed', key, path: tool.path, cause: describeCause(error) });
      return false;
    } finally {
      clearTimeout(timer);
    }
  }
}
