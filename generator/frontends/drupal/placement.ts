import { basename, dirname, join } from 'node:path';
import type { Finding } from '../../diagnostics/finding.js';
import { isInside, portablePath } from '../../source/paths.js';
import { NEW_DIRECTORY, OLD_DIRECTORY, type Release } from './composer.js';
import { TOOL_API_DIRECTORY } from './drupal-api.js';
import { replace, turningOn } from './fixes.js';
import { Modules } from './modules.js';
import { shortName } from './php/declarations.js';
import type { Candidate } from './plugins.js';
import type { Site } from './site.js';

const RELEASE_DIRECTORIES = new Map([
  [OLD_DIRECTORY, '2.0.0-beta3 or older'],
  [NEW_DIRECTORY, 'newer than 2.0.0-beta3'],
]);

/** Where the module in `folder` may keep native plugins, the usual place first. */
export function nativeDirectories(
  folder: string,
  { config, composer }: Pick<Site, 'config' | 'composer'>,
): Release['directories'] {
  const { pluginDirectory } = config.drupal;
  return pluginDirectory ? [pluginDirectory] : composer.release(folder).directories;
}

/** Why Drupal would not find or load the class, if it would not. Each `type` of native plugin has a folder beside `Tool`. */
export function misplacement(plugin: Candidate, site: Site, type = 'Tool'): Finding | undefined {
  const { kind, declaration, module } = plugin;
  const { span, names } = declaration;
  const name = shortName(declaration.name);
  const finding = (message: string, hint: string): Finding => ({ code: 'plugin-wrong-directory', message, hint, span });
  const home = module?.directory ?? dirname(span.file);
  const ofType = (directory: string): string => directory.replace(/\bTool$/, type);
  const [usual, ...others] = kind === 'native' ? nativeDirectories(home, site) : [TOOL_API_DIRECTORY];
  const allowed: Release['directories'] = [ofType(usual), ...others.map(ofType)];
  const wanted = allowed.find((directory) => isInside(join(home, directory), span.file)) ?? allowed[0];
  if (!module) {
    return finding(
      `\`${name}\` is in no module: no folder above it has an \`.info.yml\` file.`,
      `Put it in a module's \`${wanted}\`, and give the module a \`NAME.info.yml\`.`,
    );
  }
  const folder = dirname(span.file);
  const wantedFolder = join(module.directory, wanted);
  if (!isInside(wantedFolder, span.file)) {
    const actual = portablePath(module.directory, folder) || '.';
    const hint = [`Move it there, with \`namespace ${Modules.namespaceOf(module, wantedFolder)};\`.`];
    const version = site.config.drupal.pluginDirectory ? undefined : site.composer.release(home).version;
    if (kind === 'native' && version) hint.push(`\`composer.lock\` has \`mcp_server\` ${version}, which looks there.`);
    for (const [directory, releases] of kind === 'native' && !version ? RELEASE_DIRECTORIES : []) {
      if (!isInside(ofType(directory), actual)) continue;
      hint.push(`If the site's \`mcp_server\` is ${releases}, set \`drupal.pluginDirectory: ${directory}\` instead.`);
    }
    return finding(`\`${name}\` is in \`${actual}\`, but Drupal looks only in \`${wanted}\`.`, hint.join(' '));
  }
  const namespace = Modules.namespaceOf(module, folder);
  if (names.namespace !== namespace) {
    const actual = names.namespace ? `is in the namespace \`${names.namespace}\`` : 'has no namespace';
    const start = names.namespace
      ? site.workspace.read(span.file)?.indexOf(names.namespace, (names.start ?? 0) + 'namespace'.length)
      : undefined;
    return {
      ...finding(`\`${name}\` ${actual}, which disagrees with its folder.`, `Write \`namespace ${namespace};\`.`),
      ...(start && start > 0 && turningOn(replace({ ...span, start, end: start + names.namespace.length }, namespace))),
    };
  }
  const fileName = basename(span.file, '.php');
  if (name === fileName) return undefined;
  return finding(
    `\`${name}\` is in \`${fileName}.php\`, where Drupal looks only for \`${fileName}\`.`,
    `Rename the class to \`${fileName}\`, or put it in \`${name}.php\`.`,
  );
}
