import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { Calls } from './calls/calls.js';
import { Api, isRefusal } from './gateway/api.js';
import { SignIn, Unreachable } from './pages/sign-in.js';
import { loadSnapshot, type Visit, Workspace } from './workspace.js';

type Stage =
  | { readonly at: 'start' }
  | { readonly at: 'unreachable' | 'sign-in'; readonly problem?: unknown }
  | { readonly at: 'inside'; readonly visit: Visit };

/** Decides between the workspace and the pages that lead to it. */
export function Gate({ base }: { base: string }): JSX.Element | null {
  const [stage, setStage] = useState<Stage>({ at: 'start' });
  /** A token may expire in the middle of the work, and its owner gets that work back with the next one. */
  const last = useRef<Visit>(undefined);

  const enter = async (key?: string): Promise<void> => {
    const api = new Api(base, key);
    const first = await loadSnapshot(api);
    const isBack = last.current?.first.info.account.id === first.info.account.id;
    if (!isBack) last.current?.calls.close();
    const { calls = new Calls(), kept = new Map() } = (isBack && last.current) || {};
    const visit = { api, first, calls, kept };
    api.onRefused = (problem) => last.current === visit && setStage({ at: 'sign-in', problem });
    last.current = visit;
    setStage({ at: 'inside', visit });
  };
  // A gateway under --no-auth, or a host that knows its user by a cookie, needs no key.
  const tryWithoutKey = (): Promise<void> =>
    enter().catch((problem: unknown) =>
      setStage(isRefusal(problem) ? { at: 'sign-in' } : { at: 'unreachable', problem }),
    );
  const forget = (): void => {
    last.current?.calls.close();
    last.current = undefined;
    setStage({ at: 'sign-in' });
  };
  useEffect(() => void tryWithoutKey(), []);

  if (stage.at === 'start') return null;
  if (stage.at === 'inside') return <Workspace visit={stage.visit} onForget={forget} />;
  if (stage.at === 'unreachable') return <Unreachable problem={stage.problem} retry={tryWithoutKey} />;
  return <SignIn problem={stage.problem} enter={enter} />;
}
