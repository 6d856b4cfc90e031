import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { UsageError } from '../../../runtime/shared/errors.js';
import { oneOf } from '../../diagnostics/wording.js';
import { attempt } from '../../helpers.js';
import { requireDependency } from '../../package-files.js';
import type { BuiltFile } from './dist.js';

const SCOPE = '@libsql/';
const fromLibsql = createRequire(requireDependency.resolve('libsql'));

export function thisPlatform(): string {
  // On Linux, the general way makes a whole process report, which waits for each of the build's threads.
  const isUsual = /64$/.test(process.arch) && process.platform === 'linux';
  if (isUsual && fromLibsql('detect-libc').familySync() === 'glibc') return `linux-${process.arch}-gnu`;
  return fromLibsql('@neon-rs/load').currentTarget();
}

export function otherPlatforms(platforms: readonly string[]): string[] {
  return platforms.filter((platform) => platform !== thisPlatform());
}

/** The version of each package that holds SQLite's binding for a matching platform. */
export function bindingPackages(platform = /./): Record<string, string> {
  const versions = Object.entries<string>(fromLibsql('./package.json').optionalDependencies);
  return Object.fromEntries(versions.filter(([name]) => platform.test(name.slice(SCOPE.length))));
}

export function checkPlatforms(platforms: readonly string[]): void {
  const known = Object.keys(bindingPackages()).map((name) => name.slice(SCOPE.length));
  const unknown = platforms.find((platform) => !known.includes(platform));
  if (unknown !== undefined)
    throw new UsageError(`SQLite has no binding for ${unknown}. Give --platform ${oneOf(known)}.`);
}

/** SQLite's binding for each platform, by its path under dist/. */
export function sqliteBindings(root: string, platforms: readonly string[]): [string, BuiltFile][] {
  checkPlatforms(platforms);
  const versions = bindingPackages();
  const fileOf = (name: string): string | undefined =>
    [fromLibsql, createRequire(join(root, 'package.json'))]
      .find((from) => attempt(() => from(`${name}/package.json`).version) === versions[name])
      ?.resolve(name);
  const missing = platforms.filter((platform) => !fileOf(SCOPE + platform));
  if (missing.length > 0) {
    // In one command, since a second `--no-save` would remove what the first installed.
    const specs = missing.map((platform) => `${SCOPE}${platform}@${versions[SCOPE + platform]}`).join(' ');
    throw new UsageError(
      `SQLite's binding for ${missing.join(', ')} is not installed. Run: npm install --no-save --force ${specs}`,
    );
  }
  return platforms.map((platform) => [
    `native/libsql-${platform}.node`,
    { bytes: readFileSync(fileOf(SCOPE + platform) as string) },
  ]);
}
