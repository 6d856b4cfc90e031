import type { JSX } from 'preact';
import { AdminPage } from '../admin/admin-page.js';
import type { Info } from '../gateway/types.js';
import { useSession } from '../session.js';
import { ErrorView } from '../ui/parts.js';
import { ConnectPage } from './connect.js';
import { EntryPage } from './entry.js';
import { HistoryPage } from './history.js';
import { OperationsPage } from './operations.js';
import { Overview } from './overview.js';

interface Page {
  readonly name: string;
  /** No entry's path has a `~`. */
  readonly route: string;
  readonly View: (props: { section?: string }) => JSX.Element;
}

/** The pages beside the tree that this caller has a use for. */
export function pagesFor({ operations, operator }: Info): Page[] {
  return [
    { name: 'History', route: '~history', View: HistoryPage },
    ...(operations ? [{ name: 'Operations', route: '~operations', View: OperationsPage }] : []),
    { name: 'Connect', route: '~connect', View: ConnectPage },
    ...(operator ? [{ name: 'Admin', route: '~admin', View: AdminPage }] : []),
  ];
}

export function Screen({ route }: { route: string }): JSX.Element {
  const { info, tree } = useSession();
  const [first, section] = route.split('/');
  const page = pagesFor(info).find((each) => each.route === first);
  if (page) return <page.View section={section} />;
  // Anybody can write a link, so only a path that the gateway has named goes into a request.
  const node = tree.at(route);
  if (node?.kind === 'node') return <Overview node={node} />;
  // The key keeps one entry's form from being there to submit while the next one loads.
  if (node) return <EntryPage key={route} path={node.path} />;
  return (
    <article>
      <h1>Not found</h1>
      <ErrorView error={`There is nothing at "${route}" that you can see. If it is new, choose Refresh.`} />
    </article>
  );
}
