import { unsafe } from '../../../diagnostics/fixes.js';
import { isOneSlip, nearest } from '../../../diagnostics/suggest.js';
import { quoted } from '../../../diagnostics/wording.js';
import type { Span } from '../../../model/places.js';
import { respell } from '../fixes.js';
import { typeOfValue } from '../php/types.js';
import { type Entry, type Key, PhpArray, typeName } from '../php/values.js';
import type { Site } from '../site.js';
import { correction, type Flaw, type Reach, suspect } from './flaw.js';

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Where a module declares each kind of plugin, and the ones of core and the Tool API that suit a tool. */
const KINDS = {
  constraint: {
    folder: 'src/Plugin/Validation/Constraint',
    known: words(`AllowedValues AtLeastOneOf Blank Bundle Callback Choice ClassResolver ComplexData ConfigExists Count
      CountryCode DateOnly DateTime Email EntityBundleExists EntityChanged EntityHasField EntityType ExtensionAvailable
      ExtensionExists ExtensionName FieldExists File FullyValidatable GreaterThan GreaterThanOrEqual IdenticalTo Image
      ImmutableProperties Length LessThan LessThanOrEqual MappingCollection NotBlank NotNull Null Optional PluginExists
      PositiveOrZero PrimitiveType Range ReferenceAccess Regex Required RoleExists Sequentially Serialized UniqueField
      UriHost UserName Uuid ValidKeys ValidPath ValidReference ValidSequenceKeys`),
  },
  'data type': {
    folder: 'src/Plugin/DataType',
    known: words(`any binary boolean datetime_iso8601 decimal duration_iso8601 email entity entity_reference field_item
      float integer language language_reference list map string text timespan timestamp uri`),
  },
  'entity type': {
    folder: 'src/Entity',
    known: words(`block block_content comment file media menu menu_link_content node node_type taxonomy_term user
      user_role date_format entity_form_display entity_form_mode entity_view_display entity_view_mode base_field_override`),
  },
} as const;

/** What other languages call a data type. */
const SYNONYMS = new Map(
  Object.entries({ int: 'integer', bool: 'boolean', number: 'float', double: 'float', array: 'list', object: 'map' }),
);

const CHOICE =
  'choices:array callback multiple strict min max message:string multipleMessage minMessage maxMessage match';
/** The options of the constraints that tools use most. One of the first `needs` of them must be given. */
const OPTIONS = new Map([
  ['Choice', { needs: 2, options: CHOICE }],
  ['AllowedValues', { needs: 0, options: CHOICE }],
  [
    'Length',
    {
      needs: 3,
      options: 'min max exactly charset normalizer countUnit exactMessage minMessage maxMessage charsetMessage',
    },
  ],
  ['Count', { needs: 4, options: 'min max exactly divisibleBy exactMessage minMessage maxMessage divisibleByMessage' }],
  [
    'Range',
    {
      needs: 4,
      options:
        'min max minPropertyPath maxPropertyPath notInRangeMessage minMessage maxMessage invalidMessage invalidDateTimeMessage',
    },
  ],
  ['Regex', { needs: 1, options: 'pattern:string message:string htmlPattern match normalizer' }],
  [
    'PluginExists',
    { needs: 1, options: 'manager:string interface:string allowFallback unknownPluginMessage invalidInterfaceMessage' },
  ],
]);

/** Without the site on the disk, any module may declare the name, so only a likely slip is reported. */
export function unknownPlugin(
  kind: keyof typeof KINDS,
  name: string,
  span: Span,
  reach: Reach,
  site: Site,
  whole = name,
): Flaw[] {
  const { folder, known } = KINDS[kind];
  if (known.includes(name)) return [];
  const meant = (kind === 'data type' ? SYNONYMS.get(name) : undefined) ?? known.find((each) => isOneSlip(name, each));
  if ((!meant && !site.library.hasSite) || site.extensions.declares(folder, name)) return [];
  const edit = meant
    ? respell(site.workspace.read(span.file) ?? '', span, whole, whole.replace(name, meant))
    : undefined;
  return [
    {
      code: kind === 'constraint' ? 'constraint-invalid' : 'data-type-unknown',
      message: `No module that was found has the ${kind} ${quoted(name)}.`,
      hint: meant && `Did you mean \`${meant}\`?`,
      // Modules also make entity types at run time, and the tool would then act on other data.
      ...unsafe(edit && { edits: [edit] }, kind === 'entity type'),
      span,
      reach: meant ? reach : 'some',
    },
  ];
}

