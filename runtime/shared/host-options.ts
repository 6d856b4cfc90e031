// What the compiler and the gateway must agree on about a host module's options.
import type { HostOption, OptionValue } from '../authoring/host.js';

const TYPE_NAMES = {
  string: 'text',
  number: 'a number',
  integer: 'a whole number',
  boolean: 'true or false',
} as const;

/** `readOnly` is `--read-only`, and `baseURL` is `--base-url`. */
export function flagOf(name: string): string {
  return `--${name.replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g, '-').toLowerCase()}`;
}

/** The flag that turns a boolean off. */
export function negatedFlagOf(name: string): string {
  return `--no-${flagOf(name).slice(2)}`;
}

export function fileVariableOf({ env, secret }: HostOption): string | undefined {
  return secret && env ? `${env}_FILE` : undefined;
}

/** What one value should have been, or undefined if it is right. */
export function expectedOf({ type = 'string', choices }: HostOption, value: unknown): string | undefined {
  if (choices) {
    const isChoice = (choices as readonly OptionValue[]).includes(value as OptionValue);
    return isChoice ? undefined : `one of ${choices.map((choice) => JSON.stringify(choice)).join(', ')}`;
  }
  const fits =
    type === 'integer'
      ? Number.isSafeInteger(value)
      : type === 'number'
        ? Number.isFinite(value)
        : typeof value === type;
  return fits ? undefined : TYPE_NAMES[type];
}
