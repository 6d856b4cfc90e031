import { createContext } from 'preact';
import { useContext, useState } from 'preact/hooks';
import type { Calls } from './calls/calls.js';
import type { Destination } from './calls/snippets.js';
import type { Api } from './gateway/api.js';
import type { Info } from './gateway/types.js';
import type { EntryTree } from './tree/entry-tree.js';

export interface Confirmation {
  readonly title: string;
  readonly text: string;
  /** Shown as JSON. */
  readonly value?: unknown;
  /** The label of the button that says yes. */
  readonly action: string;
}

/** Undefined if the user could not be asked, because another question is open. */
export type Confirm = (confirmation: Confirmation) => Promise<boolean | undefined>;

/** What every page may use, once the gateway has let the user in. */
export interface Session {
  readonly api: Api;
  readonly info: Info;
  /** A new one after each refresh, so a page that loads something has it among its inputs. */
  readonly tree: EntryTree;
  readonly calls: Calls;
  /** What the user has typed, by form. It lasts until the key is forgotten or the tab is reloaded. */
  readonly kept: Map<string, unknown>;
  readonly confirm: Confirm;
  refresh(): Promise<void>;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  return useContext(SessionContext) as Session;
}

/** For text that is used outside this page. A user whom the host knows by a cookie has no key here, but needs one there. */
export function useDestination(): Destination {
  const { api, info } = useSession();
  return { base: api.base, needsKey: api.hasKey || info.account.id !== 'local' };
}

/** State that is still there when the user comes back to the page. */
export function useKept<Value>(name: string, initial: Value): [Value, (value: Value) => void] {
  const { kept } = useSession();
  const [, redraw] = useState({});
  const set = (value: Value): void => {
    kept.set(name, value);
    redraw({});
  };
  return [kept.has(name) ? (kept.get(name) as Value) : initial, set];
}
