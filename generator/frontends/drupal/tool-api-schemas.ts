// The Tool API's typed-data definitions as JSON Schema. The site's own conversion also depends on its state (bundles,
// plugins, refiners), so its schemas can be narrower than these.
import { isObject, type Json, type JsonObject } from '../../../runtime/shared/json.js';
import type { Report } from '../../diagnostics/finding.js';
import { type Place, type Span, setMember } from '../../model/places.js';
import { type Arguments, bindArguments } from './arguments.js';
import type { Draft } from './draft.js';
import { type Entry, invalid, notStatic, PhpArray, PhpObject, toBoolean, toText, Unknown } from './php/values.js';
import type { Site } from './site.js';
import { reportValue, toJson } from './to-json.js';
import { applyConstraints } from './tool-api-constraints.js';

const DEFINITION_CLASS =
  /^Drupal\\(?:tool\\TypedData|Core\\Plugin\\Context)\\(List|Map|Entity|)(?:Input|Output|Context)Definition$/i;

const DATA_TYPES = new Map<string, JsonObject>([
  ['string', { type: 'string' }],
  ['text', { type: 'string' }],
  ['entity', { type: 'string' }],
  ['email', { type: 'string', format: 'email' }],
  ['uri', { type: 'string', format: 'uri' }],
  ['datetime_iso8601', { type: 'string' }],
  ['duration_iso8601', { type: 'string' }],
  ['integer', { type: 'integer' }],
  ['timestamp', { type: 'integer' }],
  ['float', { type: 'number' }],
  ['boolean', { type: 'boolean' }],
  ['list', { type: 'array' }],
  ['map', { type: 'object' }],
]);

interface Context {
  readonly isInput: boolean;
  readonly span: Span;
  readonly report: Report;
  readonly site: Site;
}

interface Converted {
  readonly schema: JsonObject;
  readonly isRequired: boolean;
  readonly isLocked: boolean;
}

export function setToolApiSchemas(args: Arguments, span: Span, { fields, report }: Draft, site: Site): void {
  const [inputs, outputs] = [args.get('input_definitions'), args.get('output_definitions')];
  const input: JsonObject = { type: 'object' };
  addProperties(input, inputs, { isInput: true, span, report, site });
  input.additionalProperties = false;
  setMember(fields, 'inputSchema', input, inputs?.place);
  const output: JsonObject = { type: 'object' };
  if (addProperties(output, outputs, { isInput: false, span, report, site }) > 0) {
    setMember(fields, 'outputSchema', output, outputs?.place);
  }
}

/** Returns how many there are. */
function addProperties(schema: JsonObject, entry: Entry | undefined, context: Context): number {
  const { value = null, place } = entry ?? {};
  const properties: JsonObject = {};
  const required: Json[] = [];
  if (value instanceof PhpArray && !value.rest) {
    for (const [key, definition] of value.entries) {
      const converted = convert(definition, context);
      if (!converted || converted.isLocked) continue;
      if (!converted.isRequired) allowNull(converted.schema);
      else if (context.isInput) setMember(required, required.length, String(key), definition.place);
      setMember(properties, String(key), converted.schema, definition.place);
    }
  } else if (value !== null) {
    const cause = value instanceof PhpArray ? value.rest : value;
    const hint = "Write `['name' => new InputDefinition(…)]`.";
    const notAnArray = invalid(place?.value ?? context.span, 'This must be an array of definitions.', hint);
    reportValue(cause instanceof Unknown ? cause : notAnArray, context.report);
  }
  setMember(schema, 'properties', properties, place);
  if (required.length > 0) setMember(schema, 'required', required, place);
  return Object.keys(properties).length;
}

