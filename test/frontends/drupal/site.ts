import { join } from 'node:path';
import { Compiler } from '../../../generator/compile.js';
import { loadConfig } from '../../../generator/config/load.js';
import { readDrupal } from '../../../generator/frontends/drupal/index.js';
import { filesUnder } from '../../../generator/source/discover.js';
import { Workspace } from '../../../generator/source/workspace.js';
import { repository, temporaryDirectory, writeFiles } from '../../support/project.js';

export const fixtureSite = join(repository, 'fixtures/drupal/site');
export const MODULE = 'web/modules/custom/acme';
export const TOOLS = `${MODULE}/src/Plugin/mcp_server/Tool`;

export const ENABLED = "protected function defaultConfiguration(): array { return ['enabled' => TRUE]; }";
export const guard = (code) => `function checkAccess($user): \\Drupal\\Core\\Access\\AccessResultInterface { ${code} }`;
export const GUARDED = guard("return AccessResult::allowedIfHasPermission($user, 'use acme');");
export const EXECUTE = 'function execute($arguments, $gateway): mixed { return NULL; }';

/** A file of the module `acme`, with the usual imports. */
export function phpFile(code, { namespace = 'Drupal\\acme\\Plugin\\mcp_server\\Tool', uses } = {}) {
  const imports = uses ?? ['Drupal\\mcp_server\\Attribute\\Tool', 'Drupal\\mcp_server\\Plugin\\ToolPluginBase'];
  const all = ['Drupal\\Core\\Access\\AccessResult', 'Drupal\\Core\\StringTranslation\\TranslatableMarkup', ...imports];
  return `<?php\nnamespace ${namespace};\n${all.map((name) => `use ${name};\n`).join('')}${code}\n`;
}

/** A native plugin that is correct unless an option makes it otherwise. */
export function plugin({ name = 'Ping', id = "'ping'", args = '', base = 'ToolPluginBase', body, ...file } = {}) {
  const label = args.includes('label:') ? '' : "label: new TranslatableMarkup('Ping'), ";
  const attribute = `#[Tool(id: ${id}, ${label}description: new TranslatableMarkup('Answers.'), ${args})]`;
  const members = `${body ?? ENABLED + GUARDED}\n${body?.includes('function execute') ? '' : EXECUTE}`;
  return phpFile(`${attribute}\nclass ${name} ${base && `extends ${base}`} {\n${members}\n}`, file);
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
  return {
    ...(await readDrupal(files, { config, workspace, report }, { definitions: [], skipped: 0 })),
    findings,
    workspace,
  };
}

/** Checks a site made of `files` and the module `acme`. Each diagnostic gains `text`, the source that it marks. */
export async function check(files, { config = {}, paths } = {}) {
  const root = temporaryDirectory();
  const sources = [{ path: 'web/modules/custom', upstream: 'site' }];
  writeFiles(root, {
    'toolwright.config.json': { sources, clients: [], upstreams: { site: { command: ['drush'] } }, ...config },
    [`${MODULE}/acme.info.yml`]: 'name: Acme',
    ...files,
  });
  return checkSite(root, paths);
}

export async function checkSite(root, paths) {
  const { entries: tools, summary, diagnostics: found } = await new Compiler({ root, paths }).run('check');
  const workspace = new Workspace();
  const diagnostics = found.map((diagnostic) => {
    const { file, line, column, endLine, endColumn } = diagnostic;
    const written = file && workspace.read(join(root, file)).split('\n')[line - 1];
    return { ...diagnostic, text: written?.slice(column - 1, endLine === line ? endColumn - 1 : undefined) };
  });
  return { root, tools, summary, diagnostics, marks: diagnostics.map(({ code, text }) => `${code}: ${text}`) };
}

export const checkPlugin = (options, files = {}) => check({ [`${TOOLS}/Ping.php`]: plugin(options), ...files });

/** The text with the diagnostics' edits applied. An edit that several diagnostics share counts once. */
export function applyEdits(text, diagnostics) {
  const edits = new Map(diagnostics.flatMap(({ edits = [] }) => edits.map((edit) => [JSON.stringify(edit), edit])));
  return [...edits.values()]
    .sort((left, right) => right.span.start - left.span.start)
    .reduce((result, { span, text }) => result.slice(0, span.start) + text + result.slice(span.end), text);
}
