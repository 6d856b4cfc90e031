import { isIPv4 } from 'node:net';
import { resolve } from 'node:path';
import { DEFAULT_LIMITS, type Limits } from '../call/limits.js';
import type { Entry } from '../catalog/catalog.js';
import { Core } from '../core/core.js';
import type { HttpHandler } from '../core/http.js';
import type { GatewayOptions, HostValues } from '../core/options.js';
import { stateOf } from '../features/admin/json.js';
import { features } from '../gateway.js';
import { clientAlias } from '../shared/client-alias.js';
import { messageOf, UsageError } from '../shared/errors.js';
import type { Registry } from '../shared/registry.js';
import { openStore } from '../store/open.js';
import { toListener } from '../transports/node-adapter.js';
import { createRouter, normaliseBase } from '../transports/router.js';
import { sharedWritesLog } from './call-log.js';
import { listen } from './listen.js';
import { remark } from './output.js';
import { exit, FLUSH_MS, filterOutput, flushSpans, stopSignal, surviveStrayErrors, takeStdout } from './process.js';
import type { RegistrySource } from './registry-source.js';
import {
  awaitedStore,
  namedStore,
  needsKeys,
  type StoreOptions,
  storeExists,
  storeLocation,
  wantsStore,
} from './store-option.js';

export interface ServeOptions extends StoreOptions, Limits {
  readonly stdio?: boolean;
  readonly port: number;
  readonly host: string;
  readonly base?: string;
  readonly allowHost?: string[];
  readonly allowOrigin?: string[];
  readonly drainSeconds: number;
  readonly keepAliveSeconds: number;
  readonly metricsPort?: number;
  readonly metricsHost: string;
  readonly auth: boolean;
  readonly permission?: string[];
  readonly hostValues?: HostValues;
}

const NOT_AUTHENTICATING = "With --no-auth, the host module's `authenticate` is not asked.";

/** A transport that is serving. */
interface Front {
  readonly ended?: Promise<void>;
  close?(): Promise<void>;
}

export async function serve(programName: string, source: RegistrySource, flags: ServeOptions): Promise<void> {
  const options = flags.stdio ? withProjectStore(flags, source) : flags;
  const isLocal = checkUsage(options);
  // Before any of the project's code can load and print.
  const protocolOutput = options.stdio ? takeStdout() : undefined;
  let latest: Registry | undefined;
  let swap: ((registry: Registry) => Promise<void>) | undefined;
  const opened = await source.open(options, (registry) => {
    latest = registry;
    return swap?.(registry);
  });
  if (!opened) {
    process.exitCode = 1;
    return;
  }
  const cleanUps = [(): Promise<void> => opened.close()];
  try {
    const usesKeys = !isLocal && needsKeys(opened.registry);
    const store =
      usesKeys || wantsStore(opened.registry, options) ? await openStore(storeLocation(options)) : undefined;
    const awaited = store ? undefined : awaitedStore(options);
    cleanUps.push(async () => (store ?? awaited)?.close());
    const hasNoKeys = usesKeys && !(await store?.listKeys())?.some((key) => stateOf(key) === 'active');

    const metrics = options.metricsPort === undefined ? undefined : new (await import('./metrics.js')).Metrics();
    const settings = {
      ...gatewayOptions(options, isLocal),
      registry: latest ?? opened.registry,
      store,
      directory: opened.directory,
      log: metrics?.log ?? sharedWritesLog(),
      lastBuild: opened.lastBuild,
    };
    surviveStrayErrors();
    const core = new Core(settings, (made) => [...features(made), metrics?.feature ?? {}], awaited?.find);
    cleanUps.push(() => core.stop());
    filterOutput((text) => core.redact?.(text) ?? text);
    let advice: string | undefined;
    const adviseOnPermissions = (): void => {
      const last = advice;
      advice = isLocal ? permissionAdvice(core.catalog.entries, options.permission ?? []) : undefined;
      if (advice && advice !== last) remark(advice);
    };
    swap = async (registry) => {
      core.setRegistry(registry);
      await core.ready;
      adviseOnPermissions();
    };
    await core.ready;
    // A replica that started would pass its health checks, and replace one that lets people sign in.
    await core.authenticator.findTokens()?.catch((error) => {
      throw new UsageError(`Sign-in cannot start. ${messageOf(error.cause ?? error)}`);
    });
    if (!options.auth && core.catalog.registry.host?.authenticates) remark(NOT_AUTHENTICATING);
    if (hasNoKeys) remark(noKeysAdvice(programName, options));
    adviseOnPermissions();
    if (metrics) cleanUps.push(await serveMetrics(metrics.handlerFor(core), options));
    const signalled = stopSignal();
    const front: Front = protocolOutput
      ? await (await import('./stdio.js')).serveOverStdio(core, process.stdin, protocolOutput)
      : await serveOverHttp(core, options);

    await Promise.race([signalled, front.ended ?? signalled]);
    if (options.drainSeconds > 0) await core.drain(options.drainSeconds);
    // The port stays open meanwhile, since a device may still have to deliver a running call's result.
    await core.stop();
    await front.close?.();
    await flushSpans();
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
    // After a failure too, since the host module's `start` may have left timers and sockets open.
    setTimeout(() => process.exit(), 2 * FLUSH_MS).unref();
  }
  await exit(protocolOutput);
}