export function constraintFlaws(name: Key, { value, place }: Entry, around: Span, reach: Reach, site: Site): Flaw[] {
  const span = place?.key ?? place?.value ?? around;
  const doubt = (message: string, where: Span | undefined, more: Partial<Flaw> | undefined): Flaw => {
    return { code: 'constraint-invalid', message, span: where ?? span, reach: 'some', ...more };
  };
  if (typeof name !== 'string')
    return [doubt('The name of a constraint must be an array key.', span, { hint: "Write `'Name' => [options]`." })];
  const rule = OPTIONS.get(name);
  if (!rule) return unknownPlugin('constraint', name, span, reach, site);
  // A list, or a value that is no array, stands for the constraint's main option.
  if (!(value instanceof PhpArray) || value.rest || (value.isList && value.entries.size > 0 && name !== 'PluginExists'))
    return [];
  const types = new Map(
    words(`${rule.options} value groups payload options`).map(
      (word) => word.split(':') as [string, string | undefined],
    ),
  );
  const flaws = [...value.entries].flatMap(([key, entry]) => {
    const [option, where, type] = [String(key), entry.place?.key ?? entry.place?.value ?? span, typeOfValue(entry)];
    if (!types.has(option)) {
      // The keys of the allowed values themselves.
      if (name === 'AllowedValues' && !nearest(option, ['choices', 'callback'])) return [];
      const message = `\`${name}\` has no option ${typeof key === 'string' ? quoted(key) : 'without a name'}.`;
      return doubt(message, where, correction(site, where, option, types.keys()));
    }
    const wanted = types.get(option);
    if (wanted && type && type !== wanted && type !== 'null' && !entry.className) {
      return doubt(
        `\`${option}\` must be of the type \`${wanted}\`, but it is ${typeName(entry.value)}.`,
        entry.place?.value,
        {},
      );
    }
    if (name !== 'PluginExists' || typeof entry.value !== 'string') return [];
    if (option === 'manager') return unknownService(entry.value, entry.place?.value ?? span, site, true);
    const isInterface = option !== 'interface' || entry.value.includes('\\');
    return isInterface
      ? []
      : doubt(`${quoted(entry.value)} is not the full name of an interface.`, entry.place?.value, {});
  });
  const needed = [...types.keys()].slice(0, rule.needs);
  const isGiven = (option: string): boolean => {
    const given = value.entries.get(option)?.value ?? null;
    return given !== null && !(given instanceof PhpArray && given.entries.size === 0 && !given.rest);
  };
  if (flaws.length > 0 || needed.length === 0 || [...needed, 'value'].some(isGiven)) return flaws;
  return [doubt(`\`${name}\` needs the option \`${needed.join('` or `')}\`.`, span, { hint: 'Give it a value.' })];
}

/** Code may add services too, so as a rule only a slip for a declared one is reported. */
export function unknownService(id: string, span: Span, site: Site, mustBeDeclared = false): Flaw[] {
  if (!site.library.hasSite || site.extensions.hasService(id)) return [];
  const advice = correction(site, span, id, site.extensions.servicesLike(id));
  if (!advice && !mustBeDeclared) return [];
  const message = `No \`*.services.yml\` declares ${quoted(id)}.`;
  return [{ ...suspect(span, message, advice?.hint), ...unsafe(advice?.edits && { edits: advice.edits }) }];
}
