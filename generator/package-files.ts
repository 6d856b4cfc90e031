import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** Also the quick way to load a large CommonJS library: `import` would first scan all of it for export names. */
export const requireDependency: NodeJS.Require = createRequire(import.meta.url);

// By name, because this module sits at different depths in the source and in lib/.
export const packageRoot: string = dirname(requireDependency.resolve('toolwright/package.json'));

export function readPackageFile(path: string): string {
  return readFileSync(join(packageRoot, path), 'utf8');
}

/** What users' code and generated code import from this package, without the file's extension. */
export const OWN_ENTRY_POINTS: ReadonlyMap<string, string> = new Map([
  ['toolwright', 'lib/runtime/authoring/index'],
  ['toolwright/runtime', 'lib/runtime/index'],
  ['toolwright/client', 'lib/runtime/client/index'],
  ['toolwright/testing', 'lib/runtime/testing'],
]);
