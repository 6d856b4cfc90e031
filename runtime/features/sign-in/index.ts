import type { Core } from '../../core/core.js';
import type { Feature } from '../../core/feature.js';
import { memoise } from '../../shared/lazy.js';
import type { AuthSettings } from '../../shared/registry-auth.js';
import { expand } from '../../shared/variables.js';

/** Sign-in with OAuth. Nothing more of it loads unless the registry has `auth`. */
export function signInFeature(core: Core): Feature {
  const env = { ...(core.options.env ?? process.env) };
  const load = memoise(async (auth: AuthSettings) => new (await import('./sign-in.js')).SignIn(auth, env));
  const current = () => core.catalog.registry.auth && load(core.catalog.registry.auth);
  const serving = () => (core.options.localAccount ? undefined : current());
  core.authenticator.findTokens = () => serving()?.then((signIn) => signIn.server());
  return {
    wellKnown: async (request) => (await serving())?.serveMetadata(request),
    onRegistry({ auth }) {
      const signIn = serving();
      const resource = signIn && auth ? expand(auth.resource, env) : '';
      core.publicHost = URL.canParse(resource) ? new URL(resource).hostname : undefined;
      void core.logFailure(signIn?.then((loaded) => loaded.logProblem(core.log)));
    },
    verify: async () => (await current())?.checks(core.options.registry) ?? [],
  };
}
