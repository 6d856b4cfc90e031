import { consoleFeature } from './console/index.js';
import { Core } from './core/core.js';
import type { Feature } from './core/feature.js';
import type { GatewayOptions } from './core/options.js';
import { devicesFeature } from './features/devices/index.js';
import { discoveryFeature } from './features/discovery/index.js';
import { type AttachableServer, attach } from './features/tools/attach.js';
import { toolsFeature } from './features/tools/index.js';
import { providersFeature } from './features/tools/providers.js';
import type { Registry } from './shared/registry.js';
import { toFetch } from './transports/fetch-adapter.js';
import { type Listener, toListener } from './transports/node-adapter.js';
import { createRouter } from './transports/router.js';

export interface Gateway {
  /** Every route, as a web-standard handler. It needs no socket. */
  readonly fetch: (request: Request) => Promise<Response>;
  /** The same routes, for `node:http` and Express. */
  readonly listener: Listener;
  /** Takes effect on the next request to this process. */
  setRegistry(registry: Registry): void;
  /** Adds the tools to a server of `@modelcontextprotocol/sdk` or `@modelcontextprotocol/server`, before it is connected. */
  attach(server: AttachableServer): void;
  /** Refuses new calls, waits for those that are running, and ends upstreams. It leaves the store open. */
  close(): Promise<void>;
}

export function createGateway(options: GatewayOptions): Gateway {
  const core = new Core(options, features);
  const router = createRouter(core);
  return {
    fetch: toFetch(router),
    listener: toListener(router),
    setRegistry: (registry) => core.setRegistry(registry),
    attach: (server) => attach(core, server),
    close: () => core.stop(),
  };
}

/** @internal All that a gateway can do. Each feature is a short declaration, and loads its work on first use. */
export function features(core: Core): Feature[] {
  const discovery = discoveryFeature(core);
  const devices = devicesFeature(core);
  return [
    toolsFeature(core, [...discovery.controlTools, ...devices.controlTools]),
    providersFeature(core),
    discovery,
    devices,
    consoleFeature,
  ];
}
