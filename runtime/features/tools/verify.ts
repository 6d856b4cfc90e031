import type { Core } from '../../core/core.js';
import { handlerCheck } from '../../providers/handler-check.js';
import type { Check } from '../../shared/check.js';
import type { Registry } from '../../shared/registry.js';
import { type Environment, unsetVariables, variablesOf, whyUnset } from '../../shared/variables.js';
import { validatorsOf } from '../../validation/load.js';

export function validatorChecks({ tools }: Registry): Check[] {
  return tools.map((tool) => ({ group: 'validators', name: tool.path, run: () => validatorsOf(tool).then(() => []) }));
}

/** What the providers need in order to answer a call. */
export function providerChecks(core: Core, env: Environment): Check[] {
  const { registry } = core.catalog;
  const handlers = registry.tools.flatMap(({ path, provider }) =>
    provider.kind === 'handler' ? handlerCheck(path, provider) : [],
  );
  return [
    ...handlers,
    ...variableChecks(registry, env),
    ...credentialChecks(registry, env),
    ...upstreamChecks(core, env),
  ];
}

function credentialChecks({ credentials = {} }: Registry, env: Environment): Check[] {
  return Object.entries(credentials).flatMap(([name, auth]) => {
    if (auth === 'host' || !('clientCredentials' in auth)) return [];
    const run = async () => new (await import('../../providers/credentials/keyring.js')).Keyring(env).problems(auth);
    return [{ group: 'credentials', name, run }];
  });
}

function variableChecks({ upstreams, tools, credentials = {} }: Registry, env: Environment): Check[] {
  const users: (readonly [string, unknown])[] = [
    ...Object.entries(credentials).map(([name, auth]) => [`the web API "${name}"`, auth] as const),
    ...upstreams.map((upstream) => [`the upstream "${upstream.name}"`, upstream] as const),
    ...tools.flatMap(({ path, provider }) =>
      provider.kind === 'http' ? [[`the tool "${path}"`, provider] as const] : [],
    ),
  ];
  const checks = users.flatMap(([user, settings]) =>
    variablesOf(settings).map((name): [string, Check] => {
      const isUnset = unsetVariables(settings, env).includes(name);
      const problems = isUnset ? [`${whyUnset(env, name) ?? 'It is not set'}, and ${user} needs it.`] : [];
      return [name, { group: 'variables', name, run: () => problems }];
    }),
  );
  return [...new Map(checks).values()];
}

function upstreamChecks({ catalog, options, limits }: Core, env: Environment): Check[] {
  const { tools, resources = [], prompts = [] } = catalog.registry;
  const names = [...tools, ...resources, ...prompts].flatMap(({ provider }) =>
    provider.kind === 'upstream' ? [provider.upstream] : [],
  );
  const surroundings = { env, cwd: options.directory ?? process.cwd(), maxResponseBytes: limits.maxResponseBytes };
  return Array.from(new Set(names), (name) => ({
    group: 'upstreams',
    name: name ?? '(none)',
    async run() {
      const isServed = ({ provider }: { provider: { kind: string; upstream?: string } }): boolean =>
        provider.kind === 'upstream' && provider.upstream === name;
      const served = {
        tools: tools.filter(isServed),
        resources: resources.filter(isServed),
        prompts: prompts.filter(isServed),
      };
      const upstream = catalog.registry.upstreams.find((each) => each.name === name);
      if (!upstream)
        return Object.values(served)
          .flat()
          .map(({ path }) => `No upstream serves "${path}". Name one as \`upstream\` on its source.`);
      const { auth } = upstream;
      const needsCaller = typeof auth === 'object' ? 'tokenExchange' in auth : catalog.credentialsOf !== undefined;
      const { verifyUpstream } = await import('../../providers/verify-upstream.js');
      return verifyUpstream(upstream, served, surroundings, needsCaller);
    },
  }));
}
