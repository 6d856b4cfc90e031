import type { Step } from '../../call/chain.js';
import { problemOf } from '../../shared/check.js';
import { asGatewayError, GatewayError } from '../../shared/errors.js';
import { describeCause } from '../../shared/log.js';
import { Redactor } from '../../shared/redactor.js';

const PLACEHOLDER = '[redacted]';

/** The values of the secret options, and the ways out that they are kept from. */
export class HostSecrets extends Redactor {
  isEmpty = true;

  keep(value: unknown): void {
    for (const text of [value].flat()) {
      if (typeof text !== 'string') continue;
      this.isEmpty = false;
      // Code often trims a value, or takes the password out of a URL, before it fails with it.
      const password = URL.canParse(text) ? new URL(text).password : undefined;
      for (const form of [text, text.trim(), password]) this.add(form, PLACEHOLDER);
    }
  }

  /** An error that is safe to print. What was thrown stays behind, and its stack is the `cause`. */
  explain(failure: string, thrown: unknown): Error {
    const cause = this.redact(describeCause(thrown) ?? '');
    // A refused connection is an AggregateError with a code and no message.
    const reason = problemOf(thrown, (text) => this.redact(text)) || (thrown as NodeJS.ErrnoException).code;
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
      const { code, message, cause, operationId } = asGatewayError(thrown);
      throw new GatewayError(code, this.redact(message), { cause, operationId });
    }
  };
}