/** A client starts a stdio server in a folder of its own choice, whose store may be another project's. */
function withProjectStore(options: ServeOptions, source: RegistrySource): ServeOptions {
  if (namedStore(options) !== undefined) return options;
  const folders = source.projectFolders(options);
  if (folders.includes(process.cwd())) return options;
  if (storeExists(options)) {
    remark(
      `${resolve(storeLocation(options))} is outside the project, so it is not used. To use it, name it with --store.`,
    );
  }
  return { ...options, storeFolder: folders.find((storeFolder) => storeExists({ storeFolder })) ?? folders[0] };
}

/** True if requests act as the local account. */
function checkUsage({ stdio, auth, host, permission, base }: ServeOptions): boolean {
  const isLoopback = host === 'localhost' || host === '::1' || (isIPv4(host) && host.startsWith('127.'));
  if (!auth && !isLoopback) {
    throw new UsageError(
      `--no-auth lets anyone call every tool, so it needs a loopback --host, not "${host}". Use keys.`,
    );
  }
  if (auth && !stdio && permission) {
    throw new UsageError('--permission is for --no-auth and --stdio. With keys, give it to `keys create`.');
  }
  normaliseBase(base);
  return !auth || stdio === true;
}

function gatewayOptions(options: ServeOptions, isLocal: boolean): Omit<GatewayOptions, 'registry'> {
  const limitNames = Object.keys(DEFAULT_LIMITS) as (keyof Limits)[];
  return {
    localAccount: isLocal ? { permissions: options.permission } : undefined,
    host: options.hostValues,
    base: options.base,
    allowedHosts: [
      ...(options.allowHost ?? []),
      ...(/^[a-z][\w.-]*$/i.test(options.host) && options.host !== 'localhost' ? [options.host] : []),
    ],
    allowedOrigins: options.allowOrigin,
    limits: Object.fromEntries(limitNames.map((name) => [name, options[name]])),
  };
}

async function serveOverHttp(core: Core, options: ServeOptions): Promise<Front> {
  const { origin, close } = await listen(toListener(createRouter(core)), options, '--port');
  const base = origin + normaliseBase(core.options.base);
  remark(`listening on ${base}/~mcp`);
  if (core.options.localAccount) remark(connectionAdvice(base, core.catalog.registry));
  return { close };
}

/** Gives the function that closes the port. */
async function serveMetrics(handler: HttpHandler, options: ServeOptions): Promise<() => Promise<void>> {
  const address = { ...options, host: options.metricsHost, port: options.metricsPort ?? 0 };
  const { origin, close } = await listen(toListener(handler), address, '--metrics-port');
  remark(`metrics at ${origin}/metrics`);
  return close;
}

function connectionAdvice(base: string, { name }: Registry): string {
  return (
    `Try the tools in a browser at ${base}/~ui, or give that first URL to an MCP client:\n` +
    `  claude mcp add --transport http ${clientAlias(name)} '${base}/~mcp'`
  );
}

function noKeysAdvice(programName: string, { store }: StoreOptions): string {
  // A URL may hold a password.
  const storeFlag = store === undefined ? '' : ` --store ${store.includes('://') ? 'URL' : JSON.stringify(store)}`;
  return (
    'There are no active keys, so every request will be refused. Make one, in another terminal:\n' +
    `  ${programName} keys create my-client --allow '**:read,call'${storeFlag}\n` +
    'Or serve with --no-auth, to try the tools on this machine.'
  );
}

function permissionAdvice(entries: readonly Entry[], given: readonly string[]): string | undefined {
  const missing = new Set(entries.flatMap(({ permissions }) => permissions.filter((name) => !given.includes(name))));
  if (missing.size === 0) return undefined;
  const flags = [...missing].slice(0, 5).map((name) => `--permission ${JSON.stringify(name)}`);
  const more = missing.size > 5 ? ' …' : '';
  return `Some tools, resources or prompts need permissions and are hidden. To serve them, add ${flags.join(' ')}${more}`;
}
