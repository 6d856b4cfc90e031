import { messageOf, UsageError } from './errors.js';
import { getOwn } from './json.js';
import { memoise } from './lazy.js';
import type { HttpProvider, Registry } from './registry.js';

export type Environment = Readonly<Record<string, string | undefined>>;

export const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;

const MAX_FILE_BYTES = 1024 * 1024;

/** One warning for each `${NAME}` that the registry needs and the environment lacks. The gateway logs them at start. */
export function missingVariables(registry: Registry, env: Environment): string[] {
  const users = new Map<string, string[]>();
  const note = (settings: unknown, user: string): void => {
    for (const name of unsetVariables(settings, env)) {
      if (!users.get(name)?.push(user)) users.set(name, [user]);
    }
  };
  for (const upstream of registry.upstreams) note(upstream, `the upstream "${upstream.name}"`);
  for (const [name, auth] of Object.entries(registry.credentials ?? {})) note(auth, `the web API "${name}"`);
  for (const { path, provider } of registry.tools) if (provider.kind === 'http') note(provider, `the tool "${path}"`);
  return [...users].map(([name, [first, ...others]]) => {
    const subject = others.length === 0 ? `${first} is` : `${first} and ${others.length} more are`;
    const reason = whyUnset(env, name) ?? `The environment variable ${name} is not set`;
    return `${reason}, so ${subject} unavailable. Set it and restart the gateway.`;
  });
}

/** The variables in every string of some settings, at any depth. */
export function variablesOf(settings: unknown): string[] {
  if (typeof settings === 'string') return Array.from(settings.matchAll(VARIABLE), (match) => match[1] as string);
  // The rest of a request's plan is plain text, which an OpenAPI document may have chosen.
  const { kind, url, headers, query } = (settings ?? {}) as Partial<HttpProvider>;
  const parts = kind === 'http' && url ? [url, headers, query] : Object.values(settings ?? {});
  return [...new Set(parts.flatMap(variablesOf))];
}

export function unsetVariables(settings: unknown, env: Environment): string[] {
  return variablesOf(settings).filter((name) => variableValue(env, name) === undefined);
}

/** One pass, so that a value which itself holds `${…}` stays as it is. */
export function expand(text: string, env: Environment): string {
  return text.replace(VARIABLE, (written, name: string) => variableValue(env, name) ?? written);
}

/** A file is read once, so that what is redacted is what was sent. */
const filesOf = memoise((_env: Environment) => new Map<string, string>());

/** The value of `${NAME}`. NAME wins over NAME_FILE, which may be an unrelated variable such as LOG_FILE. */
export function variableValue(env: Environment, name: string): string | undefined {
  return getOwn(env, spellingOf(env, name)) ?? (whyUnset(env, name) ? undefined : fileValue(env, name));
}

/** Windows ignores the case of a variable's name, so PATH is there as `Path`. A copy of `process.env` does not. */
function spellingOf(env: Environment, name: string): string {
  if (globalThis.process?.platform !== 'win32' || Object.hasOwn(env, name)) return name;
  return Object.keys(env).find((each) => each.toUpperCase() === name.toUpperCase()) ?? name;
}

/** What is wrong with the file that stands in for NAME, as a clause. Undefined if there is none, or it can be read. */
export function whyUnset(env: Environment, name: string): string | undefined {
  try {
    return void fileValue(env, name);
  } catch (error) {
    return messageOf(error).slice(0, -1);
  }
}

/** The secret in NAME, or in the file that NAME_FILE names. */
export function readSecret(env: Environment, name: string): string | undefined {
  const text = getOwn(env, name);
  if (text && getOwn(env, `${name}_FILE`))
    throw new UsageError(`Both ${name} and ${name}_FILE are set. Keep one of them.`);
  return readFileOf(env, name) ?? text;
}

function fileValue(env: Environment, name: string): string | undefined {
  const value = filesOf(env).get(name) ?? readFileOf(env, name);
  if (value !== undefined) filesOf(env).set(name, value);
  return value;
}

/** The messages leave out the path, which may be the secret itself in the wrong variable. */
function readFileOf(env: Environment, name: string): string | undefined {
  const path = getOwn(env, `${name}_FILE`);
  if (!path) return undefined;
  let problem = 'is empty';
  try {
    const bytes = startOfFile(path, MAX_FILE_BYTES + 1);
    if (bytes.length > MAX_FILE_BYTES) problem = 'is larger than 1 MiB';
    else {
      const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/(?<![\r\n])[\r\n]+$/, '');
      if (text !== '') return text;
    }
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    problem = code === 'ERR_ENCODING_INVALID_ENCODED_DATA' ? 'is not UTF-8 text' : `cannot be read (${code})`;
  }
  throw new UsageError(`The file that ${name}_FILE names ${problem}.`);
}

/** A pipe or a device has no size to look at, and may have no end. */
function startOfFile(path: string, maxBytes: number): Uint8Array {
  // Not imported, so that a runtime without files can load this module.
  const { closeSync, openSync, readSync } = process.getBuiltinModule('node:fs');
  const bytes = new Uint8Array(maxBytes);
  const file = openSync(path, 'r');
  try {
    let size = 0;
    for (let read = -1; read !== 0; size += read) read = readSync(file, bytes, size, maxBytes - size, null);
    return bytes.subarray(0, size);
  } finally {
    closeSync(file);
  }
}
