// The Tool API's own demands on a tool's inputs, outputs, refiners and access.
import { quoted } from '../../../diagnostics/wording.js';
import type { Span } from '../../../model/places.js';
import { type Arguments, bindArguments } from '../arguments.js';
import { isOutline } from '../library.js';
import { shortName } from '../php/declarations.js';
import { FRAMEWORK } from '../php/hierarchy.js';
import { typeOfValue } from '../php/types.js';
import { type Entry, PhpArray, PhpObject, typeName } from '../php/values.js';
import type { Plugin } from '../plugins.js';
import type { Site } from '../site.js';
import { constraintFlaws, unknownPlugin } from './constraints.js';
import { correction, type Flaw, type Reach, suspect } from './flaw.js';

const INPUT = 'Drupal\\tool\\TypedData\\InputDefinitionInterface';
const OUTPUT = 'Drupal\\Core\\Plugin\\Context\\ContextDefinitionInterface';
const REFINER = 'Drupal\\tool\\TypedData\\InputDefinitionRefinerInterface';

export function toolApiFlaws(plugin: Plugin, site: Site): Flaw[] {
  const { args, attribute } = plugin;
  const definitions = (name: string, wanted: string): Flaw[] =>
    membersOf(args.get(name)).flatMap(([key, entry]) => {
      const span = entry.place?.value ?? attribute.span;
      const type = typeOfValue(entry);
      const isAbsent = type !== undefined && (site.library.isMissing(type) || site.library.isMissing(wanted));
      if (type !== undefined && !isAbsent && site.library.extends(type, wanted) === false) {
        const message = `Each of \`${name}\` must be a \`${shortName(wanted)}\`, but this is ${typeName(entry.value)}.`;
        const hint = `Write \`new ${wanted === INPUT ? 'Input' : 'Context'}Definition(…)\`.`;
        return { code: 'attribute-argument-invalid', message, hint, span, reach: 'site', echoes: [span] } as const;
      }
      const flaws = definitionFlaws(entry, span, wanted === INPUT ? 'tool' : 'some', site);
      if (typeof key === 'string') return flaws;
      const hint = "Write `'name' => new …`.";
      return [
        ...flaws,
        {
          code: 'attribute-argument-invalid',
          message: 'This definition has no name.',
          hint,
          span,
          reach: 'some',
        } as const,
      ];
    });
  return [
    ...definitions('input_definitions', INPUT),
    ...definitions('output_definitions', OUTPUT),
    ...refinerFlaws(plugin, site),
    ...accessFlaws(plugin, site),
  ];
}

function membersOf(entry: Entry | undefined): [string | bigint, Entry][] {
  return entry?.value instanceof PhpArray ? [...entry.value.entries] : [];
}

/** The site looks at a data type or a constraint only when it has a value to validate. */
function definitionFlaws({ value }: Entry, span: Span, outer: Reach, site: Site): Flaw[] {
  if (!(value instanceof PhpObject)) return [];
  const args = bindArguments(value.className, value.members, site);
  const reach = (args.get('required')?.value ?? true) === true && site.library.hasSite ? outer : 'some';
  const nested = [
    args.get('item_definition') ?? [],
    membersOf(args.get('property_definitions')).map(([, entry]) => entry),
  ];
  return [
    ...defaultFlaws(args, span),
    ...dataTypeFlaws(shortName(value.className), args, span, reach, site),
    ...membersOf(args.get('constraints')).flatMap(([name, entry]) => constraintFlaws(name, entry, span, reach, site)),
    ...nested.flat().flatMap((entry) => definitionFlaws(entry, entry.place?.value ?? span, 'some', site)),
  ];
}

/** An empty default never reaches the schema, where any other is judged. */
function defaultFlaws(args: Arguments, around: Span): Flaw[] {
  const { value, place } = args.get('default_value') ?? {};
  const type = args.get('data_type')?.value;
  const isScalar = typeof type === 'string' && /^(string|integer|float|boolean)$/.test(type);
  if (!isScalar || args.get('multiple')?.value || !(value instanceof PhpArray) || value.entries.size > 0) return [];
  return [suspect(place?.value ?? around, `The default of this ${type} is an array.`, 'Remove it, or write `NULL`.')];
}

