import type { Core } from '../../core/core.js';
import type { Feature } from '../../core/feature.js';
import { GatewayError } from '../../shared/errors.js';
import type { Hosting } from './hosting.js';

/** The project's host module. Nothing more of it loads unless a registry has one. */
export function hostFeature(core: Core): Feature {
  let loading: Promise<Hosting> | undefined;
  let hosting: Hosting | undefined;
  const load = async (): Promise<Hosting> => (hosting = new (await import('./hosting.js')).Hosting(core));
  return {
    steps: (['log', 'middleware'] as const).map((stage) => ({
      stage,
      isFor: (entry) => hosting?.stepsOf(entry)[stage] !== undefined,
      run: (call, next) => hosting?.stepsOf(call.entry)[stage]?.(call, next) ?? next(),
    })),
    prepare(catalog, serve) {
      if (!loading && !catalog.registry.host) return undefined;
      loading ??= load();
      const served = loading.then((each) => each.adopt(catalog, serve));
      if (catalog === core.catalog) {
        const refusal = new GatewayError('unavailable', 'The server could not start. The cause is in the log.');
        core.authenticator.holdUntil(served.catch(() => Promise.reject(refusal)));
      }
      return served;
    },
    verify: async () => (loading ? [{ group: 'host', name: 'start', run: () => core.ready.then(() => []) }] : []),
    close: async () => (await loading)?.close(),
  };
}
