// The steps that every call takes, whatever the kind of its entry.
import { asGatewayError, GatewayError, notFound, shorten } from '../shared/errors.js';
import { describeCause, type Log, type LogEntry } from '../shared/log.js';
import { checkArguments } from '../validation/index.js';
import type { Call, CallOutcome } from './call.js';
import type { Step } from './chain.js';
import type { Limits } from './limits.js';

/** Writes the call's one log line, and turns whatever was thrown into a `GatewayError`. */
export function logStep(log: Log): Step {
  return {
    stage: 'log',
    async run(call, next) {
      const start = performance.now();
      let outcome: CallOutcome;
      try {
        outcome = await next();
      } catch (thrown) {
        const error = asGatewayError(thrown);
        const name = nameOfFailure(call, error);
        log({ ...lineOf(call, name, start), operationId: error.operationId, cause: describeCause(error.cause) });
        throw error;
      }
      log(lineOf(call, nameOfOutcome(outcome), start));
      return outcome;
    },
  };
}

export function nameOfFailure({ request }: Call, { code }: GatewayError): string {
  return code === 'internal' && request.signal().aborted ? 'cancelled' : code;
}

export function nameOfOutcome(outcome: CallOutcome): string {
  if ('questions' in outcome) return 'input_required';
  if (outcome.result.isError) return 'tool_error';
  return outcome.isQueued ? 'queued' : 'ok';
}

function lineOf({ caller, path, request, requestId }: Call, outcome: string, start: number): LogEntry {
  return {
    level: outcome === 'internal' ? 'error' : 'info',
    event: 'call',
    requestId,
    key: caller.identity.id,
    path: shorten(path, 200),
    via: request.via,
    outcome,
    durationMs: Math.round((performance.now() - start) * 10) / 10,
  };
}

export const accessStep: Step = {
  stage: 'access',
  async run({ view, entry, path, request }, next) {
    if (await view.sees(entry, 'callable')) return next();
    if (await view.sees(entry, request.via === 'http' ? 'readable' : 'offered')) {
      const message = `This ${view.caller.token ? 'token' : 'key'} may read "${path}" but not call it.`;
      throw view.caller.token?.stepUp(path) ?? new GatewayError('permission_denied', message);
    }
    throw notFound(path);
  },
};

export function depthStep({ maxArgumentDepth }: Limits): Step {
  return {
    stage: 'limits',
    run(call, next) {
      call.input = checkArguments(call.request.arguments, maxArgumentDepth);
      return next();
    },
  };
}

/** Counts the calls that are running, for the limit on each key and for a graceful stop. */
export class Admission implements Step {
  readonly stage = 'admission';
  isStopping = false;
  readonly #running = new Map<Call, Promise<unknown>>();
  readonly #callsByKey = new Map<string, number>();

  constructor(private readonly limits: Limits) {}

  async run(call: Call, next: () => Promise<CallOutcome>): Promise<CallOutcome> {
    if (this.isStopping) throw new GatewayError('unavailable', 'The gateway is stopping.');
    const { id } = call.caller.identity;
    const count = this.#callsByKey.get(id) ?? 0;
    if (count >= this.limits.maxConcurrentCalls) {
      throw new GatewayError('rate_limited', `This key is at its limit of ${count} concurrent calls.`);
    }
    this.#callsByKey.set(id, count + 1);
    try {
      const outcome = call.run(next);
      this.#running.set(call, outcome);
      return await outcome;
    } finally {
      this.#running.delete(call);
      const left = (this.#callsByKey.get(id) ?? 1) - 1;
      if (left === 0) this.#callsByKey.delete(id);
      else this.#callsByKey.set(id, left);
    }
  }

  /** Settles when the calls that are running now have ended. */
  drained(): Promise<unknown> {
    return Promise.allSettled(this.#running.values());
  }

  interruptAll(): void {
    const message = 'The gateway stopped while the call was running.';
    for (const call of this.#running.keys()) {
      call.interrupt(new GatewayError('result_unknown', message, { operationId: call.operationId }));
    }
  }
}
