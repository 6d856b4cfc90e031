// What features and the MCP transports say to each other. Neither side needs the SDK for it.

import type { Progress } from '../authoring/client-gateway.js';
import type { Questions } from '../call/call.js';
import type { Entry } from '../catalog/catalog.js';
import type { View } from '../catalog/view.js';
import type { GatewayError } from '../shared/errors.js';
import type { Json, JsonObject } from '../shared/json.js';
import type { LogMessage, Question } from '../shared/recipient.js';
import type { HttpRequest } from './http.js';

export const MAX_SUBSCRIPTIONS = 1000;
export const MAX_SUBSCRIBED_URI_LENGTH = 2048;

/** Every list depends on who asks, and access is read afresh for each request. */
export const PRIVATE = { ttlMs: 0, cacheScope: 'private' } as const;

/** Both SDK lines send a thrown error's `code`, `message` and `data` as the JSON-RPC error. */
export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly data?: Json,
  ) {
    super(message);
  }
}

export interface McpRequest {
  /** Its JSON-RPC id. */
  readonly id?: string | number;
  readonly params: Readonly<Record<string, unknown>>;
  readonly meta: Readonly<Record<string, unknown>> | undefined;
  readonly inputResponses?: unknown;
  readonly requestState?: unknown;
  /** True from protocol 2026-07-28 on. */
  readonly isModern: boolean;
  /** Undefined on a connection that has had no handshake. */
  readonly protocolVersion: string | undefined;
  /** Gives undefined where the client cannot be asked anything, as on HTTP with no session before 2026-07-28. */
  readonly clientCapabilities: () => unknown | Promise<unknown>;
  /** Drops a message below the level that the client wants. */
  readonly log?: (message: LogMessage) => Promise<void>;
  /** Before 2026-07-28: the key of the client's session on HTTP, or the URIs that a connection has subscribed to. */
  readonly subscriber?: () => Promise<string | Set<string> | undefined>;
  readonly signal: () => AbortSignal;
  readonly notifyProgress?: (update: Progress & { progressToken: string | number }) => Promise<void>;
}

/** A symbol, so that it is never sent. */
export const ABANDON = Symbol('abandon');

export interface InputRequired {
  readonly resultType: 'input_required';
  readonly inputRequests: Readonly<Record<string, Question>>;
  readonly requestState: string;
  readonly [ABANDON]?: Questions['abandon'];
}

export function isInputRequired(result: object): result is InputRequired {
  return 'inputRequests' in result;
}

export interface McpMessage {
  readonly view: View;
  readonly method: string;
  readonly request?: Pick<McpRequest, 'id' | 'params' | 'meta' | 'protocolVersion'>;
}

export interface McpMethod {
  /** Throws `RpcError` for what the protocol calls an error. */
  answer(view: View, request: McpRequest): Promise<object>;
  /** Set where a failed call is a result, and not an error of the protocol. */
  failed?(error: GatewayError, view: View): object;
  /** Set where the result carries cache hints, which say that it is for this caller alone. */
  readonly hasCacheHints?: boolean;
  /** True for parameters so plainly well-formed that HTTP may answer without the SDK. */
  isUsual?(params: JsonObject): boolean;
  /** The members of `answer`'s result as JSON with no braces around them, for a large result that is kept ready. */
  serialised?(view: View, request: McpMessage['request']): Promise<readonly Uint8Array[]>;
  /** The entry that a request would call, whether or not its caller sees it. A step-up is decided on it. */
  entryOf?(view: View, params: JsonObject): Promise<Entry | undefined>;
  /** Says how the headers of a 2026-07-28 request disagree with its parameters, if they do. */
  checkHeaders?(view: View, params: JsonObject, request: Pick<HttpRequest, 'header'>): Promise<string | undefined>;
}

export interface McpCapability {
  /** As a server declares it, such as `tools`. */
  readonly name: string;
  readonly methods: Readonly<Record<string, McpMethod>>;
  /** Set where the capability has a list. It changes exactly when the caller's list does. */
  versionOf?(view: View): Promise<string>;
  /** Set where a client can subscribe to single items. `onUpdate` says that there may be something to take. */
  watch?(view: View, subscriber: Subscriber, onUpdate: () => void): UpdateWatch;
}

/** The key of a session whose subscriptions are in the relay, or the URIs themselves. */
export type Subscriber = string | { has(uri: string): boolean; values(): Iterable<string> };

export interface UpdateWatch {
  /** The subscribed URIs that have changed since the last call, whether or not the caller may know of them. */
  take(view: View): Promise<readonly string[]>;
  putBack(uris: readonly string[]): void;
  isVisible(view: View, uri: string): Promise<boolean>;
  stop(): void;
}
