import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { useSession } from '../session.js';
import { type Loaded, useLoad } from './hooks.js';

/** One page of a route that takes a `cursor`, kept up to date, and the buttons that lead to the others. */
export function usePages<Page>(
  route: string,
  labels: [back: string, on: string],
  everyMs?: number,
): [Loaded<Page>, JSX.Element] {
  const { api, tree } = useSession();
  /** One for each page before the one that is shown. */
  const [cursors, setCursors] = useState<readonly string[]>([]);
  const cursor = cursors.at(-1);
  const query = cursor ? `?${new URLSearchParams({ cursor })}` : '';
  const loaded = useLoad(() => api.ask<Page & { nextCursor?: string }>(route + query), [route, cursor, tree], {
    everyMs,
  });
  const next = loaded.value?.nextCursor;
  const buttons = (
    <div class="actions" hidden={!cursor && !next}>
      <button type="button" aria-disabled={!cursor} onClick={() => setCursors(cursors.slice(0, -1))}>
        {labels[0]}
      </button>
      <button
        type="button"
        aria-disabled={!next}
        onClick={() => next && next !== cursor && setCursors([...cursors, next])}
      >
        {labels[1]}
      </button>
    </div>
  );
  return [loaded, buttons];
}
