// What `attach` uses of the SDK, spelt out so that the host's copy of it is the only one.
import type { JsonObject } from '../../shared/json.js';

export interface SdkServer {
  readonly transport?: unknown;
  /** Not public, but the only way to keep the handlers that the host has set. */
  readonly _requestHandlers: Map<string, SdkHandler>;
  registerCapabilities(capabilities: object): void;
  getClientCapabilities(): object | undefined;
  elicitInput(params: object, options: object): Promise<JsonObject>;
}

export interface SdkMcpServer {
  readonly server: SdkServer;
  registerTool(name: string, config: object, callback: () => void): { remove(): void };
}

export interface SdkExtra {
  readonly signal: AbortSignal;
  readonly requestId: string | number;
  readonly requestInfo?: { readonly headers: Record<string, string | string[] | undefined>; readonly url?: URL };
  sendNotification(notification: object): Promise<void>;
}

export type SdkHandler = (request: { params?: JsonObject }, extra: SdkExtra) => Promise<object>;
