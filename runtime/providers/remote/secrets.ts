import { shorten } from '../../shared/errors.js';
import { getOwn } from '../../shared/json.js';
import type { HttpProvider, Upstream } from '../../shared/registry.js';
import { type Environment, variablesOf } from '../../shared/variables.js';

const CREDENTIAL_NAME = /auth|cookie|key|passw|secret|token/i;
// A shorter value, such as `1` or `eu`, turns up in innocent text.
const DISTINCTIVE_LENGTH = 8;
const MAX_QUOTED_LENGTH = 1000;

/** What the other side was given in confidence, and may echo back. */
export class Secrets {
  readonly #placeholders = new Map<string, string>();

  constructor(settings: Upstream | HttpProvider, env: Environment) {
    for (const [name, value] of Object.entries(('url' in settings ? settings.headers : settings.env) ?? {})) {
      // The last word, since `Bearer abc` comes back as `abc`.
      if (CREDENTIAL_NAME.test(name) && !value.includes('${')) this.#add(value.split(' ').at(-1), '[redacted]');
    }
    for (const name of variablesOf(settings)) {
      const value = getOwn(env, name)?.trim();
      this.#add(value, `\${${name}}`);
      this.#add(/^(?:Bearer|Basic|Token) +(\S+)$/i.exec(value ?? '')?.[1], `\${${name}}`);
    }
  }

  /** Puts `${NAME}` in place of each value; of a short value, only where it is a whole word. */
  redact(text: string, minLength = 1): string {
    const patterns = [...this.#placeholders.keys()]
      .filter((value) => value.length >= minLength)
      .sort((left, right) => right.length - left.length)
      .map((value) => {
        const literal = value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
        return value.length < DISTINCTIVE_LENGTH ? `(?<![A-Za-z0-9])${literal}(?![A-Za-z0-9])` : literal;
      });
    if (patterns.length === 0) return text;
    return text.replace(new RegExp(patterns.join('|'), 'g'), (value) => this.#placeholders.get(value) as string);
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

  #add(value: string | undefined, placeholder: string): void {
    if (!value) return;
    const inJson = JSON.stringify(value).slice(1, -1);
    const inForm = new URLSearchParams({ v: value }).toString().slice(2);
    // PHP escapes slashes in JSON.
    for (const form of [value, inJson, inJson.replaceAll('/', '\\/'), inForm, encodeURIComponent(value)]) {
      this.#placeholders.set(form, placeholder);
    }
  }
}
