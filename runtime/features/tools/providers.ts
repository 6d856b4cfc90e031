import type { Core } from '../../core/core.js';
import type { Feature } from '../../core/feature.js';
import { lazy } from '../../shared/lazy.js';
import { missingVariables } from '../../shared/variables.js';
import { loadValidation } from '../../validation/index.js';
import { loadHandlerProvider, providerStep } from './entry.js';
import { upstreamsOf } from './upstreams.js';

// Each provider's code is imported only here and only on first use, so that a bundle can leave it out.
const loadHttp = lazy(() => import('../../providers/http.js'));

/** The steps that run a tool in a local handler, at a web API or on another MCP server. */
export function providersFeature(core: Core): Feature {
  const { log, limits } = core;
  const { maxResponseBytes } = limits;
  const upstreams = upstreamsOf(core);
  const { env, keyring } = upstreams;

  return {
    steps: [
      providerStep('handler', async (call, provider) => {
        const { callHandler } = await loadHandlerProvider();
        call.interruptOnOverrun();
        return { result: await callHandler(call, provider) };
      }),
      providerStep('http', async (call, provider) => {
        const credentials = provider.auth === undefined ? undefined : (await keyring()).forWebApi(call, provider.auth);
        const result = await (await loadHttp()).callHttp(call, provider, { env, maxResponseBytes, credentials });
        return { result: await (await loadValidation()).prunedResult(call.entry, result) };
      }),
      providerStep('upstream', async (call, provider) => ({
        result: await upstreams.use(
          call.view,
          provider.upstream,
          (pool, ...rest) => pool.call(call, provider, ...rest),
          call,
        ),
      })),
    ],
    onRegistry(registry) {
      upstreams.replace(registry.upstreams);
      for (const message of missingVariables(registry, env)) log({ level: 'warn', event: 'variable_missing', message });
    },
    verify: async () => (await import('./verify.js')).providerChecks(core, env),
    close: upstreams.close,
  };
}