function convert({ value, place }: Entry, outer: Context): Converted | undefined {
  const context = { ...outer, span: place?.value ?? outer.span };
  const { span, report } = context;
  if (value instanceof Unknown) return reportValue(value, report);
  if (!(value instanceof PhpObject)) {
    return reportValue(invalid(span, 'This is not a definition.', 'Write `new InputDefinition(…)`.'), report);
  }
  const [, shape] = DEFINITION_CLASS.exec(value.className.toLowerCase()) ?? [];
  if (shape === undefined) {
    const hint = 'Check its `use` line. For a class of your own, take the tool from the site with `toolwright import`.';
    return reportValue(notStatic(span, `\`${value.className}\` is not a known definition class.`, hint), report);
  }
  const args = bindArguments(value.className, value.members, context.site);
  const flag = (name: string, fallback: boolean): boolean => {
    const given = args.has(name) ? toBoolean(args.get(name)?.value ?? null) : fallback;
    return given instanceof Unknown ? (reportValue(given, report) ?? fallback) : given;
  };
  let schema = typed(shape, args, context);
  applyConstraints(schema, args.get('constraints'), span, report);
  if (flag('multiple', false)) {
    schema = { type: 'array', items: schema };
    applyConstraints(schema, args.get('constraints'), span, report);
  }
  annotate(schema, args, context);
  return { schema, isRequired: flag('required', true), isLocked: flag('locked', false) };
}

function typed(shape: string, args: Arguments, context: Context): JsonObject {
  const dataType = args.get('data_type');
  const name = shape || (dataType && toJson(dataType, 'data', context.span, context.report));
  const place: Place = dataType?.place ?? { value: context.span };
  const schema: JsonObject = {};
  // Modules add data types, so one that is not listed admits any value.
  const keywords = DATA_TYPES.get(String(name).replace(/:.*/s, '')) ?? {};
  for (const [keyword, value] of Object.entries(keywords)) setMember(schema, keyword, value, place);
  if (schema.type === 'array') {
    const item = args.get('item_definition');
    const items = item?.value ? convert(item, context)?.schema : undefined;
    setMember(schema, 'items', items ?? {}, item?.place ?? place);
  }
  const properties = args.get('property_definitions');
  if (properties) addProperties(schema, properties, context);
  return schema;
}

function annotate(schema: JsonObject, args: Arguments, { isInput, span, report }: Context): void {
  const keywords = { label: 'title', description: 'description', examples: 'examples', default_value: 'default' };
  for (const [parameter, keyword] of Object.entries(keywords)) {
    const entry = args.get(parameter);
    if (!entry || entry.value === null || (keyword === 'default' && !isInput)) continue;
    const value = toJson(entry, 'data', span, report);
    // An empty default is Drupal's way to say "none", and need not meet the definition's own constraints.
    const isEmpty = value === '' || (Array.isArray(value) && value.length === 0);
    if (value === undefined || isEmpty) continue;
    // Core's definitions take any scalar for a label or a description.
    const isText = keyword !== 'default' && keyword !== 'examples' && typeof value !== 'object';
    setMember(
      schema,
      keyword,
      keyword === 'default' ? cast(value, schema) : isText ? toText(value) : value,
      entry.place,
    );
  }
}

/** Typed data takes `0` for FALSE, `'10'` for 10, and one value for a list of one. JSON Schema does not. */
function cast(value: Json, { type, items }: JsonObject): Json {
  if (type === 'array' && isObject(items) && !isObject(value)) {
    return (Array.isArray(value) ? value : [value]).map((item) => cast(item, items));
  }
  if (typeof value === 'object') return value;
  const text = String(typeof value === 'boolean' ? Number(value) : value);
  if (type === 'boolean' && /^[01]$/.test(text)) return text === '1';
  if ((type === 'integer' || type === 'number') && /^-?\d+(\.\d+)?$/.test(text)) return Number(text);
  return type === 'string' ? toText(value) : value;
}

function allowNull(schema: JsonObject): void {
  if (typeof schema.type === 'string') schema.type = [schema.type, 'null'];
  if (Array.isArray(schema.enum) && !schema.enum.includes(null)) schema.enum.push(null);
}
