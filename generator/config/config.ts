import type { JsonObject } from '../../runtime/shared/json.js';
import type { Upstream } from '../../runtime/shared/registry.js';

export type Client = 'anthropic' | 'openai' | 'bedrock' | 'vscode' | 'cursor' | 'gemini' | 'openai-strict';

export interface Source {
  /** Absolute; a folder or one file. */
  readonly path: string;
  readonly mount?: string;
  /** Serves the Drupal tools found here. */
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
  /** Whether package.json says `"type": "module"`. */
  readonly isModulePackage: boolean;
  readonly sources: readonly Source[];
  readonly out: string;
  readonly importExtension: '.js' | '.ts' | '';
  readonly nodes: Readonly<Record<string, string>>;
  readonly clients: readonly Client[];
  readonly deliveryKey: string;
  readonly maxWireNameLength: number;
  readonly search: boolean;
  readonly listing: 'full' | 'compact';
  readonly build: { readonly external: readonly string[] };
  readonly rules: ReadonlyMap<string, RuleSetting>;
  readonly drupal: {
    /** Relative to a module. */
    readonly pluginDirectory: string;
    /** Folders searched for base classes and constants, but not for tools. */
    readonly include: readonly string[];
    readonly configDirectory?: string;
  };
  readonly upstreams: readonly Upstream[];
  /** The file as written, with its places; `{}` without one. */
  readonly written: JsonObject;
}
