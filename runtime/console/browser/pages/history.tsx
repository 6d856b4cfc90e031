import type { JSX } from 'preact';
import { CallRow } from '../calls/call-row.js';
import { useSession } from '../session.js';
import { Empty, Note } from '../ui/parts.js';

export function HistoryPage(): JSX.Element {
  const { calls } = useSession();
  return (
    <article>
      <h1>History</h1>
      <Note>The calls that this tab has made. They are kept in its memory, so reloading the page forgets them.</Note>
      <h2 class="unseen">Calls</h2>
      {calls.all.length === 0 && <Empty>There are no calls yet.</Empty>}
      <div class="items">
        {calls.all.map((call) => (
          <CallRow key={call.id} call={call} />
        ))}
      </div>
    </article>
  );
}
