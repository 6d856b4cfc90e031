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
