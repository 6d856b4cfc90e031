import type { Core } from '../../core/core.js';
import type { Feature } from '../../core/feature.js';
import type { UpstreamPool } from '../../providers/upstream.js';
import { lazy } from '../../shared/lazy.js';
import type { Listener } from '../../shared/listener.js';
import type { Upstream } from '../../shared/registry.js';
import { missingVariables } from '../../shared/variables.js';
import { loadValidation } from '../../validation/index.js';
import { loadHandlerProvider, providerStep } from './entry.js';

// Each provider's code is imported only here and only on first use, so that a bundle can leave it out.
const loadForwarding = lazy(() => import('../../core/forwarding.js'));
const loadHttp = lazy(() => import('../../providers/http.js'));

/** The steps that run a tool in a local handler, at a web API or on another MCP server. */
export function providersFeature(core: Core): Feature {
  const { log, limits, options } = core;
  const { maxResponseBytes } = limits;
  const env = { ...(options.env ?? process.env) };
  const keyring = lazy(async () => new (await import('../../providers/credentials/keyring.js')).Keyring(env));
  let upstreams: readonly Upstream[] = [];
  let pool: Promise<UpstreamPool> | undefined;
  const close = async (closing: typeof pool): Promise<void> => (await closing)?.close();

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
      providerStep('upstream', async (call, provider) => {
        const current = upstreams;
        pool ??= import('../../providers/upstream.js').then(({ createUpstreamPool }) =>
          createUpstreamPool(current, { env, cwd: options.directory ?? process.cwd(), maxResponseBytes, log }),
        );
        const isSigned = call.view.catalog.credentialsOf || current.some(({ auth }) => auth);
        const calling = pool;
        const credentials = isSigned ? (await keyring()).forUpstream(call, provider.upstream) : undefined;
        const send = async (listener?: Listener) => (await calling).call(call, provider, credentials, listener);
        const forwards = current.some(({ name, forward }) => name === provider.upstream && forward?.length);
        return { result: await (forwards ? (await loadForwarding()).forwarding(core, call, send) : send()) };
      }),
    ],
    onRegistry(registry) {
      const retired = pool;
      if (retired && JSON.stringify(upstreams) !== JSON.stringify(registry.upstreams)) {
        pool = undefined;
        // Calls that are running may still use the previous registry's upstreams.
        void core.admission.drained().then(() => core.logFailure(close(retired)));
      }
      upstreams = registry.upstreams;
      for (const message of missingVariables(registry, env)) log({ level: 'warn', event: 'variable_missing', message });
    },
    verify: async () => (await import('./verify.js')).providerChecks(core, env),
    close: () => close(pool),
  };
}
