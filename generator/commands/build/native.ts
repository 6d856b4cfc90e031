import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { UsageError } from '../../../runtime/shared/errors.js';
import { oneOf } from '../../diagnostics/wording.js';
import { attempt } from '../../helpers.js';
import { requireDependency } from '../../package-files.js';

export function thisPlatform(): string {
  return createRequire(requireDependency.resolve('libsql'))('@neon-rs/load').currentTarget();
}

/** SQLite's binding for each platform, by its path under dist/. With none named, for this machine. */
export function sqliteBindings(root: string, platforms: readonly string[]): [string, Buffer][] {
  const libsql = requireDependency.resolve('libsql');
  const fromLibsql = createRequire(libsql);
  const versions: Record<string, string> = fromLibsql('./package.json').optionalDependencies;
  const known = Object.keys(versions).map((name) => name.replace('@libsql/', ''));
  const wanted: readonly string[] = platforms.length > 0 ? platforms : [thisPlatform()];
  return wanted.map((platform) => {
    if (!known.includes(platform))
      throw new UsageError(`SQLite has no binding for ${platform}. Give --platform ${oneOf(known)}.`);
    const name = `@libsql/${platform}`;
    const installed = [fromLibsql, createRequire(join(root, 'package.json'))].find(
      (from) => attempt(() => from(`${name}/package.json`).version) === versions[name],
    );
    if (installed) return [`native/libsql-${platform}.node`, readFileSync(installed.resolve(name))];
    throw new UsageError(
      `SQLite's binding for ${platform} is not installed. Run: npm install --no-save --force ${name}@${versions[name]}`,
    );
  });
}
