import type { Command, OptionValues } from 'commander';
import type { EntryName } from '../features/admin/unmatched.js';
import type { BuildReport } from '../shared/build-report.js';
import type { DeviceRegistry, HostInterface, Registry } from '../shared/registry.js';

/** Where `serve` gets its registry: `toolwright` compiles one, and `dist/server.mjs` has one built in. */
export interface RegistrySource {
  /** Set in a bundle that was built without the store's code. */
  readonly hasNoStore?: boolean;
  /** Adds the flags that only this source understands, such as `--watch`. */
  addOptions?(command: Command): void;
  /** The real paths of the folders that may hold this project's default store. A new one goes in the first. */
  projectFolders(options: OptionValues): readonly string[];
  /** For checking what a user types. Empty where no project is known. */
  names(): Promise<readonly EntryName[]>;
  /** The host module's options, which are flags too, so this is asked before the command's words are parsed. */
  host?(words: readonly string[]): Promise<HostInterface | undefined>;
  /**
   * Undefined if the build failed; the reasons have been printed to stderr, and the command exits with 1. `onChange`
   * rejects if the new registry cannot be served.
   */
  open(options: OptionValues, onChange: (registry: Registry) => unknown): Promise<OpenedRegistry | undefined>;
}

export type { EntryName };

interface OpenedRegistry {
  readonly registry: Registry;
  /** Where `command` upstreams start. */
  readonly directory: string;
  /** Set where the sources are watched. */
  readonly lastBuild?: () => BuildReport | undefined;
  close(): Promise<void>;
}

/** Where `device ID` gets its commands. */
export interface DeviceSource {
  /** The one device of a bundle, which makes the `ID` argument optional. */
  readonly id?: string;
  /** Undefined if the build failed; the reasons have been printed to stderr, and the command exits with 1. */
  open(id: string): Promise<DeviceRegistry | undefined>;
}
