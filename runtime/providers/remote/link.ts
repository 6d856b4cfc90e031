import type { Caller } from '../../identity/caller.js';
import type { JsonObject } from '../../shared/json.js';
import type { Log } from '../../shared/log.js';
import type { LogMessage, Recipient } from '../../shared/recipient.js';
import type { Environment } from '../../shared/variables.js';
import type { Failure } from './failure.js';
import type { Secrets } from './secrets.js';

export interface LinkOptions {
  readonly env: Environment;
  readonly cwd: string;
  readonly maxResponseBytes: number;
  readonly log: Log;
  readonly secrets: Secrets;
  /** Set where the session is one caller's own. */
  readonly owner?: Caller;
  /** Takes what the upstream logs between calls in such a session. */
  onOwnLog?(owner: Caller, upstream: string, message: LogMessage): void;
  /** Headers that change while a session lasts, such as a token. */
  leasedHeaders?(): Readonly<Record<string, string>> | undefined;
}

/** Where a link delivers. It hands on text, since the SDKs' transports parse it and so round large integers. */
export interface Receiver {
  /** False if the text is not JSON. `exchange` is the request on whose stream it came. */
  receive(text: string, exchange?: Exchange): boolean;
  /** No answer can come any more. */
  failAll(failure: Failure): void;
}

/** A request that awaits its answer. */
export interface Exchange {
  /** Aborted when its connection is of no further use. */
  readonly signal: AbortSignal;
  readonly headers?: Readonly<Record<string, string>>;
  /** Set where the upstream may speak to the request's caller. */
  readonly recipient?: Recipient;
  isWaiting(): boolean;
}

/** Carries JSON-RPC messages to one upstream and back. */
export interface Link {
  /** Why the link can carry no more requests, once that is so. */
  readonly loss?: Failure;
  /** Set by the handshake. */
  protocolVersion?: string;
  /** Rejects with a `Failure` where it can tell that this one message failed. */
  send(message: JsonObject, exchange?: Exchange): Promise<void>;
  /** Starts to hear what the upstream sends outside any request, on a link that does not always. */
  listen?(): Promise<void>;
  close(): Promise<void>;
}
