import type { Rate } from '../../shared/rate.js';

/** A window opens with the first call that a bucket counts, and lasts for the rate's unit of time. */
export type Taking = { readonly windowEndsAt: number } | { readonly waitMs: number };

export interface Counters {
  /** Counts one call if its window has room, and otherwise says how long the window has left. */
  take(bucket: string, rate: Rate): Promise<Taking>;
  /** Undoes a `take`, unless its window has been replaced. */
  giveBack(bucket: string, windowEndsAt: number): Promise<void>;
  /** Forgets the windows that have ended. */
  sweep(): Promise<void>;
}

/** For a gateway with no store. */
export function memoryCounters(): Counters {
  const windows = new Map<string, { endsAt: number; used: number }>();
  return {
    async take(bucket, { count, windowMs }) {
      const now = performance.now();
      const latest = windows.get(bucket);
      const window = latest && latest.endsAt > now ? latest : { endsAt: now + windowMs, used: 0 };
      if (window.used >= count) return { waitMs: window.endsAt - now };
      window.used++;
      windows.set(bucket, window);
      return { windowEndsAt: window.endsAt };
    },
    async giveBack(bucket, windowEndsAt) {
      const window = windows.get(bucket);
      if (window?.endsAt === windowEndsAt) window.used--;
    },
    async sweep() {
      for (const [bucket, { endsAt }] of windows) if (endsAt <= performance.now()) windows.delete(bucket);
    },
  };
}
