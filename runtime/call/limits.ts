import { UsageError } from '../shared/errors.js';

export interface Limits {
  /** Bytes in a request body. */
  readonly maxBodyBytes: number;
  /** Levels of objects and arrays in a call's arguments. */
  readonly maxArgumentDepth: number;
  /** Calls that one key may have running in this process. */
  readonly maxConcurrentCalls: number;
  /** Streams of notices that this process keeps open. With 0, it offers none. */
  readonly maxStreams: number;
  /** Unfinished operations of one device. */
  readonly maxPendingOperations: number;
  /** Bytes in a resource, or in the reply of an upstream server or an HTTP endpoint. */
  readonly maxResponseBytes: number;
  /** How long a user has to answer a tool's question. */
  readonly elicitationSeconds: number;
  /** How long a waiting caller gives a device to pick the call up; never more than half of the tool's `timeoutMs`. */
  readonly pickupSeconds: number;
  /** How long a graceful stop waits for running calls. */
  readonly stopSeconds: number;
}

export const DEFAULT_LIMITS: Limits = {
  maxBodyBytes: 4 * 1024 * 1024,
  maxArgumentDepth: 64,
  maxConcurrentCalls: 256,
  maxStreams: 4096,
  maxPendingOperations: 10_000,
  maxResponseBytes: 16 * 1024 * 1024,
  elicitationSeconds: 600,
  pickupSeconds: 2,
  stopSeconds: 10,
};

export function resolveLimits(given: Partial<Limits> = {}, defaults?: Partial<Limits>): Limits {
  const stated = Object.entries(given).filter(([, value]) => value !== undefined);
  for (const [name, value] of stated) {
    if (!Object.hasOwn(DEFAULT_LIMITS, name)) {
      throw new UsageError(`There is no limit "${name}". The limits are ${Object.keys(DEFAULT_LIMITS).join(', ')}.`);
    }
    if (!(value > 0) && !(name === 'maxStreams' && value === 0))
      throw new UsageError(`The limit ${name} must be a positive number.`);
  }
  return { ...DEFAULT_LIMITS, ...defaults, ...Object.fromEntries(stated) };
}
