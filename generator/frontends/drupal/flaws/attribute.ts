// Drupal builds each plugin's attribute during discovery, so one that cannot be built takes every tool with it.
import { quoted } from '../../../diagnostics/wording.js';
import type { Span } from '../../../model/places.js';
import { bindArguments, constructorOf } from '../arguments.js';
import { PLUGIN_TYPES } from '../drupal-api.js';
import { insert, MARKUP, safe } from '../fixes.js';
import { isOutline } from '../library.js';
import type { Parameter } from '../php/ast.js';
import { type PhpClass, shortName } from '../php/declarations.js';
import { accepts, declaredType, formatType } from '../php/types.js';
import { type Entry, PhpArray, PhpObject, typeName, Unknown, type Value } from '../php/values.js';
import type { Plugin } from '../plugins.js';
import type { Site } from '../site.js';
import { correction, type Flaw, type Reach } from './flaw.js';

interface Construction {
  readonly className: string;
  readonly label: string;
  readonly args: PhpArray;
  readonly span: Span;
}

export function refusedArguments(plugin: Plugin, site: Site): Flaw[] {
  const { kind, attribute, written } = plugin;
  const className = PLUGIN_TYPES[kind].attribute;
  const flaws = checkConstruction({ className, label: '#[Tool]', args: written, span: attribute.span }, plugin, site);
  const visit = (value: Value | undefined, span: Span): void => {
    if (value instanceof Unknown) {
      if (value.finding.code !== 'definition-invalid') return;
      flaws.push({ ...value.finding, code: 'attribute-argument-invalid', reach: 'site', isFromEvaluator: true });
      return;
    }
    if (value instanceof PhpObject && !value.isCase) {
      const construction = { className: value.className, label: shortName(value.className), args: value.members, span };
      flaws.push(...checkConstruction(construction, plugin, site));
    }
    const array = value instanceof PhpObject ? value.members : value;
    if (!(array instanceof PhpArray)) return;
    visit(array.rest, span);
    for (const entry of array.entries.values()) visit(entry.value, entry.place?.value ?? span);
  };
  visit(written, attribute.span);
  return flaws;
}

function checkConstruction(construction: Construction, plugin: Plugin, site: Site): Flaw[] {
  const { className, label, args, span } = construction;
  const declared = constructorOf(className, site);
  if (!declared || declared.method.arguments.some(({ variadic }) => variadic)) return [];
  const parameters = declared.method.arguments;
  const names = parameters.map(({ name }) => name.name);
  const bound = bindArguments(className, args, site);
  const absent = names.filter((name) => !bound.has(name));
  const isNative = className === PLUGIN_TYPES.native.attribute;
  // The outline of the native attribute rests on the module's guides alone.
  const reach: Reach = isNative && isOutline(declared.owner) ? 'some' : 'site';
  const needed = new Set(
    parameters.filter(({ value, name }) => !value && !bound.has(name.name)).map(({ name }) => name.name),
  );
  const flaws: Flaw[] = [];
  for (const [key, entry] of args.entries) {
    const where = entry.place?.key ?? entry.place?.value ?? span;
    const name = typeof key === 'string' ? key : names[Number(key)];
    if (name === undefined || !names.includes(name)) {
      const advice = name === undefined ? undefined : correction(site, where, name, absent);
      const meant = [...needed].find((each) => advice?.hint?.includes(`\`${each}\``));
      // A later release may have the argument, and PHP ignores one too many.
      const isCertain = needed.delete(meant ?? '') || (name !== undefined && !isOutline(declared.owner));
      const message = `\`${label}\` has no argument ${name ? `\`${name}\`` : 'in this position'}.`;
      flaws.push({
        code: 'attribute-argument-unknown',
        message,
        ...advice,
        span: where,
        reach: isCertain ? reach : 'some',
      });
    } else if (bound.get(name) !== entry) {
      const message = `The argument \`${name}\` is given both by position and by name.`;
      flaws.push({
        code: 'attribute-argument-invalid',
        message,
        hint: 'Remove one of them.',
        span: where,
        reach: 'site',
      });
    } else if (!isNative || typeof entry.value === 'string') {
      // A native plugin's other values are checked as any tool's are.
      const parameter = parameters[names.indexOf(name)] as Parameter;
      const flaw = wrongType(entry, parameter, declared.owner, plugin, site);
      if (flaw && (!isNative || flaw.edits)) flaws.push({ ...flaw, reach });
    }
  }
  for (const name of args.rest ? [] : needed) {
    if (isNative && name !== 'label') continue;
    const message = `\`${label}\` needs the argument \`${name}\`.`;
    flaws.push({
      code: 'attribute-argument-invalid',
      message,
      hint: adviseOn(name),
      span,
      reach,
      echoes: name === 'operation' ? [span] : [],
    });
  }
  return flaws;
}

function adviseOn(name: string): string {
  if (name === 'operation')
    return 'Add `operation: ToolOperation::Read`, or `Explain`, `Transform`, `Write` or `Trigger`.';
  return `Add \`${name}: ${name === 'label' || name === 'description' ? "new TranslatableMarkup('…')" : "'…'"}\`.`;
}

function wrongType(
  entry: Entry,
  parameter: Parameter,
  owner: PhpClass,
  { declaration, attribute }: Plugin,
  site: Site,
): Flaw | undefined {
  const { names } = declaration;
  const type = declaredType(parameter, owner);
  const { value, className } = entry;
  if (value instanceof PhpObject && site.library.isMissing(value.className)) return undefined;
  if (!type || accepts(type, entry, names.isStrict, site.library.extends) !== false) return undefined;
  // A constant's place is its definition, which other code may share.
  const { value: written = attribute.span, key } = entry.place ?? {};
  const { start, end } = names.span(attribute.node);
  const isHere = written.file === names.file && written.start >= start && written.end <= end;
  const span = isHere ? written : (key ?? attribute.span);
  const given = className ? `a \`${shortName(className)}\`` : typeName(value);
  const message = `${quoted(parameter.name.name)} must be of the type \`${formatType(type)}\`, but it is ${given}.`;
  const flaw: Flaw = { code: 'attribute-argument-invalid', message, span, reach: 'site', echoes: [written] };
  if (!type.includes(MARKUP) || typeof value !== 'string' || className) return flaw;
  const wrap = [insert(span.file, span.start, `new ${names.spell(MARKUP)}(`), insert(span.file, span.end, ')')];
  return { ...flaw, hint: "Write `new TranslatableMarkup('…')`.", ...(isHere && safe(...wrap)) };
}
