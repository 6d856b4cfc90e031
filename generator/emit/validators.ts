import { Ajv2020 } from 'ajv/dist/2020.js';
import { _, ValueScope } from 'ajv/dist/compile/codegen/index.js';
import standalone from 'ajv/dist/standalone/index.js';
import { fullFormats } from 'ajv-formats/dist/formats.js';
import { messageOf } from '../../runtime/shared/errors.js';
import { isObject, type JsonObject } from '../../runtime/shared/json.js';
import { ANNOTATION_KEYWORDS, mapSubschemas } from '../schema/walk.js';
import { literal } from './quoting.js';

export interface ValidatorRequest {
  readonly input: JsonObject;
  readonly output?: JsonObject;
}

interface Standalone {
  /** The function in `code` that validates. */
  readonly name: string;
  readonly code: string;
}

export type ValidatorResult = { validators: { input: Standalone; output?: Standalone } } | { error: string };

const ajv = new Ajv2020({
  allErrors: true,
  ownProperties: true,
  multipleOfPrecision: 9,
  formats: fullFormats,
  // The schemas have been checked already, with better messages.
  strict: false,
  meta: false,
  validateSchema: false,
  logger: false,
  code: {
    source: true,
    lines: true,
    optimize: false,
    formats: _`support.formats`,
    // Only the text is wanted, so V8 is spared from compiling it.
    process: () => 'return () => true',
  },
});

// Ajv acts on these, though 2020-12 does not know them.
const AJV_EXTENSIONS = new Set(['$async', '$schema', 'id', 'dependencies', 'discriminator']);

export function compileValidators({ input, output }: ValidatorRequest): ValidatorResult {
  // Ajv numbers its variables across schemas; starting afresh makes a file depend on its own tool alone.
  const { prefixes, es5, lines } = ajv.scope.opts;
  Object.assign(ajv, { scope: new ValueScope({ scope: {}, prefixes, es5, lines }) });
  try {
    return { validators: { input: compile(input), ...(output && { output: compile(output) }) } };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

function compile(schema: JsonObject): Standalone {
  const validation = forValidation(schema);
  // Tracking what was evaluated bloats every validator, and only these two keywords need it.
  ajv.opts.unevaluated = /"unevaluated(Properties|Items)"/.test(JSON.stringify(validation));
  ajv.removeSchema();
  const validate = ajv.compile(validation);
  const code = standalone
    .default(ajv, validate)
    .replace(/^"use strict";\nmodule\.exports = \w+;\nmodule\.exports\.default = \w+;\n/, '')
    .replace(/^(const \w+ = )require\("ajv\/dist\/runtime\/(equal|ucs2length)"\)\.default;$/gm, '$1support.$2;')
    .replace(
      /^(const schema\d+ = )(.*"__proto__":.*);$/gm,
      (_line, start, data) => `${start}JSON.parse(${literal(data)});`,
    );
  return { name: String(validate.source?.validateName), code: code.trimEnd() };
}

/** Only what decides validity, in a form that Ajv reads as the specification does. */
function forValidation(schema: JsonObject): JsonObject {
  const copy = mapSubschemas(schema, (inner) => (isObject(inner) ? forValidation(inner) : inner));
  for (const keyword of Object.keys(copy)) {
    if (ANNOTATION_KEYWORDS.has(keyword) || AJV_EXTENSIONS.has(keyword) || keyword.startsWith('x-'))
      delete copy[keyword];
  }
  if (typeof copy.format === 'string' && !Object.hasOwn(fullFormats, copy.format)) delete copy.format;
  if (copy.nullable !== true || copy.type === undefined) delete copy.nullable;
  // Beside `items`, Ajv compares only the members of that type, and so misses a tuple's leading ones.
  if (copy.uniqueItems && copy.prefixItems)
    copy.allOf = [...((copy.allOf as JsonObject[]) ?? []), { uniqueItems: true }];
  // Ajv skips a property of this name, so it is matched as a pattern.
  const special = isObject(copy.properties) && Object.getOwnPropertyDescriptor(copy.properties, '__proto__');
  if (special) copy.patternProperties = { ...(copy.patternProperties as JsonObject), '^__proto__$': special.value };
  return copy;
}
