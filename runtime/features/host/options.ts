// Gives each option its value: what was given, or else its variable, or else its default.
import type { HostOption, HostOptions, HostSettings } from '../../authoring/host.js';
import type { HostValues } from '../../core/options.js';
import { shorten, UsageError } from '../../shared/errors.js';
import { expectedOf, fileVariableOf, flagOf } from '../../shared/host-options.js';
import { getOwn } from '../../shared/json.js';
import { markInexact } from '../../shared/numbers.js';
import type { HostInterface } from '../../shared/registry.js';
import { type Environment, readSecret } from '../../shared/variables.js';
import type { HostSecrets } from './secrets.js';

interface Found {
  /** Where the value came from, as a message names it. */
  readonly source: string;
  readonly value: unknown;
}

const BOOLEANS: Readonly<Record<string, boolean>> = {
  ...{ true: true, 1: true, yes: true, on: true },
  ...{ false: false, 0: false, no: false, off: false },
};

/** Throws one `UsageError` with every problem. It tells `secrets` of each secret value. */
export function readSettings(
  { options: declared, args: wanted }: HostInterface,
  { options: given = {}, args = [], areFlags }: HostValues,
  env: Environment,
  secrets: HostSecrets,
): HostSettings<HostOptions> {
  const spell = (name: string): string => (areFlags ? flagOf(name) : `host.options.${name}`);
  const problems = Object.keys(given)
    .filter((name) => !Object.hasOwn(declared, name))
    .map((name) => `${spell(name)} is not one of the host module's options.`);
  const options: Record<string, unknown> = {};
  for (const [name, option] of Object.entries(declared)) {
    try {
      const value = getOwn(given, name);
      const found = value === undefined ? fromEnvironment(option, env) : { source: spell(name), value };
      if (option.secret) secrets.keep(found?.value);
      options[name] = found ? checked(option, found) : fallback(option);
      if (option.required && isEmpty(options[name])) problems.push(missing(name, spell(name), option));
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      problems.push(error.message);
    }
  }
  if (wanted?.required && args.length === 0) {
    const place = areFlags ? 'as an argument of the command' : 'in host.args';
    problems.push(`Give at least one ${wanted.name} ${place}.${aside(wanted)}`);
  }
  if (problems.length > 0) throw new UsageError(problems.join('\n'));
  return { options, args: [...args] } as HostSettings<HostOptions>;
}

/** An empty variable counts as unset, since that is how templates and containers pass on a missing one. */
function fromEnvironment({ env: name, secret, list }: HostOption, env: Environment): Found | undefined {
  const whole = name && (secret ? readSecret(env, name) : getOwn(env, name));
  if (!whole) return undefined;
  const items = (): string[] => whole.split(/[,\n]/).flatMap((item) => item.trim() || []);
  return { source: getOwn(env, name) ? name : `${name}_FILE`, value: list ? items() : whole };
}

function checked(option: HostOption, { source, value }: Found): unknown {
  const checkOne = (item: unknown): unknown => {
    const parsed = typeof item === 'string' ? parse(option, item) : item;
    const expected = expectedOf(option, parsed);
    if (!expected) return parsed;
    const actual = typeof item === 'string' && !option.secret ? `, not ${JSON.stringify(shorten(item))}` : '';
    throw new UsageError(`${source} must be ${expected}${actual}.`);
  };
  return option.list ? [value].flat().map(checkOne) : checkOne(value);
}

function parse({ type = 'string' }: HostOption, text: string): unknown {
  if (type === 'string') return text;
  if (type === 'boolean') return getOwn(BOOLEANS, text.trim().toLowerCase());
  // A number that would be rounded is marked as infinite, and so refused.
  return /^\s*-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i.test(text) ? Number(markInexact(text)) : undefined;
}

function fallback(option: HostOption): unknown {
  return structuredClone(option.default) ?? (option.list ? [] : option.type === 'boolean' ? false : undefined);
}

function isEmpty(value: unknown): boolean {
  return value === undefined || value === '' || (Array.isArray(value) && value.length === 0);
}

function missing(name: string, spelling: string, option: HostOption): string {
  const variables = [option.env ?? [], fileVariableOf(option) ?? []].flat().join(' or ');
  return `The option ${name} is required. Give ${spelling}${variables && `, or set ${variables}`}.${aside(option)}`;
}

function aside({ description }: { description?: string }): string {
  return description ? ` (${description})` : '';
}
