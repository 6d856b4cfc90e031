import { getOwn, type JsonObject } from '../../runtime/shared/json.js';
import type { Config } from '../config/config.js';
import type { Code } from '../diagnostics/catalogue/index.js';
import type { Report } from '../diagnostics/finding.js';
import { nearest } from '../diagnostics/suggest.js';
import { quoted } from '../diagnostics/wording.js';
import { type Definition, isDisabled } from '../model/definition.js';
import { type Entry, fieldSpan } from '../model/entry.js';
import { locate, mergeMembers, placeIn, placeOf, restorePlaces, type Span, setMember } from '../model/places.js';
import { mapAt } from '../schema/accessors.js';
import { mismatches } from '../schema/mismatches.js';
import { enablingFix } from './enabling.js';
import { FIXES } from './fixes.js';
import { checkId, nameEntry } from './naming.js';
import { respell, type Spellings } from './spellings.js';
import type { Variant } from './variant.js';

/** What lowering needs from a kind. */
export interface Lowering {
  /** The JSON Schema of a definition's fields, and the code for a wrong one where it has its own. */
  readonly fields: JsonObject;
  readonly fieldCodes?: Readonly<Record<string, Code>>;
  readonly spellings?: Spellings;
  /** Adds the kind's own part to an entry. */
  lower(entry: Entry, variant: Variant): Entry;
}

export interface Lowered {
  /** With errors, these hold stand-ins for what was wrong, so that later checks can report in the same run. */
  readonly entries: Entry[];
  readonly disabled: number;
}

/** Turns one definition, of any form, into its entries. */
export function lower(definition: Definition, lowering: Lowering, config: Config, report: Report): Lowered {
  if (isDisabled(definition.fields)) return { entries: [], disabled: 1 };
  restorePlaces(definition.fields, definition.places);
  const base = checkFields(definition, lowering, config, report);
  const { kind, span } = definition;
  const { id, derivatives } = base.values;
  if (id === undefined && !base.reported.has('id')) {
    const hint = 'Add an `id`, such as `weather/forecast`.';
    report({ code: 'definition-invalid', message: `This ${kind} has no \`id\`.`, hint, span });
  }
  if (derivatives && Object.keys(derivatives).length === 0) {
    const message = `\`derivatives\` is empty, so this definition gives no ${kind}.`;
    const hint = `Add an entry, or remove \`derivatives\` to list the ${kind} itself.`;
    report({ code: 'definition-invalid', message, hint, span: fieldSpan(base, 'derivatives') });
  }
  const hasValidId = checkId(base);
  const variants = derivatives ? Object.keys(derivatives).map((key) => derive(base, key)) : [base];
  const enabled = variants.filter((variant) => variant.values.enabled !== false);
  const entries = enabled.flatMap((variant) => {
    const isNamed = hasValidId && (variant === base || checkId(variant));
    const entry = lowerVariant(variant, lowering, isNamed);
    return isNamed ? [entry] : [];
  });
  return { entries, disabled: variants.length - enabled.length };
}

/** Derivatives share their base's mistakes, and naming the base makes those one diagnostic. */
export function subjectOf({ kind, fields, places, span }: Definition): [subject: string, span: Span] {
  return [typeof fields.id === 'string' ? quoted(fields.id) : `This ${kind}`, placeIn(places, ['id'])?.value ?? span];
}

function checkFields(definition: Definition, lowering: Lowering, config: Config, report: Report): Variant {
  const reported = new Set(definition.reported);
  const written = mergeMembers(definition.fields);
  for (const { keys, ...mismatch } of mismatches(written, lowering.fields, definition.span)) {
    report({ code: getOwn(lowering.fieldCodes ?? {}, String(keys.at(-1))) ?? 'definition-invalid', ...mismatch });
    const field = String(keys[0]);
    delete written[field];
    reported.add(nearest(field, Object.keys(mapAt(lowering.fields, 'properties'))) ?? field);
  }
  const values = respell(written, { title: 'label', ...lowering.spellings }, definition.span, report);
  return { definition, config, report, reported, values, places: fieldPlaces(values, definition) };
}

function fieldPlaces(values: JsonObject, { span }: Definition): Entry['places'] {
  return Object.fromEntries(Object.keys(values).map((field) => [field, placeOf(values, field) ?? { value: span }]));
}

function derive(base: Variant, derivative: string): Variant {
  const overrides: Variant['values'] = base.values.derivatives?.[derivative] ?? {};
  const values = mergeMembers(base.values, overrides);
  const key = locate(base.values, ['derivatives', derivative])?.key ?? fieldSpan(base, 'derivatives');
  setMember(values, 'id', `${base.values.id}__${derivative}`, { value: key });
  values.configuration = mergeMembers(base.values.configuration ?? {}, overrides.configuration ?? {});
  // It overrides `defaultConfiguration`, which is where a class or a manifest says `enabled`.
  if (overrides.configuration?.enabled === false) values.enabled = false;
  return { ...base, values, places: fieldPlaces(values, base.definition), derivative };
}

function lowerVariant(variant: Variant, lowering: Lowering, isNamed: boolean): Entry {
  const { definition, derivative, places, values, reported } = variant;
  const { kind, form, provider } = definition;
  const { path, wireName } = nameEntry(variant, isNamed);
  const report: Report = (finding) => variant.report({ entry: path, ...finding });
  const [subject, span] = subjectOf(definition);
  const need = (field: keyof (typeof FIXES)[typeof form], code: Code, problem: string): void => {
    if (values[field] !== undefined || reported.has(field)) return;
    const fix = field === 'enabled' ? enablingFix(definition) : undefined;
    report({
      code,
      message: `${subject} ${problem}.`,
      hint: FIXES[form][field]?.replace('the tool', `the ${kind}`),
      span,
      ...fix,
    });
  };
  need('description', 'definition-invalid', 'has no description');
  need('enabled', 'enabled-missing', 'does not say whether it is enabled');
  const checksAccess = provider?.kind === 'handler' && provider.checksAccess;
  if (!checksAccess) need('permission', 'access-unrestricted', 'needs no permission');
  const { label: title, description = path } = values;
  const permissions = [...new Set([values.permission ?? []].flat())];
  const entry = { kind, path, wireName, title, description, permissions, derivative, definition, places };
  return lowering.lower(entry, { ...variant, report });
}
