import type { JsonObject } from '../../runtime/shared/json.js';
import type { Registry, SchemaSubset, Upstream } from '../../runtime/shared/registry.js';
import type { AuthSettings, RemoteAuth } from '../../runtime/shared/registry-auth.js';
import type { OpenApiSettings } from './openapi.js';

export type Client = 'anthropic' | 'openai' | 'bedrock' | 'vscode' | 'cursor' | 'gemini' | 'openai-strict';

/** No schema suits both: strict mode demands the `additionalProperties` that Gemini refuses. Strict mode wins. */
export function schemaSubsetOf({ clients }: Pick<Config, 'clients'>): SchemaSubset | undefined {
  return (['openai-strict', 'gemini'] as const).find((client) => clients.includes(client));
}

export interface Source extends OpenApiSettings {
  /** Absolute; a folder or one file. */
  readonly path: string;
  readonly mount?: string;
  /** `sdk` reads a server's own registrations, where they stand, and `openapi` one document. */
  readonly reads?: 'sdk' | 'openapi';
  /** Serves the Drupal or SDK tools found here. */
  readonly upstream?: string;
}

export interface RuleSetting {
  readonly level?: 'off' | 'warning' | 'error';
  /** Globs over the paths of the tools that the rule leaves alone. */
  readonly except?: readonly string[];
}

/** The configuration with its defaults filled in and its paths made absolute. */
export interface Config {
  readonly root: string;
  readonly name: string;
  readonly version?: string;
  readonly instructions?: string;
  /** Whether package.json says `"type": "module"`. */
  readonly isModulePackage: boolean;
  readonly sources: readonly Source[];
  readonly out: string;
  readonly importExtension: '.js' | '.ts' | '';
  readonly nodes: Readonly<Record<string, string>>;
  readonly clients: readonly Client[];
  readonly deliveryKey: string;
  readonly maxWireNameLength: number;
  readonly wireHyphens: boolean;
  readonly controlTools: boolean;
  readonly search: boolean;
  readonly listing: 'full' | 'compact';
  readonly rateLimits: NonNullable<Registry['rateLimits']>;
  readonly build: { readonly external: readonly string[] };
  readonly rules: ReadonlyMap<string, RuleSetting>;
  readonly drupal: {
    /** Relative to a module. Without it, and without `bridgeConfig`, `composer.lock` decides. */
    readonly pluginDirectory?: string;
    /** How the names of the bridge's config files start. */
    readonly bridgeConfig?: string;
    /** Folders searched for base classes and constants, but not for tools. */
    readonly include: readonly string[];
    readonly configDirectory?: string;
  };
  readonly upstreams: readonly Upstream[];
  readonly auth?: AuthSettings;
  readonly credentials?: Readonly<Record<string, RemoteAuth>>;
  /** The file as written, with its places; `{}` without one. */
  readonly written: JsonObject;
}
