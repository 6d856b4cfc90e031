import type { JSX } from 'preact';
import type { BuildReport } from '../../../shared/build-report.js';
import type { Info } from '../gateway/types.js';
import { useSession } from '../session.js';
import { countOf } from '../tree/entry-tree.js';
import { useLoad } from '../ui/hooks.js';
import { Disclosure, TextView } from '../ui/parts.js';

const WATCH_PAUSE_MS = 1000;

/** Under --watch, follows each build: it refreshes the page after one, and says what is wrong with it. */
export function BuildNotice({ report: { id, isServed, warnings, text } }: { report: BuildReport }): JSX.Element | null {
  const { api, refresh } = useSession();
  const follow = async (): Promise<void> => {
    if ((await api.ask<Info>('~describe')).build?.id !== id) await refresh();
  };
  useLoad(follow, [], { afterMs: WATCH_PAUSE_MS, everyMs: WATCH_PAUSE_MS });
  if (!isServed) {
    return (
      <section class="notice stack" data-tone="bad" aria-label="Build">
        <p role="alert">
          <strong>The latest build failed.</strong> The gateway is still serving the last good build.
        </p>
        <TextView text={text} />
      </section>
    );
  }
  if (warnings === 0) return null;
  return (
    <Disclosure class="notice" summary={`The build has ${countOf(warnings, 'warning')}.`}>
      <TextView text={text} />
    </Disclosure>
  );
}
