import { basename, dirname, join } from 'node:path';
import type { Config } from '../../config/config.js';
import type { Finding } from '../../diagnostics/finding.js';
import { isInside, portablePath } from '../../source/paths.js';
import { TOOL_API_DIRECTORY } from './drupal-api.js';
import { Modules } from './modules.js';
import { shortName } from './php/declarations.js';
import type { Plugin } from './plugins.js';

const RELEASE_DIRECTORIES = new Map([
  ['src/Plugin/Tool', '2.0.0-beta3 or older'],
  ['src/Plugin/mcp_server/Tool', 'newer than 2.0.0-beta3'],
]);

/** Why Drupal would not find or load the class, if it would not. */
export function misplacement(plugin: Omit<Plugin, 'isDiscovered'>, config: Config): Finding | undefined {
  const { kind, declaration, module } = plugin;
  const { span, names } = declaration;
  const name = shortName(declaration.name);
  const finding = (message: string, hint: string): Finding => ({ code: 'plugin-wrong-directory', message, hint, span });
  const wanted = kind === 'native' ? config.drupal.pluginDirectory : TOOL_API_DIRECTORY;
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
    for (const [directory, releases] of kind === 'native' ? RELEASE_DIRECTORIES : []) {
      if (!isInside(directory, actual)) continue;
      hint.push(`If the site's \`mcp_server\` is ${releases}, set \`drupal.pluginDirectory: ${directory}\` instead.`);
    }
    return finding(`\`${name}\` is in \`${actual}\`, but Drupal looks only in \`${wanted}\`.`, hint.join(' '));
  }
  const namespace = Modules.namespaceOf(module, folder);
  if (names.namespace !== namespace) {
    const actual = names.namespace ? `is in the namespace \`${names.namespace}\`` : 'has no namespace';
    return finding(`\`${name}\` ${actual}, which disagrees with its folder.`, `Write \`namespace ${namespace};\`.`);
  }
  const fileName = basename(span.file, '.php');
  if (name === fileName) return undefined;
  return finding(
    `\`${name}\` is in \`${fileName}.php\`, where Drupal looks only for \`${fileName}\`.`,
    `Rename the class to \`${fileName}\`, or put it in \`${name}.php\`.`,
  );
}
