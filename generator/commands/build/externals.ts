import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { getOwn, isObject, type JsonObject } from '../../../runtime/shared/json.js';
import type { Config } from '../../config/config.js';
import { portablePath } from '../../source/paths.js';
import type { Workspace } from '../../source/workspace.js';
import { findPackage, packageNameOf } from './installed.js';

/** The `dependencies` that stand for what `build.external` left out. Undefined if that is nothing. */
export function externalDependencies(
  config: Config,
  imports: readonly string[],
  workspace: Workspace,
): Record<string, string> | undefined {
  // What a pattern such as `@aws-sdk/*` stands for shows only in the imports.
  const patterns = config.build.external.filter((entry) => entry.includes('*')).map((entry) => entry.split('*'));
  const specifiers = [
    ...config.build.external,
    ...imports.filter((specifier) =>
      patterns.some(([start = '', end = '']) => specifier.startsWith(start) && specifier.endsWith(end)),
    ),
  ];
  const names = specifiers.flatMap((specifier) => (isBuiltin(specifier) ? [] : (packageNameOf(specifier) ?? [])));
  if (names.length === 0) return undefined;
  return Object.fromEntries(names.sort().map((name) => [name, specOf(name, config.root, workspace)]));
}

/** The version that was built against. A package that is not from a registry must not be asked of one. */
function specOf(name: string, root: string, workspace: Workspace): string {
  const manifestIn = (folder: string): JsonObject => JSON.parse(workspace.read(join(folder, 'package.json')) ?? '{}');
  const { dependencies, optionalDependencies, devDependencies } = manifestIn(root);
  const declared = [dependencies, optionalDependencies, devDependencies]
    .map((list) => (isObject(list) ? getOwn(list, name) : undefined))
    .find((spec) => typeof spec === 'string');
  const folder = findPackage(name, root);
  if (declared && folder && /^(file:|link:|workspace:|\.|\/)/.test(declared))
    return `file:${portablePath(join(root, 'dist'), folder)}`;
  if (declared && /[:/]/.test(declared) && !declared.startsWith('catalog:'))
    return declared.replace(/(?<=https?:\/\/)[^/]*@/, '');
  return String((folder && manifestIn(folder).version) ?? declared ?? '*');
}
