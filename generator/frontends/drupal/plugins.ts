import { join } from 'node:path';
import type { Source } from '../../config/config.js';
import type { Report } from '../../diagnostics/finding.js';
import type { SourceFile } from '../frontend.js';
import { type Arguments, bindArguments } from './arguments.js';
import { PLUGIN_TYPES, type PluginKind, pluginKind, TOOL_API_DIRECTORY } from './drupal-api.js';
import type { Module } from './modules.js';
import { type PhpClass, sameName, shortName } from './php/declarations.js';
import { misplacement } from './placement.js';
import type { Site } from './site.js';

type ToolAttribute = PhpClass['attributes'][number];

/** A concrete class with a `#[Tool]` attribute. */
export interface Plugin {
  readonly kind: PluginKind;
  readonly declaration: PhpClass;
  readonly attribute: ToolAttribute;
  readonly module?: Module;
  readonly source: Source;
  /** False once the reason why Drupal would never find it has been reported. */
  readonly isDiscovered: boolean;
}

export interface Discovery {
  readonly plugins: readonly Plugin[];
  /** Files that seem to hold a plugin, and have been reported because they cannot be parsed. */
  readonly unreadable: readonly string[];
}

const PARAMETERS: Readonly<Record<PluginKind, string>> = {
  native: `id label description inputSchema outputSchema module_dependencies deriver
    readOnly destructive idempotent openWorld`,
  toolApi: `id label description operation destructive input_definitions input_definition_refiners output_definitions
    deriver forms icon permission`,
};

const NAMES_TOOL_MODULE = /mcp_server\\|[\\{,\s]tool\\/i;
const HAS_TOOL_ATTRIBUTE = /#\[[\s\w\\]{0,200}Tool\b/;

export function attributeArguments({ kind, declaration, attribute }: Plugin, site: Site, report: Report): Arguments {
  const scope = { kind: 'attribute', names: declaration.names, self: declaration } as const;
  const args = site.evaluator.evaluateArguments(attribute.node.args, scope);
  return bindArguments(args, { className: '#[Tool]', parameters: PARAMETERS[kind], span: attribute.span }, report);
}

export function findPlugins(files: readonly SourceFile[], site: Site): Discovery {
  const plugins: Plugin[] = [];
  const withoutAttribute: PhpClass[] = [];
  const parents = new Set<string | undefined>();
  const unreadable: string[] = [];
  for (const { path, source } of files) {
    const text = site.workspace.read(path);
    const folderKind = kindOfFolder(path, site);
    if (!folderKind && !(text?.includes('#[') && /\bTool\b/i.test(text) && NAMES_TOOL_MODULE.test(text))) continue;
    const { classes, problem } = site.classes.inFile(path);
    // Text in another encoding shows no attribute, whether or not it has one.
    if (problem && (text === undefined || text.includes('\0') || HAS_TOOL_ATTRIBUTE.test(text))) {
      site.report(problem);
      unreadable.push(path);
    }
    for (const declaration of classes) {
      parents.add(declaration.parent?.name);
      if (!declaration.isConcrete) continue;
      const plugin = identify(declaration, source, site);
      if (plugin) plugins.push(plugin);
      else if (folderKind) withoutAttribute.push(declaration);
    }
  }
  for (const declaration of withoutAttribute) {
    if (parents.has(declaration.name) || !kindOfBase(declaration, site)) continue;
    const message = `\`${shortName(declaration.name)}\` has no \`#[Tool]\` attribute.`;
    site.report({ code: 'attribute-missing', message, span: declaration.span });
  }
  return { plugins, unreadable };
}

function kindOfFolder(file: string, { config }: Site): PluginKind | undefined {
  if (file.includes(join('/', TOOL_API_DIRECTORY, '/'))) return 'toolApi';
  return file.includes(join('/', config.drupal.pluginDirectory, '/')) ? 'native' : undefined;
}

function kindOfBase(declaration: PhpClass, { evaluator }: Site): PluginKind | undefined {
  return pluginKind('base', evaluator.hierarchy.lineage(declaration).base?.name);
}

function identify(declaration: PhpClass, source: Source, site: Site): Plugin | undefined {
  const candidates = declaration.attributes.filter(({ name }) => sameName(shortName(name), 'Tool'));
  const { file } = declaration.span;
  // Before its parents are looked for, since they may be in a module that is above the source.
  const module = site.modules.adopt(file, declaration.name);
  const known = candidates.find(({ name }) => pluginKind('attribute', name));
  const first = known ?? candidates[0];
  if (!first) return undefined;
  const kind = kindOfBase(declaration, site) ?? kindWithoutBase(first, kindOfFolder(file, site));
  if (!kind) return undefined;
  const attribute = candidates.find(({ name }) => pluginKind('attribute', name) === kind);
  const plugin = { kind, declaration, attribute: attribute ?? first, module, source };
  const misplaced = misplacement(plugin, site.config);
  if (misplaced) site.report(misplaced);
  if (!attribute) reportWrongImport(plugin, site.report);
  return { ...plugin, isDiscovered: Boolean(attribute) && !misplaced };
}

/** Where the attribute and the folder disagree, the arguments show which was meant. */
function kindWithoutBase({ name, node }: ToolAttribute, folderKind: PluginKind | undefined): PluginKind | undefined {
  const attributeKind = pluginKind('attribute', name);
  if (!attributeKind || !folderKind || attributeKind === folderKind) return attributeKind ?? folderKind;
  return node.args.some((arg) => arg.kind === 'namedargument' && arg.name === 'operation') ? 'toolApi' : 'native';
}

function reportWrongImport({ kind, declaration, attribute }: Omit<Plugin, 'isDiscovered'>, report: Report): void {
  const { attribute: wanted, label } = PLUGIN_TYPES[kind];
  const imported = declaration.names.importOf(attribute.node.name);
  report({
    code: 'attribute-wrong-import',
    message: `\`${shortName(declaration.name)}\` is ${label}, but its attribute is \`${attribute.name}\`.`,
    hint: imported ? `Change the import to \`use ${wanted};\`.` : `Add \`use ${wanted};\`, and write \`#[Tool(…)]\`.`,
    span: imported?.span ?? attribute.span,
    related: imported && [{ message: 'used here', span: attribute.span }],
  });
}
