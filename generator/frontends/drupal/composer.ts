import { dirname, join } from 'node:path';
import { isObject, type Json, valueAt } from '../../../runtime/shared/json.js';
import { asText } from '../../helpers.js';
import type { Workspace } from '../../source/workspace.js';

export const OLD_DIRECTORY = 'src/Plugin/Tool';
export const NEW_DIRECTORY = 'src/Plugin/mcp_server/Tool';

/** What differs between the releases of `mcp_server`. */
export interface Release {
  /** As `composer.lock` has it, if it does. */
  readonly version?: string;
  /** Where native plugins may be, the usual place first. */
  readonly directories: readonly [string, ...string[]];
  /** 1.x holds the bridge itself. */
  readonly isFirst: boolean;
}

/** A namespace, without a closing backslash, and the folder that holds its classes. */
export type Root = readonly [namespace: string, folder: string];

interface Lock {
  readonly folder: string;
  readonly packages: readonly Json[];
}

/** Reads the `composer.lock` that is nearest above a folder. */
export class Composer {
  readonly #locks = new Map<string, Lock | undefined>();

  constructor(private readonly workspace: Workspace) {}

  release(folder: string): Release {
    const entry = this.#lock(folder)?.packages.find((each) => valueAt(each, ['name']) === 'drupal/mcp_server');
    const version = valueAt(entry, ['version']);
    if (typeof version !== 'string') {
      // A module by itself has no lock. It may still ask for an early release, or for one commit.
      const wanted = valueAt(this.#json(join(folder, 'composer.json')), ['require', 'drupal/mcp_server']);
      const mayBeOld = /#|(?<![\d.])1\.|2\.0\.0-(alpha|beta[1-3]\b)/.test(asText(wanted));
      return { directories: mayBeOld ? [NEW_DIRECTORY, OLD_DIRECTORY] : [NEW_DIRECTORY], isFirst: false };
    }
    const isFirst = /^(dev-)?v?1\./.test(version);
    if (isFirst || /^v?2\.0\.0-(alpha\d*|beta[1-3])$/.test(version)) {
      return { version, directories: [OLD_DIRECTORY], isFirst };
    }
    // A branch has had both, and its name does not say which commit this is.
    return {
      version,
      directories: version.includes('dev') ? [NEW_DIRECTORY, OLD_DIRECTORY] : [NEW_DIRECTORY],
      isFirst,
    };
  }

  /** The PSR-4 folders of the locked packages, whether or not they are installed. */
  roots(folder: string): Root[] {
    const lock = this.#lock(folder);
    return (lock?.packages ?? []).flatMap((entry) => {
      const namespaces = valueAt(entry, ['autoload', 'psr-4']);
      const home = join(lock?.folder ?? '', 'vendor', asText(valueAt(entry, ['name'])));
      return Object.entries(isObject(namespaces) ? namespaces : {}).flatMap(([namespace, folders]) =>
        [folders].flat().map((each): Root => [namespace.replace(/\\$/, ''), join(home, asText(each))]),
      );
    });
  }

  #lock(folder: string): Lock | undefined {
    if (!this.#locks.has(folder)) {
      const above = dirname(folder);
      this.#locks.set(folder, this.#read(folder) ?? (above === folder ? undefined : this.#lock(above)));
    }
    return this.#locks.get(folder);
  }

  #read(folder: string): Lock | undefined {
    const lock = this.#json(join(folder, 'composer.lock'));
    const packages = ['packages', 'packages-dev'].flatMap((key) => (valueAt(lock, [key]) as Json) ?? []);
    return lock === undefined ? undefined : { folder, packages };
  }

  #json(file: string): Json | undefined {
    try {
      return JSON.parse(this.workspace.read(file) ?? '');
    } catch {
      // The file defines no tool, so its mistakes are not the build's.
      return undefined;
    }
  }
}
