import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import type { OnResolveArgs, OnResolveResult, Plugin } from 'esbuild';
import { remember } from '../../helpers.js';
import { isInside } from '../../source/paths.js';
import { digest } from '../../source/workspace.js';
import { findPackage, packageNameOf } from './installed.js';

const ASKING_ESBUILD = Symbol('asking esbuild');

/** Leaves packages to Node, and has it find each as it would from the source that imports it, not from the bundle. */
export function packagesInPlace(bundleDirectory: string): Plugin {
  return {
    name: 'toolwright-packages-in-place',
    setup(bundler) {
      const locate = async ({
        path,
        kind,
        importer,
        resolveDir,
      }: OnResolveArgs): Promise<OnResolveResult | undefined> => {
        const name = packageNameOf(path);
        if (!name || isBuiltin(path)) return undefined;
        const folder = findPackage(name, resolveDir);
        const { path: file } = await bundler.resolve(path, { kind, importer, resolveDir, pluginData: ASKING_ESBUILD });
        // An alias of the tsconfig is a source, and so is a package that Node could not run.
        if (file && (!folder || !isInside(folder, file) || /\.([cm]?ts|[jt]sx)$/.test(file))) return undefined;
        if (!folder || folder === findPackage(name, bundleDirectory)) return { path, external: true };
        // Through a link, so that Node still applies the package's `exports`.
        const alias = `${name.replace(/^@.*\//, '')}-${digest(folder).slice(0, 8)}`;
        const link = join(bundleDirectory, 'node_modules', alias);
        mkdirSync(join(link, '..'), { recursive: true });
        if (!existsSync(link)) symlinkSync(folder, link, 'junction');
        return { path: alias + path.slice(name.length), external: true };
      };
      const known = new Map<string, Promise<OnResolveResult | undefined>>();
      bundler.onResolve({ filter: /^[@\w]/ }, (asked) =>
        asked.pluginData === ASKING_ESBUILD
          ? undefined
          : remember(known, String([asked.path, asked.kind, asked.resolveDir]), () => locate(asked)),
      );
    },
  };
}
