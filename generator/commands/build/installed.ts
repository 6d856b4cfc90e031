import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The package that a specifier such as `@scope/name/file.js` imports from. Undefined for a path. */
export function packageNameOf(specifier: string): string | undefined {
  return /^(@[\w.-]+\/)?\w[\w.-]*(?=\/|$)/.exec(specifier)?.[0];
}

/** The real folder of the package that Node would find from a module in `directory`. */
export function findPackage(name: string, directory: string): string | undefined {
  const folder = join(directory, 'node_modules', name);
  if (existsSync(folder)) return realpathSync(folder);
  return dirname(directory) === directory ? undefined : findPackage(name, dirname(directory));
}

/** Where Node looks for that package's manifest, up to the one that it finds. Links are not followed. */
export function manifestLookups(name: string, directory: string): string[] {
  const manifest = join(directory, 'node_modules', name, 'package.json');
  const isLast = existsSync(manifest) || dirname(directory) === directory;
  return [manifest, ...(isLast ? [] : manifestLookups(name, dirname(directory)))];
}

/** The installed package that holds a real path. A linked package, such as a workspace's, is not one. */
export function packageAround(path: string): string | undefined {
  return /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(path)?.[0];
}
