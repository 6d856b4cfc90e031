import { type ErrorCode, GatewayError } from '../../shared/errors.js';
import type { Operation } from '../../shared/operation.js';
import { plainResult } from '../../shared/results.js';
import type { StoredOperation } from './ledger.js';

export function toOperation(row: StoredOperation): Operation {
  return {
    operationId: row.id,
    path: row.path,
    device: row.device,
    state: row.state,
    mayHaveRun: row.may_have_run === 1,
    createdAt: new Date(row.created_at).toISOString(),
    ...(row.state === 'queued' && { expiresAt: new Date(row.due_at).toISOString() }),
    ...(row.finished_at !== null && { finishedAt: new Date(row.finished_at).toISOString() }),
    ...(row.cancel_requested === 1 && { cancelRequested: true }),
    ...(row.result && { result: plainResult(JSON.parse(row.result)) }),
    ...(row.error && { error: storedError(row.error).toJSON() }),
  };
}

export function storedError(text: string): GatewayError {
  const { code, message } = JSON.parse(text) as { code: ErrorCode; message: string };
  return new GatewayError(code, message);
}

export function isOwnedByKey(owner: string): boolean {
  return owner.startsWith('key:');
}
