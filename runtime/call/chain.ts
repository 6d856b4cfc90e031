import type { Projection } from '../catalog/view.js';
import { takeDelivery, wrapOutcome } from '../features/tools/delivery.js';
import type { Backends } from '../features/tools/providers.js';
import { asGatewayError, notFound } from '../gateway/failures.js';
import { runHandler } from '../providers/handler.js';
import { withLazySignal } from '../providers/lazy-signal.js';
import type { ToolCall, ToolResult } from '../providers/provider.js';
import { describeCause } from '../shared/causes.js';
import { GatewayError } from '../shared/errors.js';
import type { Log, LogEntry } from '../shared/log.js';
import type { DeliveryChoice, HandlerProvider, RegistryTool } from '../shared/registry.js';
import { toolResult } from '../shared/results.js';
import { timerDelay } from '../shared/timers.js';
import { shorten } from '../validation/problems.js';
import { pruneResult } from '../validation/prune-result.js';
import { checkArguments, checkResult, resultSchemaOf, validateInput } from '../validation/validate.js';
import { type CallOutcome, type CallRequest, RunningCall } from './call.js';
import type { Limits } from './limits.js';

/** Access, validation, the provider and the log line: the same for every way in. It throws only `GatewayError`. */
export class Pipeline {
  isStopping = false;
  readonly #running = new Map<RunningCall, Promise<unknown>>();
  readonly #callsByKey = new Map<string, number>();

  constructor(
    private readonly backends: Backends,
    private readonly limits: Limits,
    private readonly log: Log,
  ) {}

  call(projection: Projection, path: string, request: CallRequest): Promise<CallOutcome> {
    return this.logged(projection, path, request, async () => {
      const tool = projection.index.byPath.get(path);
      if (tool && (await projection.sees(tool, 'callable'))) return this.#admit(projection, tool, request);
      if (tool && request.via === 'http' && (await projection.sees(tool, 'readable'))) {
        throw new GatewayError('permission_denied', `This key may read "${path}" but not call it.`);
      }
      throw notFound(path);
    });
  }

  /** Writes the call's one log line. */
  async logged(
    projection: Projection,
    path: string,
    request: CallRequest,
    work: () => Promise<CallOutcome>,
  ): Promise<CallOutcome> {
    const start = performance.now();
    let outcome: CallOutcome;
    try {
      outcome = await work();
    } catch (thrown) {
      const error = asGatewayError(thrown);
      const name = error.code === 'internal' && request.signal().aborted ? 'cancelled' : error.code;
      const { operationId, cause } = error;
      this.log({ ...callEntry(projection, path, request, name, start), operationId, cause: describeCause(cause) });
      throw error;
    }
    this.log(callEntry(projection, path, request, nameOf(outcome), start));
    return outcome;
  }

  /** For a name that MCP refuses before there is a call. */
  logUnknown(projection: Projection, name: string, request: CallRequest): void {
    this.log(callEntry(projection, name, request, 'not_found', performance.now()));
  }

  /** Settles when the calls that are running now have ended. */
  drained(): Promise<unknown> {
    return Promise.allSettled(this.#running.values());
  }

  interruptAll(): void {
    for (const call of this.#running.keys()) {
      const { operationId } = call;
      call.interrupt(
        new GatewayError('result_unknown', 'The gateway stopped while the call was running.', { operationId }),
      );
    }
  }

  async #admit({ caller, index }: Projection, tool: RegistryTool, request: CallRequest): Promise<CallOutcome> {
    const given = checkArguments(request.arguments, this.limits.maxArgumentDepth);
    const { choice, rest } = takeDelivery(tool, given, index.registry.deliveryKey);
    const input = await validateInput(tool, rest);

    if (this.isStopping) throw new GatewayError('unavailable', 'The gateway is stopping.');
    const { id } = caller.identity;
    const count = this.#callsByKey.get(id) ?? 0;
    if (count >= this.limits.maxConcurrentCalls) {
      throw new GatewayError('rate_limited', `This key is at its limit of ${count} concurrent calls.`);
    }
    this.#callsByKey.set(id, count + 1);
    const running = new RunningCall(request);
    const { provider } = tool;
    const timer =
      provider.kind === 'handler' ? setTimeout(overrun, timerDelay(tool.timeoutMs), running, tool) : undefined;
    try {
      const outcome = running.run(tool, input, caller, (call) => this.#provide(call, running, choice));
      this.#running.set(running, outcome);
      return await outcome;
    } finally {
      clearTimeout(timer);
      this.#running.delete(running);
      const left = (this.#callsByKey.get(id) ?? 1) - 1;
      if (left === 0) this.#callsByKey.delete(id);
      else this.#callsByKey.set(id, left);
    }
  }

  async #provide(call: ToolCall, running: RunningCall, choice: DeliveryChoice | undefined): Promise<CallOutcome> {
    const { tool } = call;
    const { provider } = tool;
    switch (provider.kind) {
      case 'handler':
        return { result: await checked(tool, await callHandler(call, provider)) };
      case 'http':
        return { result: await checked(tool, pruned(tool, await this.backends.callHttp(call, provider))) };
      case 'upstream':
        return { result: await this.backends.callUpstream(call, provider) };
      case 'device': {
        const { idempotencyKey, ttlSeconds } = running.request;
        const mailbox = await this.backends.mailbox();
        const outcome = await mailbox.dispatch({
          ...call,
          delivery: choice ?? 'realtime',
          idempotencyKey,
          ttlSeconds,
          onOperationId(id) {
            running.operationId = id;
          },
        });
        if (!choice && outcome.delivery === 'realtime') return { result: outcome.result };
        return { result: wrapOutcome(outcome), isQueued: outcome.delivery === 'mailbox' };
      }
    }
  }
}

function callHandler(call: ToolCall, provider: HandlerProvider): Promise<ToolResult> {
  const { tool, input, caller, progress, elicit } = call;
  const gateway = withLazySignal({ account: caller.account, progress, elicit }, () => call.signal);
  return runHandler({ ...provider, resultSchema: resultSchemaOf(tool) }, input, gateway);
}

function overrun(call: RunningCall, { timeoutMs }: RegistryTool): void {
  call.interrupt(new GatewayError('timeout', `The tool did not finish within its limit of ${timeoutMs} ms.`));
}

function pruned(tool: RegistryTool, result: ToolResult): ToolResult {
  const schema = resultSchemaOf(tool);
  const { structuredContent } = result;
  return schema && structuredContent && pruneResult(schema, structuredContent) ? toolResult(structuredContent) : result;
}

async function checked(tool: RegistryTool, result: ToolResult): Promise<ToolResult> {
  if (tool.outputSchema && !result.isError) await checkResult(tool, result);
  return result;
}

function nameOf(outcome: CallOutcome): string {
  if ('questions' in outcome) return 'input_required';
  if (outcome.result.isError) return 'tool_error';
  return outcome.isQueued ? 'queued' : 'ok';
}

function callEntry(
  { caller }: Projection,
  path: string,
  { via }: CallRequest,
  outcome: string,
  start: number,
): LogEntry {
  return {
    level: outcome === 'internal' ? 'error' : 'info',
    event: 'call',
    key: caller.identity.id,
    path: shorten(path, 200),
    via,
    outcome,
    durationMs: Math.round((performance.now() - start) * 10) / 10,
  };
}
