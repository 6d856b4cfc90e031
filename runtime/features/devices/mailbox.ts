import type { Call, CallOutcome } from '../../call/call.js';
import type { Core } from '../../core/core.js';
import { createMailbox } from '../../operations/mailbox/mailbox.js';
import type { Mailbox } from '../../operations/mailbox/types.js';
import type { Json, JsonObject } from '../../shared/json.js';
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
    // Before the stop cuts calls off, so that a waiting caller still gets its operation id.
    timing: { stopMs: (limits.stopSeconds * 1000) / 2 },
    log,
  });
  return { ...mailbox, provide: (call) => provide(mailbox, call) };
}

async function provide(mailbox: Mailbox, call: Call<ToolEntry>): Promise<CallOutcome<ToolResult>> {
  const { entry, input, caller, signal, request, view } = call;
  // Validation has accepted the choice, and has left it out of `input`.
  const { choice } = takeDelivery(entry, (request.arguments ?? {}) as JsonObject, view.catalog.registry.deliveryKey);
  const { idempotencyKey, ttlSeconds } = request;
  const outcome = await mailbox.dispatch({
    ...{ entry, input, caller, signal, idempotencyKey, ttlSeconds },
    delivery: choice ?? 'realtime',
    onOperationId(id) {
      call.operationId = id;
    },
  });
  if (outcome.delivery === 'mailbox') {
    return { result: toolResult(outcome as unknown as Json), isQueued: true };
  }
  if (!choice) return { result: outcome.result };
  const wrapper = toolResult({ delivery: 'realtime', result: plainResult(outcome.result) });
  // A model cannot look at an image that is only inside JSON.
  const media = outcome.result.content.filter((block) => block.type !== 'text');
  return { result: { ...outcome.result, ...wrapper, content: [...wrapper.content, ...media] } };
}
