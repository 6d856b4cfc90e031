// Lays out packages and all that they depend on as a plain node_modules folder, whichever tool installed them.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isObject, type JsonObject, tryParseJson } from '../../../../runtime/shared/json.js';
import { OWN_ENTRY_POINTS, packageRoot } from '../../../package-files.js';
import { portablePath } from '../../../source/paths.js';
import { findPackage, packageAround } from '../installed.js';
import { readModule } from '../suspects.js';
import { filesIn } from './project-files.js';

/** Not dist/node_modules, which belongs to `npm install`. */
const TOP = 'packages';
const DEPENDENCY_FIELDS = ['dependencies', 'optionalDependencies', 'peerDependencies', 'peerDependenciesMeta'];
/** Secrets, source maps, and what compiling an addon leaves behind, which names the machine's folders. */
const LEFT_OUT =
  /(^|\/)\.(env(\.\w+)*|npmrc)$|\.([cm]?[jt]s|css)\.map$|^build\/(.*\/)?(Makefile|config\.gypi|[^/]*\.(mk|o|Makefile)$|\.deps\/|obj(\.target)?\/)/;
const MAX_DEPTH = 20;

export interface Placed {
  /** The real folder. */
  readonly folder: string;
  /** Under dist/. */
  readonly location: string;
  /** The package that the bundle imports, and that this one is shipped for. */
  readonly root: string;
}

interface Dependencies {
  /** Whether `build.external` names it, which leaves it to `npm install`. */
  isExternal(name: string): boolean;
  /** What a package was seen to import, which it may have forgotten to declare. */
  importedBy(folder: string): readonly string[];
}

export class PackageTree {
  /** By location. */
  readonly placed = new Map<string, Placed>();
  /** Dependencies that are links to folders of source, which are never copied whole. */
  readonly linked: { readonly name: string; readonly root: string }[] = [];
  readonly #locations = new Map<string, string>();

  constructor(roots: Iterable<string>, dependencies: Dependencies) {
    for (const folder of roots) {
      const name = installedName(folder);
      let base = TOP;
      for (let count = 2; this.placed.has(`${base}/node_modules/${name}`); count++) base = `${TOP}/${count}`;
      this.#place({ folder, location: `${base}/node_modules/${name}`, root: folder });
    }
    // Breadth first, so that a package's own dependencies are in place before theirs look for one.
    for (const dependent of this.placed.values()) {
      if (dependent.folder === packageRoot) continue;
      const declared = dependenciesOf(dependent.folder);
      for (const name of new Set([...declared, ...dependencies.importedBy(dependent.folder)].sort())) {
        if (!dependencies.isExternal(name)) this.#provide(name, dependent);
      }
    }
  }

  /** The path under dist/ of a file in one of the packages. */
  nameOf(file: string): string | undefined {
    const folder = packageAround(file);
    const location = folder && this.#locations.get(folder);
    return location && `${location}/${portablePath(folder, file)}`;
  }

  #provide(name: string, { folder: dependent, location, root }: Placed): void {
    const folder = name === 'toolwright' ? packageRoot : findPackage(name, dependent);
    if (!folder) return;
    if (folder !== packageRoot && !packageAround(folder)) return void this.linked.push({ name, root });
    let visible: Placed | undefined;
    for (let at = location; !visible && at !== '.'; at = dirname(at))
      visible = this.placed.get(`${at}/node_modules/${name}`);
    if (visible?.folder === folder) return;
    if (location.split('/node_modules/').length > MAX_DEPTH)
      throw new Error(`Versions of ${name} depend on each other in a circle. Name it in \`build.external\`.`);
    this.#place({ folder, location: `${visible ? location : TOP}/node_modules/${name}`, root });
  }

  #place(placed: Placed): void {
    this.placed.set(placed.location, placed);
    if (!this.#locations.has(placed.folder)) this.#locations.set(placed.folder, placed.location);
  }
}

/** Each file's path under dist/, and its source. Of Toolwright, a package of tools needs only what authors import. */
export function filesOfPackage({ folder, location }: Placed): [name: string, file: string][] {
  const authoring = join(folder, dirname(OWN_ENTRY_POINTS.get('toolwright') as string));
  const files = folder === packageRoot ? [join(folder, 'package.json'), ...filesIn(authoring)] : filesIn(folder);
  return files.flatMap((file) => {
    const name = portablePath(folder, file);
    return LEFT_OUT.test(name) ? [] : [[`${location}/${name}`, file]];
  });
}

export function manifestOf(folder: string): JsonObject {
  const file = join(folder, 'package.json');
  const manifest = existsSync(file) && tryParseJson(readModule(file));
  return isObject(manifest) ? manifest : {};
}

/** All that a package says it may load. */
export function dependenciesOf(folder: string): string[] {
  const manifest = manifestOf(folder);
  return DEPENDENCY_FIELDS.flatMap((field) => namesIn(manifest, field)).filter((name) => !name.startsWith('@types/'));
}

export function namesIn(manifest: JsonObject, field: string): string[] {
  const list = manifest[field];
  return isObject(list) ? Object.keys(list) : [];
}

export function installedName(folder: string): string {
  const scope = basename(dirname(folder));
  return scope.startsWith('@') ? `${scope}/${basename(folder)}` : basename(folder);
}
