import { join } from 'node:path';
import { valueAt } from '../../../../runtime/shared/json.js';
import type { Report } from '../../../diagnostics/finding.js';
import { didYouMean } from '../../../diagnostics/suggest.js';
import { quoted } from '../../../diagnostics/wording.js';
import { asText } from '../../../helpers.js';
import type { Span } from '../../../model/places.js';
import { readDataFile } from '../../../source/data-file.js';
import { portablePath } from '../../../source/paths.js';
import type { SourceFile } from '../../frontend.js';
import { exportedFolders } from '../bridge-configs.js';
import { type PhpClass, sameName, shortName } from '../php/declarations.js';
import { argument, Unknown } from '../php/values.js';
import { misplacement } from '../placement.js';
import type { Site } from '../site.js';
import { itemsOf } from './prompts.js';

export const NAMES_RESOURCE_PLUGIN = /Resource(Template)?Provider/;

/** Each plugin type's attribute, with the config in which a site turns its plugins on. */
const TYPES = {
  ResourceProvider: 'mcp_server.resource_providers.yml',
  ResourceTemplateProvider: 'mcp_server.resource_template_providers.yml',
} as const;

type Type = keyof typeof TYPES;

/** Gives the number of plugins. */
export function checkResourcePlugins(files: readonly SourceFile[], site: Site, report: Report): number {
  const classes = files.flatMap(({ path, source }) => {
    const { classes, problem } = site.classes.inFile(path);
    if (problem && /#\[\s*Resource(Template)?Provider\b/.test(site.workspace.read(path) ?? '')) report(problem);
    return classes.map((declaration) => ({ declaration, source }));
  });
  const parents = new Set(classes.map(({ declaration }) => declaration.parent?.name));
  const ids = new Map<string, Span>();
  let count = 0;
  for (const { declaration, source } of classes.filter((each) => each.declaration.isConcrete)) {
    const module = site.modules.adopt(declaration.span.file, declaration.name);
    const type = typeOf(declaration, site);
    if (!type) continue;
    const attribute = declaration.attributes.find(({ name }) => /^Resource(Template)?Provider$/i.test(shortName(name)));
    const name = quoted(shortName(declaration.name));
    if (!attribute) {
      const message = `${name} has no \`#[${type}]\` attribute.`;
      if (!parents.has(declaration.name)) report({ code: 'attribute-missing', message, span: declaration.span });
      continue;
    }
    count++;
    if (!sameName(attribute.name, attributeOf(type))) {
      const message = `${name} is a \`${type}\` plugin, but its attribute is \`${attribute.name}\`.`;
      const hint = `Add \`use ${attributeOf(type)};\`, and write \`#[${type}(…)]\`.`;
      report({ code: 'attribute-wrong-import', message, hint, span: attribute.span });
    }
    const misplaced = misplacement({ kind: 'native', declaration, attribute, module, source }, site, type);
    if (misplaced) report(misplaced);
    const scope = { kind: 'attribute', names: declaration.names, self: declaration } as const;
    const written = site.evaluator.evaluateArguments(attribute.node.args, scope);
    for (const { value } of written.entries.values())
      if (value instanceof Unknown && value.finding.code !== 'value-not-static') report(value.finding);
    const { value: id, place } = argument(written, 0, 'id') ?? {};
    if (typeof id !== 'string') continue;
    const span = place?.value ?? attribute.span;
    const first = ids.get(`${type} ${id}`);
    if (first) {
      const related = [{ message: 'the other plugin', span: first }];
      report({
        code: 'name-duplicate',
        message: `Another \`${type}\` plugin already has the id ${quoted(id)}.`,
        span,
        related,
      });
    } else if (!written.entries.has('deriver')) checkEnabled(type, id, span, site, report);
    ids.set(`${type} ${id}`, first ?? span);
  }
  return count;
}

const attributeOf = (type: Type): string => `Drupal\\mcp_server\\Attribute\\${type}`;

/** By its base class or, where that cannot be found, by its attribute. */
function typeOf(declaration: PhpClass, { evaluator }: Site): Type | undefined {
  const types = Object.keys(TYPES) as Type[];
  const parents = evaluator.hierarchy.lineage(declaration).classes.map(({ parent }) => parent?.name);
  return (
    types.find((type) => parents.some((parent) => sameName(parent, `Drupal\\mcp_server\\Plugin\\${type}Base`))) ??
    types.find((type) => declaration.attributes.some(({ name }) => sameName(name, attributeOf(type))))
  );
}

/** Only a site's exported configuration can tell, since a module may turn its plugins on as it is installed. */
function checkEnabled(type: Type, id: string, span: Span, site: Site, report: Report): void {
  const { workspace, config } = site;
  const folder = exportedFolders(site).find((each) =>
    [TYPES[type], 'mcp_server.settings.yml'].some((name) => workspace.kindOf(join(each, name))),
  );
  if (!folder) return;
  const file = join(folder, TYPES[type]);
  const values = workspace.kindOf(file) && readDataFile(workspace, file, report)?.[0]?.value;
  const listed = itemsOf(valueAt(values, ['plugins']));
  // One that says `enabled: false` was switched off on purpose.
  if (listed.some((plugin) => plugin.id === id && plugin.enabled !== undefined)) return;
  const others = listed.map((plugin) => asText(plugin.id)).filter((other) => other !== id);
  report({
    code: 'enabled-missing',
    message: `\`${portablePath(config.root, file)}\` does not enable ${quoted(id)}, so the site never lists it.`,
    hint: didYouMean(id, others) ?? `Add \`{ id: ${id}, enabled: true }\` to its \`plugins\`.`,
    span,
  });
}
