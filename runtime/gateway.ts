import type { IncomingMessage, ServerResponse } from 'node:http';
import { consoleFeature } from './console/index.js';
import { Core } from './core/core.js';
import type { Feature } from './core/feature.js';
import type { GatewayOptions } from './core/options.js';
import { adminFeature } from './features/admin/index.js';
import { attachContent, contentFeature, hasContent } from './features/content/index.js';
import { devicesFeature } from './features/devices/index.js';
import { discoveryFeature } from './features/discovery/index.js';
import { hostFeature } from './features/host/index.js';
import { ratesFeature } from './features/rates/index.js';
import { signInFeature } from './features/sign-in/index.js';
import { type AttachableServer, attach } from './features/tools/attach.js';
import { toolsFeature } from './features/tools/index.js';
import { providersFeature } from './features/tools/providers.js';
import { tracingFeature } from './features/tracing/index.js';
import { messageOf } from './shared/errors.js';
import type { Registry } from './shared/registry.js';
import { toFetch } from './transports/fetch-adapter.js';
import { toListener } from './transports/node-adapter.js';
import { createRouter } from './transports/router.js';

export interface Gateway {
  /** Every route, as a web-standard handler. It needs no socket. */
  readonly fetch: (request: Request) => Promise<Response>;
  /** The same routes, for `node:http` and Express. */
  readonly listener: (request: IncomingMessage, response: ServerResponse) => void;
  /** Settles when the latest registry's host module has started, and rejects if it could not. */
  ready(): Promise<void>;
  /** Takes effect on the next request to this process or, with a host module, once that has started. */
  setRegistry(registry: Registry): void;
  /** Adds the registry's entries to a server of `@modelcontextprotocol/sdk` or `@modelcontextprotocol/server`, before it is connected. */
  attach(server: AttachableServer): void;
  /** Turns `/~ready` to 503 and goes on serving. It settles after that many seconds, which is the time to `close`. */
  drain(seconds: number): Promise<void>;
  /** Tells the clients that have subscribed to this URI, on any replica, that it has changed. */
  resourceUpdated(uri: string): Promise<void>;
  /** Refuses new calls, waits for those that are running, and ends upstreams. It leaves the store open. */
  close(): Promise<void>;
}

export function createGateway(options: GatewayOptions): Gateway {
  // The embedder owns the server, which may wait for open responses or be unable to keep them. So tools alone get none.
  const defaultLimits = hasContent(Object(options.registry)) ? {} : { maxStreams: 0 };
  const core = new Core(options, features, undefined, defaultLimits);
  const router = createRouter(core);
  const logFailure = (): void =>
    void core.ready.catch((error) => core.log({ level: 'error', event: 'host_failed', cause: messageOf(error) }));
  logFailure();
  return {
    fetch: toFetch(router),
    listener: toListener(router),
    ready: () => core.ready,
    setRegistry(registry) {
      core.setRegistry(registry);
      logFailure();
    },
    attach: (server) => attachContent(core, server, attach(core, server)),
    resourceUpdated: (uri) => core.resourceUpdated(uri, ''),
    drain: (seconds) => core.drain(seconds),
    close: () => core.stop(),
  };
}

/** @internal All that a gateway can do. Each feature is a short declaration, and loads its work on first use. */
export function features(core: Core): Feature[] {
  const discovery = discoveryFeature(core);
  const devices = devicesFeature(core);
  return [
    tracingFeature,
    toolsFeature(core, [discovery, devices]),
    contentFeature(core),
    ratesFeature(core),
    hostFeature(core),
    signInFeature(core),
    providersFeature(core),
    discovery,
    devices,
    adminFeature(core),
    consoleFeature(core),
  ];
}
