import { ToolError } from '../../authoring/results.js';
import { accountOf } from '../../identity/caller.js';
import { parseInput, runHandler } from '../../providers/handler.js';
import { GatewayError } from '../../shared/errors.js';
import { describeCause, type Log } from '../../shared/log.js';
import type { DeviceCommand } from '../../shared/registry.js';
import { errorText } from '../../shared/results.js';
import { validateInput } from '../../validation/validate.js';
import type { Assignment, Outcome } from '../protocol.js';

/** Why a handler's `signal` was aborted, and how the operation ends if the handler gives up because of it. */
export class Interruption extends Error {
  override readonly name = 'AbortError';
  readonly outcome: Outcome;

  constructor(message: string, outcome: Outcome) {
    super(message);
    this.outcome = outcome;
  }
}

async function refuseQuestion(): Promise<never> {
  throw new ToolError('A device command cannot ask questions, because the answer would run its handler again.');
}

/** Runs the handler to its end. What it returns, and a `ToolError`, count even after `signal` has aborted. */
export async function execute(
  command: DeviceCommand,
  { operationId, path, input: given, account, requestId }: Assignment,
  signal: AbortSignal,
  log: Log,
): Promise<Outcome> {
  let hasStarted = false;
  try {
    // The call may have been queued under an earlier schema, and only the device has the code of a library's.
    const input = await parseInput(command, command, await validateInput(command, given));
    hasStarted = true;
    const result = await runHandler(
      command,
      input,
      {
        account: accountOf(account),
        requestId,
        signal,
        progress: async () => undefined,
        log: async () => undefined,
        resourceUpdated: async () => undefined,
        elicit: refuseQuestion,
        sample: refuseQuestion,
        roots: refuseQuestion,
      },
      command,
    );
    if (result.isError) return { state: 'failed', code: 'tool_error', message: errorText(result) };
    return { state: 'succeeded', result };
  } catch (error) {
    if (!hasStarted && error instanceof GatewayError && error.code === 'invalid_argument') {
      const message = `The arguments do not fit the command as the device has it, so it never ran. ${error.message}`;
      return { state: 'rejected', code: 'unavailable', message, isMisfit: true };
    }
    if (error instanceof GatewayError && error.code !== 'internal') {
      return { state: 'failed', code: error.code, message: error.message };
    }
    if (signal.reason instanceof Interruption) return signal.reason.outcome;
    const cause = describeCause((error as Error).cause);
    log({ level: 'error', event: 'handler_failed', requestId, operationId, path, cause });
    return { state: 'failed', code: 'internal', message: "The tool failed. The cause is in the device's log." };
  }
}