function dataTypeFlaws(className: string, args: Arguments, around: Span, reach: Reach, site: Site): Flaw[] {
  const entry = args.get('data_type') ?? (className === 'EntityContextDefinition' ? { value: 'any' } : undefined);
  if (!entry || /^(List|Map)/.test(className) || !typeOfValue(entry)) return [];
  const { value } = entry;
  const span = entry.place?.value ?? around;
  if (typeof value !== 'string') {
    return [
      {
        code: 'data-type-unknown',
        message: `A data type must be a name, but this is ${typeName(value)}.`,
        span,
        reach: value instanceof PhpArray && className.startsWith('Entity') ? 'site' : 'some',
      },
    ];
  }
  const [base = '', entityType] = (
    className.startsWith('Entity') ? value.replace(/^(entity:)?/, 'entity:') : value
  ).split(':');
  if (base !== 'entity' || entityType === undefined) return unknownPlugin('data type', base, span, reach, site, value);
  // Modules also make entity types at run time.
  return unknownPlugin('entity type', entityType, span, 'some', site, value);
}

function refinerFlaws({ args, declaration, attribute }: Plugin, site: Site): Flaw[] {
  const refiners = membersOf(args.get('input_definition_refiners'));
  const inputs = args.get('input_definitions')?.value ?? new PhpArray();
  if (refiners.length === 0 || !(inputs instanceof PhpArray) || inputs.rest) return [];
  const names = [...inputs.entries.keys()].map(String);
  const refuse = (message: string, span: Span | undefined, more: Partial<Flaw> = {}): Flaw => {
    return { code: 'attribute-argument-invalid', message, span: span ?? attribute.span, reach: 'site', ...more };
  };
  const needInput = (name: string, span = attribute.span): Flaw[] => {
    const advice = correction(site, span, name, names) ?? { hint: 'Name a key of `input_definitions`.' };
    return names.includes(name)
      ? []
      : [refuse(`A refiner names ${quoted(name)}, which is not an input.`, span, advice)];
  };
  const flaws = refiners.flatMap(([target, entry]) => [
    ...needInput(String(target), entry.place?.key ?? entry.place?.value),
    ...membersOf(entry).flatMap(([, { value, place }]) =>
      typeof value === 'string' ? needInput(value, place?.value) : [],
    ),
    ...((typeOfValue(entry) ?? 'array') === 'array'
      ? []
      : [
          refuse('A refiner needs a list of inputs.', entry.place?.value, { hint: "Write `['name']`.", reach: 'some' }),
        ]),
  ]);
  if (
    site.library.extends(declaration.name, REFINER) !== false ||
    declaration.interfaces.some(({ name }) => site.library.isMissing(name))
  )
    return flaws;
  const hint = `Add \`use ${REFINER};\` and \`implements ${shortName(REFINER)}\`.`;
  return [
    ...flaws,
    refuse(`A tool with refiners must implement \`${shortName(REFINER)}\`.`, declaration.span, { hint }),
  ];
}

/** Older releases leave `checkAccess()` abstract, and newer ones refuse a tool with neither it nor a permission. */
function accessFlaws({ args, written, declaration, attribute }: Plugin, { library }: Site): Flaw[] {
  const { value: permission, place } = args.get('permission') ?? {};
  if (typeof permission === 'string' && permission.includes(',') && permission.includes('+')) {
    const message = 'The Tool API refuses a `permission` with both `,` and `+`.';
    const hint = 'Use one of the two, and put the rest in `checkAccess()`.';
    return [{ code: 'attribute-argument-invalid', message, hint, span: place?.value ?? attribute.span, reach: 'site' }];
  }
  const declared = ['checkAccess', 'access'].flatMap((name) => library.declarations(declaration, name));
  const isBase = ({ owner }: (typeof declared)[number]): boolean =>
    isOutline(owner) || owner.name.startsWith('Drupal\\tool\\Tool\\');
  const hasGap = library.ancestry(declaration).gaps.some(({ name }) => name.includes('\\') && !FRAMEWORK.test(name));
  if (permission || hasGap || !declared[0]?.method.body || !declared.every(isBase) || written.rest) return [];
  const message = `\`${shortName(declaration.name)}\` has neither a \`permission\` nor a \`checkAccess()\`, and the Tool API requires one.`;
  const hint = "Add `permission: 'its name'` to the attribute.";
  return [{ code: 'method-missing', message, hint, span: declaration.span, reach: 'site' }];
}
