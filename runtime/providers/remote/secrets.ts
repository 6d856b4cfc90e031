import { shorten } from '../../shared/errors.js';
import { DISTINCTIVE_LENGTH, Redactor } from '../../shared/redactor.js';
import type { HttpProvider, Upstream } from '../../shared/registry.js';
import { type Environment, variablesOf, variableValue } from '../../shared/variables.js';

const CREDENTIAL_NAME = /auth|cookie|key|passw|secret|token/i;
const MAX_QUOTED_LENGTH = 1000;
const REMEMBERED_LEASES = 4;

/** A provider's settings without those that are likely to be plain data, such as its address or a tenant's name. */
export function credentialsOf(provider: HttpProvider): HttpProvider {
  const { kind, method, headers = {}, query = {} } = provider;
  const named = [...Object.entries(headers), ...Object.entries(query)].filter(([name]) => CREDENTIAL_NAME.test(name));
  // A key can go under any name, as in `appid: ${API_KEY}`, or in the path.
  const variables = variablesOf(provider).filter((name) => /(key|token|secret|password)$/i.test(name));
  return { kind, method, url: variables.map((name) => `\${${name}}`).join(''), headers: Object.fromEntries(named) };
}

/** What the other side was given in confidence, and may echo back. */
export class Secrets extends Redactor {
  /** Only the latest, since a session may outlive any number of tokens. */
  #leased: readonly string[] = [];

  constructor(settings: Upstream | HttpProvider, env: Environment) {
    super();
    const written = 'url' in settings ? { ...settings.headers, ...(settings as HttpProvider).query } : settings.env;
    for (const [name, value] of Object.entries(written ?? {})) {
      // The last word, since `Bearer abc` comes back as `abc`.
      if (CREDENTIAL_NAME.test(name) && !value.includes('${')) this.add(value.split(' ').at(-1), '[redacted]');
    }
    for (const name of variablesOf(settings)) {
      const value = variableValue(env, name)?.trim();
      this.add(value, `\${${name}}`);
      this.add(/^(?:Bearer|Basic|Token) +(\S+)$/i.exec(value ?? '')?.[1], `\${${name}}`);
    }
  }

  addLeased(values: readonly string[]): void {
    this.#leased = [...new Set([...values, ...this.#leased])].slice(0, values.length * REMEMBERED_LEASES);
  }

  override redact(text: string, minLength?: number): string {
    const leased = new Redactor();
    for (const value of this.#leased.flatMap((each) => [each, each.split(' ').at(-1)])) leased.add(value, '[redacted]');
    return super.redact(leased.redact(text, minLength), minLength);
  }

  /** For text that is kept or acted on, where a chance match would do harm. */
  redactDistinctive(text: string): string {
    return this.redact(text, DISTINCTIVE_LENGTH);
  }

  /** The other side's words, fit for a message. Cutting comes last, so that it cannot leave half a secret. */
  quote(text: string): string {
    const line = this.redact(text)
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .trim();
    return shorten(line, MAX_QUOTED_LENGTH);
  }
}
