import type { Call } from '../../call/call.js';
import type { Core } from '../../core/core.js';
import type { Feature } from '../../core/feature.js';
import { matchesGlob } from '../../shared/glob.js';
import { lazy } from '../../shared/lazy.js';

const isLimited = ({ caller, view, path, request }: Call): boolean | undefined =>
  !request.action &&
  (caller.identity.rate !== undefined || view.catalog.registry.rateLimits?.some(({ glob }) => matchesGlob(glob, path)));

/** Rate limits, by key and by path. They come after access, so a hidden entry is not found at any rate. */
export function ratesFeature(core: Core): Feature {
  const limiter = lazy(async () => new (await import('./limiter.js')).Limiter(core));
  return {
    steps: [
      { stage: 'limits', run: (call, next) => (isLimited(call) ? limiter().then((it) => it.run(call, next)) : next()) },
    ],
  };
}
