// What `attach` uses of the two SDK lines, spelt out so that the host's copy of its SDK is the only one.
import type { JsonObject } from '../../shared/json.js';

export interface SdkServer {
  readonly transport?: unknown;
  /** Not public, but the only way to keep the handlers that the host has set. */
  readonly _requestHandlers: Map<string, SdkHandler>;
  /** Not public either. They say whether a log message may be sent. */
  readonly _capabilities: { readonly logging?: object };
  isMessageIgnored?(level: string, sessionId: string | undefined): boolean;
  registerCapabilities(capabilities: object): void;
  getClientCapabilities(): object | undefined;
  /** Only in `@modelcontextprotocol/server`. */
  getNegotiatedProtocolVersion?(): string | undefined;
  elicitInput(params: object, options: object): Promise<JsonObject>;
  createMessage(params: object, options: object): Promise<JsonObject>;
  listRoots(params: object, options: object): Promise<JsonObject>;
}

export interface SdkMcpServer {
  readonly server: SdkServer;
  registerTool(name: string, config: object, callback: () => void): { remove(): void };
}

/** A handler's second argument in `@modelcontextprotocol/sdk`. */
interface SdkExtra {
  readonly signal: AbortSignal;
  readonly requestId: string | number;
  readonly sessionId?: string;
  readonly requestInfo?: { readonly headers: Record<string, string | string[] | undefined>; readonly url?: URL };
  sendNotification(notification: object): Promise<void>;
}

/** The same in `@modelcontextprotocol/server`. */
interface SdkContext {
  readonly mcpReq: {
    readonly id: string | number;
    readonly signal: AbortSignal;
    readonly envelope?: Readonly<Record<string, unknown>>;
    readonly inputResponses?: unknown;
    requestState(): unknown;
    notify(notification: object): Promise<void>;
    send(request: object, options: object): Promise<JsonObject>;
    log(level: string, data: unknown, logger?: string): Promise<void>;
  };
  readonly http?: { readonly req?: Request };
}

export type SdkHandler = (request: { params?: JsonObject }, context: SdkExtra | SdkContext) => Promise<object>;

/** A server that the registry is attached to. */
export interface Attachment {
  readonly server: SdkServer;
  /** What `initialize` settled on. */
  protocolVersion?: string;
}
