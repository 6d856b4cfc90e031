import { setTimeout as sleep } from 'node:timers/promises';

const FIRST_MS = 100;
const LONGEST_MS = 10_000;

/** Waits longer after each failure, at random so that a fleet does not come back at one moment. Ends early on abort. */
export async function backOff(failures: number, signal: AbortSignal): Promise<void> {
  const ceiling = Math.min(FIRST_MS * 1.5 ** (failures - 1), LONGEST_MS);
  await sleep(ceiling * (0.5 + Math.random() / 2), undefined, { signal }).catch(() => undefined);
}
