import { join } from 'node:path';
import type { Source } from '../../config/config.js';
import type { SourceFile } from '../frontend.js';
import { type Arguments, bindArguments } from './arguments.js';
import { PLUGIN_TYPES, type PluginKind, pluginKind, TOOL_API_DIRECTORY } from './drupal-api.js';
import { addImport, replace, respell, turningOn } from './fixes.js';
import type { Module } from './modules.js';
import { type PhpClass, sameName, shortName } from './php/declarations.js';
import type { PhpArray } from './php/values.js';
import { misplacement, nativeDirectories } from './placement.js';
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
  /** The attribute's arguments as they were given, and by name. */
  readonly written: PhpArray;
  readonly args: Arguments;
}

type Identified = Omit<Plugin, 'written' | 'args'>;
export type Candidate = Omit<Identified, 'isDiscovered'>;

export interface Discovery {
  readonly plugins: readonly Plugin[];
  /** Files that seem to hold a plugin, and have been reported because they cannot be parsed. */
  readonly unreadable: readonly string[];
}

const NAMES_TOOL_MODULE = /mcp_server\\|[\\{,\s]tool\\/i;
const HAS_TOOL_ATTRIBUTE = /#\[[\s\w\\]{0,200}Tool\b/;

/** Evaluates the attribute's arguments. */
export function withArguments(plugin: Identified, site: Site): Plugin {
  const { kind, declaration, attribute } = plugin;
  const scope = { kind: 'attribute', names: declaration.names, self: declaration } as const;
  const written = site.evaluator.evaluateArguments(attribute.node.args, scope);
  return { ...plugin, written, args: bindArguments(PLUGIN_TYPES[kind].attribute, written, site) };
}

export function findPlugins(files: readonly SourceFile[], site: Site): Discovery {
  const plugins: Identified[] = [];
  const withoutAttribute: PhpClass[] = [];
  const abstract: PhpClass[] = [];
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
    } else if (folderKind && (problem || !text?.includes('<?php')) && NAMES_TOOL_MODULE.test(text ?? '')) {
      // Drupal loads every file in a plugin folder, but one that holds no tool never fails a build.
      const span = { file: path, start: 0, end: 0 };
      const hint = 'Start the file with `<?php`.';
      const empty = { code: 'syntax-error', message: 'This file holds no PHP code.', hint, span } as const;
      site.report({ ...(problem ?? empty), severity: 'warning' });
      unreadable.push(path);
    }
    for (const declaration of classes) {
      parents.add(declaration.parent?.name);
      if (!declaration.isConcrete) {
        if (folderKind && declaration.attributes.some(({ name }) => pluginKind('attribute', name)))
          abstract.push(declaration);
        continue;
      }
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
  for (const { name, span } of abstract.filter((each) => !parents.has(each.name))) {
    const message = `\`${shortName(name)}\` has a \`#[Tool]\` attribute, but is not a class that can be instantiated.`;
    const hint = 'Make it a concrete class, or remove the attribute.';
    site.report({ code: 'php-declaration-invalid', message, hint, span, severity: 'warning' });
  }
  // Last, since a value may need any of the modules that the plugins have led to.
  return { plugins: plugins.map((plugin) => withArguments(plugin, site)), unreadable };
}

function kindOfFolder(file: string, site: Site): PluginKind | undefined {
  const isIn = (directory: string): boolean => file.includes(join('/', directory, '/'));
  if (isIn(TOOL_API_DIRECTORY)) return 'toolApi';
  const [module, rest] = file.split(join('/src/Plugin/'));
  if (rest === undefined && !site.config.drupal.pluginDirectory) return undefined;
  return nativeDirectories(module ?? '', site).some(isIn) ? 'native' : undefined;
}

function kindOfBase(declaration: PhpClass, { evaluator }: Site): PluginKind | undefined {
  return pluginKind('base', evaluator.hierarchy.lineage(declaration).base?.name);
}

function identify(declaration: PhpClass, source: Source, site: Site): Identified | undefined {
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
  const misplaced = misplacement(plugin, site);
  if (misplaced) site.report(misplaced);
  if (!attribute) reportWrongImport(plugin, site);
  return { ...plugin, isDiscovered: Boolean(attribute) && !misplaced };
}

/** Where the attribute and the folder disagree, the arguments show which was meant. */
function kindWithoutBase({ name, node }: ToolAttribute, folderKind: PluginKind | undefined): PluginKind | undefined {
  const attributeKind = pluginKind('attribute', name);
  if (!attributeKind || !folderKind || attributeKind === folderKind) return attributeKind ?? folderKind;
  return node.args.some((arg) => arg.kind === 'namedargument' && arg.name === 'operation') ? 'toolApi' : 'native';
}

function reportWrongImport({ kind, declaration, attribute }: Candidate, { workspace, report }: Site): void {
  const { attribute: wanted, label } = PLUGIN_TYPES[kind];
  const imported = declaration.names.importOf(attribute.node.name);
  const text = workspace.read(attribute.span.file) ?? '';
  const isBare = !imported && attribute.node.name === 'Tool';
  // An import with an alias, or in a group, cannot simply be replaced.
  const edit = isBare
    ? addImport(text, declaration.names, wanted)
    : ((imported && respell(text, imported.span, imported.name, wanted)) ??
      replace(attribute.span, declaration.names.spell(wanted)));
  report({
    ...(edit && turningOn(edit)),
    code: 'attribute-wrong-import',
    message: `\`${shortName(declaration.name)}\` is ${label}, but its attribute is \`${attribute.name}\`.`,
    hint: imported ? `Change the import to \`use ${wanted};\`.` : `Add \`use ${wanted};\`, and write \`#[Tool(…)]\`.`,
    span: imported?.span ?? attribute.span,
    related: imported && [{ message: 'used here', span: attribute.span }],
  });
}
