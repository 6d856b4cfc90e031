/** A timer set for longer fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export function timerDelay(milliseconds: number): number {
  return Math.min(milliseconds, LONGEST_TIMER_MS);
}
