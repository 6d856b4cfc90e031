import { basename, dirname, join, relative, sep } from 'node:path';
import { ancestorsOf } from '../../source/paths.js';
import type { Workspace } from '../../source/workspace.js';
import type { FrontEndContext } from '../frontend.js';

export interface Module {
  readonly name: string;
  readonly directory: string;
}

const INFO_FILE = /^(\w+)\.info\.yml$/;
const CONTAINERS = new Set(['modules', 'profiles']);
// Drupal's own search for modules skips these too.
const NEVER_HOLD_MODULES = new Set(
  'src lib vendor assets css files images js misc templates includes fixtures tests config node_modules'.split(' '),
);

/** The modules under the sources and, only once something is missed there, those of the site around them. */
export class Modules {
  readonly #workspace: Workspace;
  readonly #own = new Map<string, Module>();
  #others: Module[] | undefined;

  constructor(
    private readonly context: FrontEndContext,
    files: readonly string[],
  ) {
    this.#workspace = context.workspace;
    for (const file of files) {
      const name = INFO_FILE.exec(basename(file))?.[1];
      if (name) this.#own.set(file, { name, directory: dirname(file) });
    }
  }

  get own(): Module[] {
    return [...this.#own.values()];
  }

  /** Those of `drupal.include`, then the rest of the site's. */
  get others(): readonly Module[] {
    if (!this.#others) {
      const siteFolders = this.siteRoots.flatMap((root) => [root, join(root, 'core')]);
      const folders = siteFolders.flatMap((folder) => [...CONTAINERS].map((name) => join(folder, name)));
      const seen = new Set<string>();
      const found = [
        ...this.context.config.drupal.include,
        ...this.own.map((module) => module.directory),
        ...folders,
      ].flatMap((folder) => this.#scan(folder, seen));
      const parents = this.siteRoots.flatMap((root) => this.#declaredIn(root));
      const own = new Set(this.own.map((module) => module.directory));
      this.#others = [...found, ...parents].filter((module) => !own.has(module.directory));
    }
    return this.#others;
  }

  /** The folders whose `modules` or `profiles` holds one of the sources' modules. Told by name, not by searching. */
  get siteRoots(): string[] {
    const containers = this.own.flatMap((module) => ancestorsOf(module.directory).slice(1));
    return [...new Set(containers.filter((folder) => CONTAINERS.has(basename(folder))).map(dirname))];
  }

  named(name: string): Module | undefined {
    const matches = (module: Module): boolean => module.name === name;
    return this.own.find(matches) ?? this.others.find(matches);
  }

  /** The nearest module above a file of the sources, which may be above the source itself. */
  adopt(file: string, namespace: string): Module | undefined {
    for (const directory of ancestorsOf(file).slice(1)) {
      const declared = this.#declaredIn(directory);
      const module = declared.find(({ name }) => namespace.split('\\')[1] === name) ?? declared[0];
      if (!module) continue;
      const infoFile = join(directory, `${module.name}.info.yml`);
      // It may stand in another site.
      if (!this.#own.has(infoFile)) this.#others = undefined;
      this.#own.set(infoFile, module);
      return module;
    }
    return undefined;
  }

  /** The namespace that Drupal's class loader expects in a folder under a module's `src`. */
  static namespaceOf({ name, directory }: Module, folder: string): string {
    return ['Drupal', name, ...relative(join(directory, 'src'), folder).split(sep).filter(Boolean)].join('\\');
  }

  #declaredIn(directory: string): Module[] {
    return this.#workspace.list(directory).flatMap((entry) => {
      const name = INFO_FILE.exec(entry.name)?.[1];
      return name ? [{ name, directory }] : [];
    });
  }

  #scan(directory: string, seen: Set<string>): Module[] {
    const realDirectory = this.#workspace.realPath(directory);
    if (seen.has(realDirectory)) return [];
    seen.add(realDirectory);
    const folders = this.#workspace
      .list(directory)
      .filter(({ name, kind }) => kind === 'directory' && !name.startsWith('.'))
      .map(({ name }) => join(directory, name));
    // Core has modules that are called `config` and `image`.
    const isCore = directory.endsWith(join('core', 'modules'));
    const searched = folders.filter((folder) => isCore || !NEVER_HOLD_MODULES.has(basename(folder)));
    return [...this.#declaredIn(directory), ...searched.flatMap((folder) => this.#scan(folder, seen))];
  }
}
