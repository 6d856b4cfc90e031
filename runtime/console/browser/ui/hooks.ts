import { useEffect, useRef, useState } from 'preact/hooks';

export interface Loaded<Value> {
  /** The last good answer. It stays while a new one loads, and after a failure. */
  readonly value?: Value;
  readonly error?: unknown;
  reload(): void;
}

interface Timing<Value> {
  /** The pause before the first request, so that typing does not send one for each key. */
  readonly afterMs?: number;
  /** The pause between requests, for an answer that changes. A hidden tab sends none. */
  readonly everyMs?: number;
  /** Ends those requests with the first answer for which it is false. */
  mayChange?(value: Value): boolean;
}

/** Loads again whenever one of `inputs` changes. An answer to earlier inputs is dropped. */
export function useLoad<Value>(
  load: () => Promise<Value>,
  inputs: readonly unknown[],
  { afterMs = 0, everyMs, mayChange = () => true }: Timing<Value> = {},
): Loaded<Value> {
  const [state, setState] = useState<{ value?: Value; error?: unknown }>({});
  const [reloads, setReloads] = useState(0);
  const latest = useRef(load);
  latest.current = load;
  useEffect(() => {
    let isCurrent = true;
    const step = async (isFirst: boolean): Promise<void> => {
      try {
        if (isFirst || !document.hidden) {
          const value = await latest.current();
          if (isCurrent) setState({ value });
          if (!mayChange(value)) return;
        }
      } catch (error) {
        if (isCurrent) setState(({ value }) => ({ value, error }));
      }
      if (isCurrent && everyMs) timer = setTimeout(step, everyMs, false);
    };
    let timer = setTimeout(step, afterMs, true);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [...inputs, reloads]);
  return { ...state, reload: () => setReloads((count) => count + 1) };
}

export interface Action {
  readonly isBusy: boolean;
  /** It stays until the next attempt, whatever is loaded meanwhile. */
  readonly error?: unknown;
  /** Does nothing while the last run is going on, or has only just begun. */
  run(work: () => Promise<unknown>): void;
}

/** A double tap is not always reported as one, and quick work can end between its halves. */
export const DOUBLE_PRESS_MS = 350;

/** Work that changes something, and so must not be done twice for one press. */
export function useAction(): Action {
  const [state, setState] = useState<{ isBusy: boolean; error?: unknown }>({ isBusy: false });
  const isLocked = useRef(false);
  return {
    ...state,
    async run(work) {
      if (isLocked.current) return;
      isLocked.current = true;
      setState({ isBusy: true });
      const pause = new Promise((resolve) => setTimeout(resolve, DOUBLE_PRESS_MS));
      await work().catch((error: unknown) => setState({ isBusy: true, error }));
      await pause;
      isLocked.current = false;
      setState(({ error }) => ({ isBusy: false, error }));
    },
  };
}

/** Makes one press of each double click and each held Enter, on every button of the page. */
export function ignoreRepeatedPresses(): void {
  const ignore = (event: Event): void => {
    event.preventDefault();
    event.stopPropagation();
  };
  const isOn = ({ target }: Event, selector: string): boolean =>
    target instanceof Element && !!target.closest(selector);
  addEventListener(
    'click',
    (event) => event.detail > 1 && isOn(event, 'button:not([data-repeats])') && ignore(event),
    true,
  );
  addEventListener(
    'keydown',
    (event) =>
      event.repeat && event.key === 'Enter' && !event.shiftKey && !isOn(event, 'textarea.json') && ignore(event),
    true,
  );
}
