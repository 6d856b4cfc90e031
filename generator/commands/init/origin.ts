// Toolwright is not on a registry, so a version number would install nothing, or a stranger's package.
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { packageRoot } from '../../package-files.js';
import { portablePath } from '../../source/paths.js';

/** A dependency spec that installs this Toolwright into the project at `root`. Undefined if its origin is lost. */
export function originSpec(root: string): string | undefined {
  const local = (path: string): string => `file:${portablePath(root, path)}`;
  const installed = packageRoot.indexOf(`${sep}node_modules${sep}`);
  if (installed < 0) return local(packageRoot);
  // A project, or the folder that `npx` made.
  const host = packageRoot.slice(0, installed);
  const spec = declaredIn(host) ?? '';
  if (spec.startsWith('file:')) {
    const path = spec.startsWith('file://') ? fileURLToPath(spec) : resolve(host, spec.slice('file:'.length));
    return existsSync(path) ? local(path) : undefined;
  }
  const isElsewhere = /^(git\b|github:|gitlab:|bitbucket:|https?:|[\w.-]+\/[\w.-]+(#|$))/.test(spec);
  const hasCredentials = /https?:\/\/[^/]*@/.test(spec);
  return isElsewhere && !hasCredentials ? spec : undefined;
}

function declaredIn(folder: string): string | undefined {
  const file = join(folder, 'package.json');
  if (!existsSync(file)) return undefined;
  const { dependencies, devDependencies } = JSON.parse(new TextDecoder().decode(readFileSync(file)));
  return dependencies?.toolwright ?? devDependencies?.toolwright;
}
