import type { Step } from '../call/chain.js';
import type { Catalog, Entry, Selection } from '../catalog/catalog.js';
import type { View } from '../catalog/view.js';
import type { Caller } from '../identity/caller.js';
import type { Check } from '../shared/check.js';
import type { Registry } from '../shared/registry.js';
import type { HttpBody, HttpReply, HttpRequest } from './http.js';
import type { McpCapability, McpMessage } from './mcp.js';

/** One part of the gateway, as all that it adds to the core. `gateway.ts` lists the features. */
export interface Feature {
  /** The registry's entries of this feature's kind. */
  entries?(registry: Registry): readonly Entry[];
  readonly steps?: readonly Step[];
  readonly routes?: readonly Route[];
  /** Answers a public path under `/.well-known/`, which is outside the base and open to every origin. */
  wellKnown?(request: HttpRequest): Promise<HttpReply | undefined>;
  /** Loaded with the first MCP request to each registry. */
  mcp?(registry: Registry): Promise<McpCapability | readonly McpCapability[]>;
  /** Wraps the answer to every MCP method that a feature serves. */
  aroundMcp?<Result>(message: McpMessage, answer: () => Promise<Result>): Promise<Result>;
  /** Members to add to an entry's help. */
  help?(entry: Entry): object | undefined | Promise<object | undefined>;
  /** Members to add to `/~describe`, for a caller who can read these entries. */
  describe?(readable: Selection, caller: Caller): object;
  /** What `verify` should check, so that this feature can serve. Its code is loaded only then. */
  verify?(): Promise<readonly Check[]>;
  /** Takes over a catalog that needs work first, and passes what it has made of it to `serve`. */
  prepare?(catalog: Catalog, serve: (prepared: Catalog) => void): Promise<void> | undefined;
  /** Called at the start, and after each swap of the registry. */
  onRegistry?(registry: Registry): void;
  /** Called when a gateway that started without a store finds one. */
  onStore?(): void;
  /** `owner` is the caller whose handler says so. */
  onResourceUpdated?(uri: string, owner: string): unknown;
  /** Called when a stop begins, while calls are still running. */
  stop?(): Promise<void>;
  /** Called when the last call has ended. */
  close?(): Promise<void>;
}

export type Route = {
  readonly method: 'GET' | 'POST';
  /** Matched against the path under the base, with no slash at either end. */
  readonly pattern: RegExp;
  /** False leaves the request to the next route. */
  when?(request: HttpRequest): boolean;
  /** Set where the pattern matches any path, so that another method gets 404 and not 405. */
  readonly isCatchAll?: boolean;
} & (
  | { readonly for: 'anyone'; serve(request: HttpRequest): HttpReply | Promise<HttpReply> }
  /** `parameter` is what the pattern captured, or empty. */
  | {
      readonly for: 'callers' | 'devices' | 'keys';
      serve(request: HttpRequest, view: View, parameter: string, body: HttpBody): Promise<HttpReply>;
    }
);
