import type { Core } from '../../core/core.js';
import type { Feature, Route } from '../../core/feature.js';
import { lazy } from '../../shared/lazy.js';

const load = lazy(() => import('./routes.js'));

/** The routes with which operators manage keys and mounts, and look at devices and the audit record. */
export function adminFeature(core: Core): Feature {
  const pattern = /^~admin(?:\/(.*))?$/s;
  const route = (method: Route['method']): Route => ({
    method,
    pattern,
    for: 'keys',
    serve: async (...asked) => (await load()).serveAdmin(core, ...asked),
  });
  return { routes: [route('GET'), route('POST')] };
}
