import type { JsonObject } from '../../runtime/shared/json.js';
import type { Config } from '../config/config.js';
import type { Report } from '../diagnostics/finding.js';
import { quoted } from '../diagnostics/wording.js';
import { type Definition, isDisabled } from '../model/definition.js';
import { locate, mergeMembers, setMember } from '../model/places.js';
import { fieldSpan, type Tool } from '../model/tool.js';
import { adviseOnAccess, adviseOnHints } from './advice.js';
import { checkFields, type Fields } from './fields.js';
import { FIXES } from './fixes.js';
import { checkId, nameTool } from './naming.js';
import { lowerProvider } from './provider.js';
import { lowerSchemas } from './schemas.js';
import type { Variant } from './variant.js';

export interface Lowered {
  /** With errors, these hold stand-ins for what was wrong, so that later checks can report in the same run. */
  readonly tools: Tool[];
  readonly disabled: number;
}

/** Turns one definition, of any form, into its tools. */
export function lower(definition: Definition, config: Config, report: Report): Lowered {
  if (isDisabled(definition.fields)) return { tools: [], disabled: 1 };
  const { fields, reported } = checkFields(definition, report);
  const base: Variant = { definition, config, report, reported, fields, values: fields };
  const { id, derivatives } = base.values;
  if (id === undefined && !reported.has('id')) {
    const hint = 'Add an `id`, such as `weather/forecast`.';
    report({ code: 'definition-invalid', message: 'This tool has no `id`.', hint, span: definition.span });
  }
  if (derivatives && Object.keys(derivatives).length === 0) {
    const message = '`derivatives` is empty, so this definition gives no tool.';
    const hint = 'Add an entry, or remove `derivatives` to list the tool itself.';
    report({ code: 'definition-invalid', message, hint, span: fieldSpan(base, 'derivatives') });
  }
  const hasValidId = checkId(base);
  const variants = derivatives ? Object.keys(derivatives).map((key) => derive(base, key)) : [base];
  const enabled = variants.filter((variant) => variant.values.enabled !== false);
  const tools = enabled.flatMap((variant) => {
    const isNamed = hasValidId && (variant === base || checkId(variant));
    const tool = lowerVariant(variant, isNamed);
    return isNamed ? [tool] : [];
  });
  return { tools, disabled: variants.length - enabled.length };
}

function derive(base: Variant, derivative: string): Variant {
  const overrides: JsonObject & Fields = base.values.derivatives?.[derivative] ?? {};
  const fields = mergeMembers(base.fields, overrides);
  const key = locate(base.fields, ['derivatives', derivative])?.key ?? fieldSpan(base, 'derivatives');
  setMember(fields, 'id', `${base.values.id}__${derivative}`, { value: key });
  fields.configuration = mergeMembers(base.values.configuration ?? {}, overrides.configuration ?? {});
  // It overrides `defaultConfiguration`, which is where a class or a manifest says `enabled`.
  if (overrides.configuration?.enabled === false) fields.enabled = false;
  return { ...base, fields, values: fields, derivative };
}

function lowerVariant(unnamed: Variant, isNamed: boolean): Tool {
  const { path, wireName } = nameTool(unnamed, isNamed);
  const variant: Variant = { ...unnamed, report: (finding) => unnamed.report({ tool: path, ...finding }) };
  const { definition, fields, values, reported, report, derivative } = variant;
  // Derivatives share their base's mistakes, and naming the base makes those one diagnostic.
  const subject = typeof definition.fields.id === 'string' ? quoted(definition.fields.id) : 'This tool';
  const span = fieldSpan({ fields: definition.fields, definition }, 'id');
  const fixes = FIXES[definition.form];
  if (values.description === undefined && !reported.has('description')) {
    report({ code: 'definition-invalid', message: `${subject} has no description.`, hint: fixes.description, span });
  }
  if (values.enabled === undefined && !reported.has('enabled')) {
    const message = `${subject} does not say whether it is enabled.`;
    report({ code: 'enabled-missing', message, hint: fixes.enabled, span });
  }
  adviseOnAccess(variant, subject, span);
  adviseOnHints(variant, subject, span);
  const schemas = lowerSchemas(variant);
  return {
    path,
    wireName,
    title: values.label,
    description: values.description ?? path,
    ...schemas,
    annotations: {
      readOnlyHint: values.readOnly ?? false,
      destructiveHint: values.destructive ?? true,
      idempotentHint: values.idempotent ?? false,
      openWorldHint: values.openWorld ?? true,
    },
    permissions: [...new Set([values.permission ?? []].flat())],
    delivery: values.delivery ?? 'realtime',
    device: values.device,
    timeoutMs: values.timeoutMs ?? 30_000,
    configuration: values.configuration ?? {},
    provider: lowerProvider(variant, schemas.argumentSchema),
    derivative,
    definition,
    fields,
  };
}
