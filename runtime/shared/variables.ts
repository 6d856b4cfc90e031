import { getOwn } from './json.js';
import type { HttpProvider, Registry, Upstream } from './registry.js';

export type Environment = Readonly<Record<string, string | undefined>>;

export const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;

/** One warning for each `${NAME}` that the registry needs and the environment lacks. The gateway logs them at start. */
export function missingVariables(registry: Registry, env: Environment): string[] {
  const users = new Map<string, string[]>();
  const note = (settings: Upstream | HttpProvider, user: string): void => {
    for (const name of unsetVariables(settings, env)) {
      if (!users.get(name)?.push(user)) users.set(name, [user]);
    }
  };
  for (const upstream of registry.upstreams) note(upstream, `the upstream "${upstream.name}"`);
  for (const { path, provider } of registry.tools) if (provider.kind === 'http') note(provider, `the tool "${path}"`);
  return [...users].map(([name, [first, ...others]]) => {
    const subject = others.length === 0 ? `${first} is` : `${first} and ${others.length} more are`;
    return `The environment variable ${name} is not set, so ${subject} unavailable. Set it and restart the gateway.`;
  });
}

export function variablesOf(settings: Upstream | HttpProvider): string[] {
  const texts =
    'url' in settings
      ? [settings.url, ...Object.values(settings.headers ?? {})]
      : [...settings.command, ...Object.values(settings.env ?? {})];
  return [...new Set(texts.flatMap((text) => Array.from(text.matchAll(VARIABLE), (match) => match[1] as string)))];
}

export function unsetVariables(settings: Upstream | HttpProvider, env: Environment): string[] {
  return variablesOf(settings).filter((name) => getOwn(env, name) === undefined);
}

/** One pass, so that a value which itself holds `${…}` stays as it is. */
export function expand(text: string, env: Environment): string {
  return text.replace(VARIABLE, (written, name: string) => getOwn(env, name) ?? written);
}
