// Runs the host module's middleware around a provider.
import { isDeepStrictEqual } from 'node:util';
import type { HostCall, Middleware } from '../../authoring/host.js';
import { isMcpResult, type McpResult, result, ToolError } from '../../authoring/results.js';
import type { Call, CallOutcome } from '../../call/call.js';
import type { Step } from '../../call/chain.js';
import { callHandler, loadHandler } from '../../providers/handler.js';
import { GatewayError } from '../../shared/errors.js';
import type { ToolResult } from '../../shared/results.js';
import { timerDelay } from '../../shared/timers.js';
import { loadValidation } from '../../validation/index.js';
import type { ToolEntry, ToolStep } from '../tools/entry.js';
import { describeEntry } from './configure.js';

type Outcome = CallOutcome<ToolResult>;
type Rest = () => Promise<Outcome>;
type Handed = McpResult<Record<string, unknown>>;

export function middlewareStep(list: readonly Middleware[]): Step['run'] {
  const run: ToolStep['run'] = (call, provide) => {
    const shown = hostCallOf(call);
    const wrap =
      (rest: Rest, middleware: Middleware): Rest =>
      () =>
        runOne(middleware, call, shown, rest);
    return list.reduceRight(wrap, supervised(call, provide))();
  };
  return run as Step['run'];
}

function hostCallOf(call: Call): HostCall {
  let input: HostCall['input'] | undefined;
  return Object.freeze({
    ...describeEntry(call.entry),
    ...(call.request.action && { action: call.request.action }),
    account: call.account,
    context: call.context,
    requestId: call.requestId,
    // Frozen, since a change would reach the provider without having been validated.
    get input() {
      input ??= JSON.parse(JSON.stringify(call.input), (_key, value) => Object.freeze(value));
      return input as HostCall['input'];
    },
    get signal() {
      return call.signal;
    },
  });
}

/**
 * Holds the middleware to the entry's time limit, before the provider and again after it; the provider keeps its own.
 * When the call ends without waiting for the provider, `next` rejects, so that `finally` blocks still run.
 */
function supervised(call: Call, provide: Rest): Rest {
  const { timeoutMs } = call.entry;
  const waiting = new Set<(reason: unknown) => void>();
  let isOver = false;
  let timer: NodeJS.Timeout | undefined;
  const startClock = (): void => {
    if (isOver || waiting.size > 0) return;
    timer = setTimeout(() => {
      const message = `The middleware did not finish within the limit of ${timeoutMs} ms.`;
      call.interrupt(new GatewayError('timeout', message, { operationId: call.operationId }));
    }, timerDelay(timeoutMs));
  };
  call.onOver = () => {
    isOver = true;
    clearTimeout(timer);
    for (const reject of waiting) reject(callEnded());
  };
  startClock();
  return () =>
    new Promise((resolve, reject) => {
      if (isOver) throw callEnded();
      clearTimeout(timer);
      waiting.add(reject);
      provide()
        .finally(() => {
          waiting.delete(reject);
          startClock();
        })
        .then(resolve, reject);
    });
}

function callEnded(): Error {
  return new DOMException('The call has ended, or will run again with the answer to its question.', 'AbortError');
}

async function runOne(middleware: Middleware, call: Call<ToolEntry>, shown: HostCall, rest: Rest): Promise<Outcome> {
  const results = new Map<unknown, ToolResult>();
  const failures = new Map<unknown, unknown>();
  // Questions, or the receipt of a queued call. The caller needs these whatever the middleware makes of them.
  let unchangeable: Outcome | undefined;
  const next = async (): Promise<Handed> => {
    const outcome = await rest().catch((failure) => {
      const thrown = asThrown(failure);
      failures.set(thrown, failure);
      throw thrown;
    });
    if ('questions' in outcome || outcome.isQueued) unchangeable = outcome;
    if ('questions' in outcome) throw callEnded();
    const handed = result(structuredClone(outcome.result));
    results.set(handed, outcome.result);
    return handed;
  };
  let returned: unknown;
  try {
    returned = await middleware(shown, next);
  } catch (thrown) {
    if (unchangeable) return unchangeable;
    if (failures.has(thrown)) throw failures.get(thrown);
    return asHandler(call, () => Promise.reject(thrown));
  }
  if (unchangeable) return unchangeable;
  const original = results.get(returned);
  if (original && isDeepStrictEqual(returned, result(original))) return { result: original };
  if (returned === undefined) {
    return asHandler(call, () =>
      Promise.reject(new Error('A middleware returned nothing. Return what `next()` gives.')),
    );
  }
  // A library's transforms must not run again on data that has been through them.
  const data = isMcpResult(returned) && returned.structuredContent;
  const isParsed =
    !!data && [...results.values()].some((each) => !each.isError && isDeepStrictEqual(each.structuredContent, data));
  return asHandler(call, () => returned, !isParsed);
}

/** What the handler threw, since that is what a `catch` around `next()` looks for. */
function asThrown(failure: unknown): unknown {
  if (!(failure instanceof GatewayError)) return failure;
  if (failure.code === 'tool_error') return new ToolError(failure.message);
  return failure.code === 'internal' && failure.cause instanceof Error ? failure.cause : failure;
}

/** Whichever provider the tool has, the middleware's own answer is copied, pruned and checked as a handler's is. */
async function asHandler(call: Call<ToolEntry>, execute: () => unknown, asksLibrary = false): Promise<Outcome> {
  const { entry } = call;
  if (entry.resultFrom) return { result: (await entry.resultFrom(call as never, execute)) as ToolResult };
  const own = asksLibrary && entry.provider.kind === 'handler' ? entry.provider : undefined;
  // The tool's own handler holds its library's schemas.
  const load = async () => Object.create(own ? await loadHandler(own) : null, { execute: { value: execute } });
  const answer = await callHandler(call, { ...own, kind: 'handler', load });
  if (!answer.isError) await (await loadValidation()).checkResult(entry, answer);
  return { result: answer };
}
