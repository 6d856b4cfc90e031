import type { Call, CallOutcome } from '../../call/call.js';
import type { Core } from '../../core/core.js';
import { createMailbox } from '../../operations/mailbox/mailbox.js';
import type { Mailbox } from '../../operations/mailbox/types.js';
import type { Json, JsonObject } from '../../shared/json.js';
import type { DeliveryChoice } from '../../shared/registry.js';
import { plainResult, type ToolResult, toolResult } from '../../shared/results.js';
import type { Store } from '../../store/store.js';
import { checkResult } from '../../validation/validate.js';
import { takeDelivery } from '../tools/delivery.js';
import { isTool, type ToolEntry } from '../tools/entry.js';

export interface GatewayMailbox extends Mailbox {
  provide(call: Call<ToolEntry>): Promise<CallOutcome<ToolResult>>;
}

/** Joins the mailbox to the gateway's registry, limits and call chain. */
export function openMailbox(core: Core, store: Store): GatewayMailbox {
  const { limits, log } = core;
  const mailbox = createMailbox({
    store,
    toolAt(path) {
      const entry = core.catalog.byPath.get(path);
      return isTool(entry) ? entry : undefined;
    },
    checkResult,
    refreshIdentity: (recorded) => core.authenticator.refresh(recorded),
    maxPendingOperations: limits.maxPendingOperations,
    maxBodyBytes: limits.maxBodyBytes,
    timing: {
      pickupMs: Math.ceil(limits.pickupSeconds * 1000),
      // Before the stop cuts calls off, so that a waiting caller still gets its operation id.
      stopMs: (limits.stopSeconds * 1000) / 2,
    },
    log,
  });
  return { ...mailbox, provide: (call) => provide(mailbox, call) };
}

async function provide(mailbox: Mailbox, call: Call<ToolEntry>): Promise<CallOutcome<ToolResult>> {
  const { entry, input, caller, signal, request, requestId, trace } = call;
  const { idempotencyKey, ttlSeconds } = request;
  const outcome = await mailbox.dispatch({
    ...{ entry, input, caller, signal, idempotencyKey, ttlSeconds, requestId, trace },
    delivery: choiceOf(call) ?? 'realtime',
    onOperationId(id) {
      call.operationId = id;
    },
  });
  if (outcome.delivery === 'mailbox') {
    return { result: toolResult(outcome as unknown as Json), isQueued: true };
  }
  return { result: outcome.result };
}

/** Validation has accepted the choice, and has left it out of `input`. */
function choiceOf({ entry, request, view }: Call<ToolEntry>): DeliveryChoice | undefined {
  return takeDelivery(entry, (request.arguments ?? {}) as JsonObject, view.catalog.registry.deliveryKey).choice;
}

/** A call that chose its delivery is told which it got. This is apart from `provide`, so that middleware sees no wrapper. */
export function withDelivery(call: Call<ToolEntry>, outcome: CallOutcome<ToolResult>): CallOutcome<ToolResult> {
  if ('questions' in outcome || outcome.isQueued || outcome.result.isError || !choiceOf(call)) return outcome;
  const wrapper = toolResult({ delivery: 'realtime', result: plainResult(outcome.result) });
  // A model cannot look at an image that is only inside JSON.
  const media = outcome.result.content.filter((block) => block.type !== 'text');
  return { result: { ...outcome.result, ...wrapper, content: [...wrapper.content, ...media] } };
}
