import type { HostOption } from '../../../../runtime/authoring/host.js';
import { flagOf } from '../../../../runtime/shared/host-options.js';
import type { Registry } from '../../../../runtime/shared/registry.js';

/** Where settings arrive as variables, an option without `env` gets one: `readOnly` is TOOLWRIGHT_OPTION_READ_ONLY. */
export function variableOf(name: string, { env }: HostOption): string {
  return env ?? `TOOLWRIGHT_OPTION_${flagOf(name).slice(2).replaceAll('-', '_').toUpperCase()}`;
}

export function withOptionVariables(registry: Registry): Registry {
  const { host } = registry;
  if (!host) return registry;
  const options = Object.entries(host.options).map(([name, option]) => [
    name,
    { ...option, env: variableOf(name, option) },
  ]);
  return { ...registry, host: { ...host, options: Object.fromEntries(options) } };
}
