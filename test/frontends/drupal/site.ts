import { join } from 'node:path';
import { loadConfig } from '../../../generator/config/load.js';
import { readDrupal } from '../../../generator/frontends/drupal/index.js';
import { filesUnder } from '../../../generator/source/discover.js';
import { Workspace } from '../../../generator/source/workspace.js';
import { repository } from '../../support/project.js';

export const fixtureSite = join(repository, 'fixtures/drupal/site');
export const MODULE = 'web/modules/custom/acme';
export const TOOLS = `${MODULE}/src/Plugin/mcp_server/Tool`;

export const ENABLED = "protected function defaultConfiguration(): array { return ['enabled' => TRUE]; }";
export const GUARDED =
  "public function checkAccess($account) { return AccessResult::allowedIfHasPermission($account, 'use acme'); }";

/** A file of the module `acme`, with the usual imports. */
export function phpFile(code, { namespace = 'Drupal\\acme\\Plugin\\mcp_server\\Tool', uses } = {}) {
  const imports = uses ?? ['Drupal\\mcp_server\\Attribute\\Tool', 'Drupal\\mcp_server\\Plugin\\ToolPluginBase'];
  const all = ['Drupal\\Core\\Access\\AccessResult', 'Drupal\\Core\\StringTranslation\\TranslatableMarkup', ...imports];
  return `<?php\nnamespace ${namespace};\n${all.map((name) => `use ${name};\n`).join('')}${code}\n`;
}

/** A native plugin that is correct unless an option makes it otherwise. */
export function plugin({ name = 'Ping', id = "'ping'", args = '', base = 'ToolPluginBase', body, ...file } = {}) {
  const attribute = `#[Tool(id: ${id}, description: new TranslatableMarkup('Answers.'), ${args})]`;
  return phpFile(`${attribute}\nclass ${name} ${base && `extends ${base}`} {\n${body ?? ENABLED + GUARDED}\n}`, file);
}

/** The front end alone, without the lowering that follows it. */
export async function readSite(root, paths) {
  const workspace = new Workspace();
  const findings = [];
  const report = (finding) => findings.push(finding);
  const config = loadConfig({ root, paths, workspace, report });
  const files = config.sources.flatMap((source) =>
    filesUnder(workspace, source.path).map((path) => ({ path, source })),
  );
  return { ...(await readDrupal(files, { config, workspace, report })), findings, workspace };
}
