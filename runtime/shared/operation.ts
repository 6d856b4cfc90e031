import type { ErrorBody } from './errors.js';
import type { Json } from './json.js';

export type OperationState =
  'queued' | 'claimed' | 'succeeded' | 'failed' | 'rejected' | 'result_unknown' | 'cancelled' | 'expired';

/** A call to a device, as its owner sees it. */
export interface Operation {
  operationId: string;
  path: string;
  device: string;
  state: OperationState;
  /** False only where it is certain that the handler has not started. */
  mayHaveRun: boolean;
  createdAt: string;
  /** While it is queued. */
  expiresAt?: string;
  finishedAt?: string;
  cancelRequested?: true;
  result?: Json;
  error?: ErrorBody;
}
