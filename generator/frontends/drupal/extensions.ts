import { join } from 'node:path';
import { distance } from 'fastest-levenshtein';
import { filesUnder } from '../../source/discover.js';
import type { Workspace } from '../../source/workspace.js';
import type { Modules } from './modules.js';

/** The services and plugins that the site's modules add. Their files are searched as text, and only when asked. */
export class Extensions {
  readonly #ids = new Map<string, ReadonlySet<string>>();
  #services: ReadonlySet<string> | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly modules: Modules,
  ) {}

  /** Whether a class in that folder of some module has the id, in an attribute or an annotation. */
  declares(folder: string, id: string): boolean {
    if (!this.#ids.has(folder)) {
      const { own, others, siteRoots } = this.modules;
      const inCore = siteRoots
        .map((root) => join(root, 'core/lib/Drupal/Core'))
        .flatMap((core) => this.workspace.list(core).map(({ name }) => join(core, name, folder.replace('src/', ''))));
      const folders = [...[...own, ...others].map(({ directory }) => join(directory, folder)), ...inCore];
      const files = folders.flatMap((each) => filesUnder(this.workspace, each));
      this.#ids.set(folder, this.#matches(files, /(?:\bid\s*[:=]|#\[\w+\()\s*['"]([^'"]+)/g));
    }
    return this.#ids.get(folder)?.has(id) === true;
  }

  hasService(id: string): boolean {
    return this.#allServices().has(id);
  }

  servicesLike(id: string): string[] {
    return [...this.#allServices()].filter((other) => distance(id, other) <= (id.length < 12 ? 1 : 2));
  }

  #allServices(): ReadonlySet<string> {
    const { own, others, siteRoots } = this.modules;
    const holders = [...siteRoots.map((root) => ({ name: 'core', directory: join(root, 'core') })), ...own, ...others];
    this.#services ??= this.#matches(
      holders.map(({ name, directory }) => join(directory, `${name}.services.yml`)),
      /^(?: {2}| {4})['"]?([\w.\\]+)['"]?:/gm,
    );
    return this.#services;
  }

  #matches(files: readonly string[], pattern: RegExp): Set<string> {
    return new Set(
      files.flatMap((file) => Array.from((this.workspace.read(file) ?? '').matchAll(pattern), ([, name = '']) => name)),
    );
  }
}
