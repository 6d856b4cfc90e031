import type { Core } from '../../core/core.js';
import type { Caller } from '../../identity/caller.js';
import { GatewayError } from '../../shared/errors.js';

export interface OperationsRequest {
  readonly action: 'get' | 'list' | 'cancel';
  readonly operationId?: string;
  readonly cursor?: string;
}

export async function operate({ backends }: Core, caller: Caller, request: OperationsRequest): Promise<object> {
  const { action, operationId, cursor } = request;
  if (action === 'list') {
    return backends.hasStore ? (await backends.mailbox()).listOperations(caller, cursor) : { operations: [] };
  }
  if (!operationId) throw new GatewayError('invalid_argument', `\`operationId\` is required for "${action}".`);
  if (!backends.hasStore) throw new GatewayError('not_found', 'There is no such operation.');
  const mailbox = await backends.mailbox();
  return action === 'get' ? mailbox.getOperation(caller, operationId) : mailbox.cancelOperation(caller, operationId);
}
