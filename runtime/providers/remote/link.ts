import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { Log } from '../../shared/log.js';
import type { Environment } from '../../shared/variables.js';
import type { Failure } from './failure.js';
import type { Secrets } from './secrets.js';

export interface LinkOptions {
  readonly env: Environment;
  readonly cwd: string;
  readonly maxResponseBytes: number;
  readonly log: Log;
  readonly secrets: Secrets;
}

/** One of the SDK's transports, with what it does not tell by itself: whether the other side is still there. */
export interface Link extends Transport {
  /** Why the link can carry no more requests, once that is so. */
  readonly loss?: Failure;
}
