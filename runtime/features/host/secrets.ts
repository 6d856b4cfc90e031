import querystring from 'node:querystring';
import { inspect } from 'node:util';
import type { Step } from '../../call/chain.js';
import { problemOf } from '../../shared/check.js';
import { asGatewayError, GatewayError } from '../../shared/errors.js';
import { describeCause } from '../../shared/log.js';
import { DISTINCTIVE_LENGTH, Redactor } from '../../shared/redactor.js';

const PLACEHOLDER = '[redacted]';

/** The values of the secret options, and the ways out that they are kept from. */
export class HostSecrets extends Redactor {
  isEmpty = true;

  keep(value: unknown): void {
    for (const text of [value].flat()) {
      if (typeof text !== 'string') continue;
      this.isEmpty = false;
      // Code often trims a value, or takes the password out of a URL, before it fails with it.
      const password = URL.canParse(text) ? new URL(text).password : '';
      // `console.log` escapes a text inside an object, and breaks one such as a private key at each line.
      const lines = text.split(/\s*\n\s*/).filter(({ length }) => length >= DISTINCTIVE_LENGTH);
      for (const form of [text, text.trim(), password, querystring.unescape(password), ...lines]) {
        this.add(form, PLACEHOLDER);
        this.add(inspect(form, { breakLength: Number.POSITIVE_INFINITY }).slice(1, -1), PLACEHOLDER);
      }
    }
  }

  /** An error that is safe to print. What was thrown stays behind, and its stack is the `cause`. */
  explain(failure: string, thrown: unknown): Error {
    const cause = this.redact(describeCause(thrown) ?? '');
    const { message, code } = Object(thrown);
    // Some clients throw a plain object with a message.
    const error = thrown instanceof Error ? thrown : (message ?? thrown);
    // A refused connection is an AggregateError with a code and no message.
    const reason = problemOf(error, (text) => this.redact(text)) || code;
    return new Error(`${failure}: ${reason}`, { cause });
  }

  /** Cleans a failure on its way to the caller. A success is the tool's to decide. */
  readonly step: Step['run'] = async (_call, next) => {
    try {
      const outcome = await next();
      if ('questions' in outcome || !outcome.result.isError) return outcome;
      const clean = (key: string, value: unknown): unknown =>
        typeof value === 'string' && key !== 'type' ? this.redact(value) : value;
      return { ...outcome, result: JSON.parse(JSON.stringify(outcome.result), clean) };
    } catch (thrown) {
      const error = asGatewayError(thrown);
      throw new GatewayError(error.code, this.redact(error.message), error);
    }
  };
}
