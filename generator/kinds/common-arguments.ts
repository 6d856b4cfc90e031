// The arguments of a prompt and the variables of a URI are strings. Every front end states them as an `inputSchema`.
import { isObject, type Json, type JsonObject } from '../../runtime/shared/json.js';
import type { RegistryArgument } from '../../runtime/shared/registry-kinds.js';
import type { Report } from '../diagnostics/finding.js';
import { didYouMean } from '../diagnostics/suggest.js';
import { oneOf, quoted } from '../diagnostics/wording.js';
import { originOf } from '../lower/variant.js';
import { fieldSpan } from '../model/entry.js';
import { locate, mergeMembers, type Span } from '../model/places.js';
import { listAt, mapAt, typeOfValue, typesOf } from '../schema/accessors.js';
import { normaliseSchema } from '../schema/normalise.js';
import { referenceTarget } from '../schema/references.js';
import type { CommonVariant, Signature } from './common-entry.js';
import { checkSchema } from './common-rules.js';

const WORDING = {
  prompt: { code: 'prompt-argument-invalid', noun: 'argument' },
  resource: { code: 'uri-variable-mismatch', noun: 'variable' },
} as const;

/** The keywords whose whole meaning a list of arguments carries. */
const PLAIN_ROOT = /^(\$schema|type|properties|required|additionalProperties|title|description)$/;
const PLAIN_PROPERTY = /^(type|enum|const|default|title|description)$/;

export interface Declared extends Signature {
  /** Whether the schema takes names that it does not list, as `Record<string, string>` does. */
  readonly isOpen: boolean;
  /** False once it has been reported that the schema gives no one list. */
  readonly isListed: boolean;
  spanOf(name: string): Span;
}

export function lowerArguments(variant: CommonVariant, kind: keyof typeof WORDING): Declared {
  const { values } = variant;
  let isSound = true;
  const report: Report = (finding) => {
    isSound = false;
    variant.report(finding);
  };
  const { code, noun } = WORDING[kind];
  const span = fieldSpan(variant, 'inputSchema');
  const schema = normaliseSchema(values.inputSchema ?? {}, { role: 'input', keepReferences: false, span, report });
  const spanOf = (name: string, side: 'key' | 'value' = 'key'): Span => {
    const place = locate(schema, ['properties', name]);
    return place?.[side] ?? place?.value ?? span;
  };
  const properties = Object.entries(mapAt(schema, 'properties'));
  const isCombined = isCombination(schema);
  if (isCombined) {
    const hint = `Use one object type, and make the ${noun}s that are not always there optional.`;
    report({ code, message: `A ${kind} has one list of ${noun}s, but this is a combination of several.`, hint, span });
  }
  const listed = properties.map(([name, property]): RegistryArgument => {
    const { types, choices } = rangeOf(property, schema);
    const { title, description, default: fallback } = isObject(property) ? property : ({} as JsonObject);
    if (types.length > 0 && !types.includes('string')) {
      const message = `The ${noun} ${quoted(name)} has the type ${oneOf(types.map(quoted))}, but it always arrives as a string.`;
      const hint = 'Make it a string, and convert it in the handler.';
      report({ code, message, hint, span: spanOf(name, 'value') });
    } else if (typeof fallback === 'string' && choices && !choices.includes(fallback)) {
      const message = `The default of ${quoted(name)} is ${quoted(fallback)}, which is not one of its values.`;
      const hint = didYouMean(fallback, choices) ?? `Use ${oneOf(choices.map(quoted))}.`;
      report({ code, message, hint, span: locate(property, ['default'])?.value ?? spanOf(name) });
    }
    return {
      name,
      title: title as string | undefined,
      description: description as string | undefined,
      required: listAt(schema, 'required').includes(name) && fallback === undefined,
      choices,
      default: typeof fallback === 'string' ? fallback : undefined,
    };
  });
  // Whatever its schema allows, a prompt is sent only the arguments that it lists.
  if (isSound && values.inputSchema)
    checkSchema(kind === 'prompt' ? mergeMembers(schema, { additionalProperties: false }) : schema, variant);
  const schemaOrigin = originOf(variant, 'inputSchema');
  const others = schema.additionalProperties;
  const saysMore =
    schemaOrigin === 'library' ||
    Object.keys(schema).some((keyword) => !PLAIN_ROOT.test(keyword)) ||
    [...properties.map(([, property]) => property), others].some(
      (each) => isObject(each) && Object.keys(each).some((keyword) => !PLAIN_PROPERTY.test(keyword)),
    );
  const isOpen = others === true || isObject(others);
  return {
    arguments: listed,
    inputSchema: saysMore ? schema : undefined,
    schemaOrigin,
    isOpen,
    isListed: !isCombined,
    spanOf,
  };
}

/** Whether its branches name the arguments, or more of them than its own `properties` do. */
function isCombination(schema: JsonObject): boolean {
  const own = Object.keys(mapAt(schema, 'properties'));
  const branches = ['anyOf', 'oneOf', 'allOf'].flatMap((keyword) => listAt(schema, keyword));
  if (own.length === 0) return branches.length > 0 || '$ref' in schema;
  const named = branches.filter(isObject).flatMap((branch) => Object.keys(mapAt(branch, 'properties')));
  return named.some((name) => !own.includes(name));
}

/** Refuses a function in `complete` that no client could ever ask for. */
export function checkCompleters(
  { definition: { provider }, reported, report }: CommonVariant,
  kind: keyof typeof WORDING,
  names: readonly string[],
): void {
  if (provider?.kind !== 'handler' || reported.has('inputSchema')) return;
  const { code, noun } = WORDING[kind];
  for (const { name, span } of provider.completes ?? []) {
    if (names.includes(name)) continue;
    const message = `\`complete\` names ${quoted(name)}, but this ${kind} has no such ${noun}.`;
    report({ code, message, hint: didYouMean(name, names) ?? 'Remove it.', span });
  }
}

interface Range {
  /** Empty if any type will do. */
  readonly types: readonly string[];
  readonly choices?: readonly string[];
}

function rangeOf(schema: Json | undefined, root: JsonObject, seen: readonly Json[] = []): Range {
  if (!isObject(schema) || seen.includes(schema)) return { types: [] };
  const inner = (part: Json | undefined): Range => rangeOf(part, root, [...seen, schema]);
  if (typeof schema.$ref === 'string') return inner(referenceTarget(root, schema.$ref));
  const values = 'const' in schema ? [schema.const as Json] : Array.isArray(schema.enum) ? schema.enum : undefined;
  if (values) {
    return { types: [...new Set(values.map(typeOfValue))], choices: values.filter((each) => typeof each === 'string') };
  }
  const branches = [...listAt(schema, 'anyOf'), ...listAt(schema, 'oneOf')].map(inner);
  if (branches.length === 0) {
    const types = typesOf(schema);
    return types
      ? { types }
      : (listAt(schema, 'allOf')
          .map(inner)
          .find(({ types }) => types.length > 0) ?? { types: [] });
  }
  if (branches.some(({ types }) => types.length === 0)) return { types: typesOf(schema) ?? [] };
  const strings = branches.filter(({ types }) => types.includes('string'));
  return {
    types: [...new Set(branches.flatMap(({ types }) => types))],
    choices: strings.every(({ choices }) => choices) ? strings.flatMap(({ choices }) => choices ?? []) : undefined,
  };
}
