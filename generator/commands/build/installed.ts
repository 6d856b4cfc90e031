import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { ancestorsOf } from '../../source/paths.js';

/** The package that a specifier such as `@scope/name/file.js` imports from. Undefined for a path. */
export function packageNameOf(specifier: string): string | undefined {
  return /^(@[\w.-]+\/)?\w[\w.-]*(?=\/|$)/.exec(specifier)?.[0];
}

/** The folders in which Node looks for a package from a module in `directory`, nearest first. */
function foldersFor(name: string, directory: string): string[] {
  return ancestorsOf(directory).map((folder) => join(folder, 'node_modules', name));
}

/** The real folder of the package that Node would find. */
export function findPackage(name: string, directory: string): string | undefined {
  const folder = foldersFor(name, directory).find(existsSync);
  return folder && realpathSync(folder);
}

/** Where Node looks for that package's manifest, up to the one that it finds. Links are not followed. */
export function manifestLookups(name: string, directory: string): string[] {
  const manifests = foldersFor(name, directory).map((folder) => join(folder, 'package.json'));
  const found = manifests.findIndex(existsSync);
  return found < 0 ? manifests : manifests.slice(0, found + 1);
}

/** The installed package that holds a real path. A linked package, such as a workspace's, is not one. */
export function packageAround(path: string): string | undefined {
  return /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(path)?.[0];
}
