// Ajv, with the few keywords changed that are slow or inexact, or whose issues say too little.
import { Ajv2020, type CodeKeywordDefinition, type KeywordCxt } from 'ajv/dist/2020.js';
import { _Code } from 'ajv/dist/compile/codegen/code.js';
import { _, Name, ValueScope } from 'ajv/dist/compile/codegen/index.js';
import standalone from 'ajv/dist/standalone/index.js';
import { MAX_ISSUES } from '../../../runtime/shared/expectations.js';
import { formats } from '../../../runtime/shared/formats.js';
import { getOwn, type JsonObject } from '../../../runtime/shared/json.js';
import { literal } from '../quoting.js';

const ajv = new Ajv2020({
  allErrors: true,
  ownProperties: true,
  loopRequired: Infinity,
  formats,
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
// Ajv never sees a reference or an `unevaluated*` keyword, and tracking them would bloat every validator.
Object.assign(ajv.opts, { unevaluated: false, dynamicRef: false });

/** In place, so that the keyword keeps its turn, and its issues their order. */
function revise(keyword: string, change: (original: CodeKeywordDefinition) => Partial<CodeKeywordDefinition>): void {
  const definition = ajv.getKeyword(keyword) as CodeKeywordDefinition;
  Object.assign(definition, change({ ...definition }));
}

// `$checks` names functions of the same file that must accept the value too.
ajv.addKeyword({
  keyword: '$checks',
  post: true,
  code(cxt) {
    const { gen, data, it } = cxt;
    for (const name of (cxt.schema as string[]).map((each) => new Name(each))) {
      cxt.result(_`${name}(${data})`, undefined, () => {
        gen.code(_`vErrors = support.addIssues(vErrors, ${name}.errors, instancePath + ${it.errorPath})`);
        gen.code(_`errors = vErrors.length`);
        // Under `not` or `if`, the issues are thrown away again.
        if (!it.compositeRule) gen.code(new _Code(stopIfEnough('errors', String(it.validateName))));
      });
    }
  },
});

function stopIfEnough(count: string, validate: string): string {
  return `if(${count} >= ${MAX_ISSUES}){${validate}.errors = vErrors; return false;}`;
}

// `$longest` is the least `maxLength` that applies. A longer text is refused anyway, so it meets no expression.
for (const keyword of ['pattern', 'format']) {
  revise(keyword, (original) => ({
    code(cxt, type) {
      const { $longest } = cxt.parentSchema;
      const check = (): void => original.code(cxt, type);
      if ($longest === undefined || type !== 'string') check();
      else cxt.gen.if(_`support.ucs2length(${cxt.data}) <= ${$longest}`, check);
    },
  }));
}

revise('uniqueItems', () => ({
  code(cxt) {
    const { gen, data, schema, parentSchema } = cxt;
    if (!schema) return;
    const isInBounds = parentSchema.maxItems === undefined ? true : _`${data}.length <= ${parentSchema.maxItems}`;
    const pair = gen.const('pair', _`${isInBounds} && support.findDuplicate(${data})`);
    cxt.setParams({ j: _`${pair}[0]`, i: _`${pair}[1]` });
    cxt.fail(pair);
  },
}));

revise('multipleOf', () => ({ code: (cxt) => cxt.fail(_`!support.isMultiple(${cxt.data}, ${cxt.schemaCode})`) }));

function addParams(keyword: string, params: (cxt: Pick<KeywordCxt, 'params' | 'parentSchema'>) => _Code | Name): void {
  revise(keyword, ({ error }) => ({ error: { message: error?.message ?? '', params: params as never } }));
}

// `$expected` says in words what each required property wants.
addParams('required', ({ params: { missingProperty }, parentSchema }) => {
  const key: string = JSON.parse(String(missingProperty));
  return _`{missingProperty: ${key}, expected: ${getOwn<string>(parentSchema.$expected, key) ?? ''}}`;
});

addParams('additionalProperties', ({ params, parentSchema }) => {
  const known = new _Code(JSON.stringify(Object.keys(parentSchema.properties ?? {})));
  return _`{additionalProperty: ${params.additionalProperty}, known: ${known}}`;
});

/** Ajv numbers its variables across schemas. Starting afresh makes a file depend on its own tool alone. */
export function restartNames(): void {
  const { prefixes, es5, lines } = ajv.scope.opts;
  Object.assign(ajv, { scope: new ValueScope({ scope: {}, prefixes, es5, lines }) });
}

/** A function's name and code. `constants` holds those that the file has already declared, and gains the new ones. */
export function compileWithAjv(schema: JsonObject, constants: Set<string>): { name: string; code: string } {
  ajv.removeSchema();
  const validate = ajv.compile(schema);
  const name = String(validate.source?.validateName);
  const written = standalone.default(ajv, validate);
  const code = written
    .replace(/^"use strict";\nmodule\.exports = \w+;\nmodule\.exports\.default = \w+;\n/, '')
    .replace(/^const ((?:schema|pattern|formats|func)\d+) = (.*);\n/gm, (_line, constant: string, value: string) => {
      const isUnused = constant.startsWith('schema') && written.split(constant, 3).length < 3;
      if (isUnused || constants.has(constant)) return '';
      constants.add(constant);
      const borrowed = value.replace(/^require\("ajv\/dist\/runtime\/(\w+)"\)\.default$/, 'support.$1');
      return `const ${constant} = ${value.includes('"__proto__":') ? `JSON.parse(${literal(value)})` : borrowed};\n`;
    })
    // Every alternative is a function of its own, so an issue that is counted here is final.
    .replace(/^errors\+\+;$/gm, stopIfEnough('++errors', name));
  return { name, code: code.trim() };
}
