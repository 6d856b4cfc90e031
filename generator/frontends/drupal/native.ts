import type { Finding } from '../../diagnostics/finding.js';
import type { Definition } from '../../model/definition.js';
import { setMember } from '../../model/places.js';
import { readAccess } from './access.js';
import { Draft } from './draft.js';
import { PLUGIN_TYPES } from './drupal-api.js';
import { readEnabled } from './enabled.js';
import { shortName } from './php/declarations.js';
import { PhpArray } from './php/values.js';
import type { Plugin } from './plugins.js';
import type { Site } from './site.js';

const PLAIN_FIELDS = ['id', 'label', 'description', 'readOnly', 'destructive', 'idempotent', 'openWorld'];

/** Undefined for a plugin with a deriver, whose tools only the site knows. */
export function readNativePlugin(plugin: Plugin, site: Site): Definition | undefined {
  const { declaration, attribute, source, args, written } = plugin;
  const draft = new Draft(source, attribute.span, site.report);
  for (const field of PLAIN_FIELDS) draft.set(field, args.get(field));
  if (written.rest) draft.report(written.rest.finding);
  // Drupal's default admits any argument.
  draft.set('inputSchema', args.get('inputSchema') ?? { value: new PhpArray() }, 'schema');
  const outputSchema = args.get('outputSchema');
  const isEmpty =
    outputSchema?.value instanceof PhpArray && !outputSchema.value.rest && outputSchema.value.entries.size === 0;
  if (!isEmpty) draft.set('outputSchema', outputSchema, 'schema');

  const enabled = lacksBase(plugin, site, draft) ? undefined : readEnabled(declaration, site, draft.report);
  if (enabled) setMember(draft.fields, 'enabled', enabled.value, { value: enabled.span });
  else draft.reported.add('enabled');
  if (enabled?.value === false) return draft.finish('drupal');

  const dynamic = deriverFinding(plugin);
  if (dynamic) draft.report(dynamic);
  else readAccess(plugin, site, draft);
  return dynamic ? undefined : draft.finish('drupal');
}

export function deriverFinding({ declaration, attribute, args }: Plugin): Finding | undefined {
  const deriver = args.get('deriver');
  if (!deriver || deriver.value === null) return undefined;
  const message = `\`${shortName(declaration.name)}\` has a deriver, so only the site knows its tools.`;
  return { code: 'deriver-dynamic', message, span: deriver.place?.value ?? attribute.span };
}

/** A class may do without the base class only by implementing the plugin interface itself. */
function lacksBase({ declaration }: Plugin, { evaluator: { hierarchy } }: Site, draft: Draft): boolean {
  if (hierarchy.lineage(declaration).base || hierarchy.findMethod(declaration, 'isEnabled')) return false;
  draft.report({
    code: 'definition-invalid',
    message: `\`${shortName(declaration.name)}\` does not extend \`ToolPluginBase\`.`,
    hint: `Add \`use ${PLUGIN_TYPES.native.base};\` and \`extends ToolPluginBase\`.`,
    span: declaration.span,
  });
  draft.reported.add('permission');
  return true;
}
