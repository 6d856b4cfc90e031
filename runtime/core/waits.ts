import { GatewayError } from '../shared/errors.js';
import { memoise } from '../shared/lazy.js';
import { timerDelay } from '../shared/timers.js';
import type { Core } from './core.js';

/** By caller. No call is running while its client thinks, so admission does not count these. */
const waitsIn = memoise((_core: Core) => new Map<string, number>());

/**
 * Bounds a wait for a client's answers: `giveUp` is called when its time is up or the gateway stops. Throws if the wait
 * may not begin, and otherwise returns the function that ends it. With a `caller`, it counts against that one's limit.
 */
export function beginWait(core: Core, caller: string | undefined, giveUp: (reason: GatewayError) => void): () => void {
  const { stopping, limits } = core;
  const stopped = (): GatewayError =>
    new GatewayError('result_unknown', 'The gateway stopped while the call needed an answer.');
  if (stopping.aborted) throw stopped();
  const uncount = caller === undefined ? undefined : countWait(core, caller);

  const seconds = limits.elicitationSeconds;
  const onTimeout = (): void =>
    giveUp(new GatewayError('timeout', `The client did not answer within ${seconds} seconds.`));
  const onStop = (): void => giveUp(stopped());
  const timer = setTimeout(onTimeout, timerDelay(seconds * 1000));
  stopping.addEventListener('abort', onStop);
  let hasEnded = false;
  return () => {
    if (hasEnded) return;
    hasEnded = true;
    clearTimeout(timer);
    stopping.removeEventListener('abort', onStop);
    uncount?.();
  };
}

function countWait(core: Core, caller: string): () => void {
  const waits = waitsIn(core);
  const count = waits.get(caller) ?? 0;
  // Not `rate_limited`, which promises that nothing has run.
  if (count >= core.limits.maxConcurrentCalls)
    throw new GatewayError('tool_error', `This key is at its limit of ${count} calls that wait for an answer.`);
  waits.set(caller, count + 1);
  return () => {
    const left = (waits.get(caller) ?? 1) - 1;
    if (left === 0) waits.delete(caller);
    else waits.set(caller, left);
  };
}
