// What a server behind the gateway may say to the caller of one call.

import type { LogLevel, Progress } from '../authoring/client-gateway.js';
import type { Json, JsonObject } from './json.js';

export type Question = { readonly method: string; readonly params: JsonObject };
export type LogMessage<Data = Json> = { readonly level: LogLevel; readonly data: Data; readonly logger?: string };

export interface Recipient {
  /** The id of the caller's identity. */
  readonly caller: string;
  /** What the caller's client has declared. */
  readonly capabilities: JsonObject;
  /** Aborted when the caller cancels, or does not answer. */
  readonly signal: AbortSignal;
  progress(update: Progress): Promise<void>;
  log(message: LogMessage): void;
  /** Rejects with the reason where the caller cannot be asked. */
  ask(question: Question): Promise<JsonObject>;
}
