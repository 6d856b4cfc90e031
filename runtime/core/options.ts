import type { Limits } from '../call/limits.js';
import type { IdentityOptions } from '../identity/authenticator.js';
import type { BuildReport } from '../shared/build-report.js';
import type { Log } from '../shared/log.js';
import type { Registry } from '../shared/registry.js';
import type { Store } from '../store/store.js';

export interface GatewayOptions extends IdentityOptions {
  /** The `registry` export of the generated `registry.ts`. */
  readonly registry: Registry;
  /** From `openStore`: keys, mounts and device operations. Whoever opened it closes it. */
  readonly store?: Store;
  /** The path that all routes are under, such as `/tools`. */
  readonly base?: string;
  /** Host names to answer to, besides `localhost` and IP addresses. `*` turns the check off. */
  readonly allowedHosts?: readonly string[];
  /** Other origins whose pages may call the gateway, such as `https://app.example.com`. */
  readonly allowedOrigins?: readonly string[];
  readonly limits?: Partial<Limits>;
  /** At least 32 bytes, to sign elicitation state. Default: the store's, or else one for this process alone. */
  readonly signingKey?: string | Uint8Array;
  /** Default: JSON lines on stderr. */
  readonly log?: Log;
  /** Where `${NAME}` is looked up. Default: `process.env`, as it is now. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** Where `command` upstreams start. Default: the working directory. */
  readonly directory?: string;
  /** What `serve` would take from its command line for the host module. */
  readonly host?: HostValues;
  /** @internal Set under `serve --watch`. */
  readonly lastBuild?: () => BuildReport | undefined;
}

export interface HostValues {
  /** By name. One that is left out comes from its variable in `env`, or from its default. */
  readonly options?: Readonly<Record<string, unknown>>;
  readonly args?: readonly string[];
  /** @internal Whether messages should speak of flags. */
  readonly areFlags?: boolean;
}
