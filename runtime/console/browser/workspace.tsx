import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Calls } from './calls/calls.js';
import type { Api } from './gateway/api.js';
import type { Info, TreeNode } from './gateway/types.js';
import { BuildNotice } from './pages/build-notice.js';
import { pagesFor, Screen } from './pages/screen.js';
import { type Confirm, SessionContext } from './session.js';
import { EntryTree } from './tree/entry-tree.js';
import { Finder } from './tree/finder.js';
import { ConfirmDialog } from './ui/dialog.js';
import { useAction } from './ui/hooks.js';
import { Icon } from './ui/icon.js';
import { ErrorView } from './ui/parts.js';

const HOME = '#';

interface Snapshot {
  readonly info: Info;
  readonly tree: EntryTree;
}

/** One stay behind the gate, with one key. */
export interface Visit {
  readonly api: Api;
  readonly first: Snapshot;
  readonly calls: Calls;
  readonly kept: Map<string, unknown>;
}

export async function loadSnapshot(api: Api): Promise<Snapshot> {
  // In this order, so that the tree is never older than the build that `info` names.
  const info = await api.ask<Info>('~describe');
  return { info, tree: new EntryTree(await api.ask<TreeNode>('~tree')) };
}

/** The page once the gateway has let the user in. The fragment of the URL says what the main pane shows. */
export function Workspace({ visit, onForget }: { visit: Visit; onForget(): void }): JSX.Element {
  const { api, first, calls, kept } = visit;
  const [{ info, tree }, setSnapshot] = useState(first);
  const [route, setRoute] = useState(location.hash.slice(1));
  const [isBrowsing, setIsBrowsing] = useState(false);
  const [confirm, dialog] = useConfirm();
  const [, redraw] = useState({});
  const main = useRef<HTMLElement>(null);
  const refreshing = useAction();
  const refresh = async (): Promise<void> => setSnapshot(await loadSnapshot(api));
  calls.onChange = () => redraw({});

  useLayoutEffect(() => {
    const follow = (): void => setRoute(location.hash.slice(1));
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  useEffect(() => {
    document.title = [route.replace('~', ''), info.name].filter(Boolean).join(' · ');
    main.current?.scrollTo(0, 0);
    setIsBrowsing(false);
    return () => {
      document.title = 'Toolwright console';
    };
  }, [route, info.name]);

  const pages = pagesFor(info);
  const isBrowse = !route.startsWith('~');
  return (
    <SessionContext.Provider value={{ api, info, tree, calls, kept, confirm, refresh }}>
      <div class="workspace" data-browsing={isBrowsing || route === ''}>
        <header>
          <a class="brand" href={HOME}>
            <Icon name="logo" />
            {info.name}
          </a>
          <nav class="tabs" aria-label="Pages">
            <a href={HOME} aria-current={isBrowse && 'page'}>
              Browse
            </a>
            {pages.map(({ name, route: at }) => (
              <a key={at} href={`#${at}`} aria-current={route.split('/')[0] === at && 'page'}>
                {name}
              </a>
            ))}
          </nav>
          <div class="actions">
            <span class="note account">as {info.account.name}</span>
            <button type="button" aria-disabled={refreshing.isBusy} onClick={() => refreshing.run(refresh)}>
              Refresh
            </button>
            {api.hasKey && (
              <button type="button" onClick={onForget}>
                Forget key
              </button>
            )}
          </div>
        </header>
        <Finder selected={route} onBrowse={setIsBrowsing} />
        <main ref={main} tabIndex={-1}>
          <ErrorView error={refreshing.error} onRetry={() => refreshing.run(refresh)} />
          {info.build && <BuildNotice report={info.build} />}
          <Screen route={route} />
        </main>
      </div>
      {dialog}
    </SessionContext.Provider>
  );
}

/** One question at a time. Another that comes meanwhile is not asked, so it cannot take the first one's yes. */
function useConfirm(): [Confirm, JSX.Element | undefined] {
  const [dialog, setDialog] = useState<JSX.Element>();
  const isAsking = useRef(false);
  const confirm: Confirm = async (confirmation) => {
    if (isAsking.current) return undefined;
    isAsking.current = true;
    const isYes = await new Promise<boolean>((answer) =>
      setDialog(<ConfirmDialog key={Math.random()} {...confirmation} answer={answer} />),
    );
    isAsking.current = false;
    setDialog(undefined);
    return isYes;
  };
  return [confirm, dialog];
}
