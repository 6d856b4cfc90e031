// The floor for `generate`: ts-morph, json-schema-to-typescript, Ajv and esbuild, chained with nothing else.
// It reads the Toolwright project in the working directory, and understands only what those tools use.
import { mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

// Toolwright's own copies, not those that the peers bring.
const require = createRequire(new URL('../../package.json', import.meta.url));
const { Project, SyntaxKind } = require('ts-morph');
const { compile } = require('json-schema-to-typescript');
const { Ajv2020 } = require('ajv/dist/2020.js');
const standalone = require('ajv/dist/standalone/index.js');
const { build } = require('esbuild');

function schemaOf(type, at) {
  if (type.isString()) return { type: 'string' };
  if (type.isNumber()) return { type: 'number' };
  if (type.isBoolean()) return { type: 'boolean' };
  if (type.isArray()) return { type: 'array', items: schemaOf(type.getArrayElementType(), at) };
  if (type.isUnion()) return { type: 'string', enum: type.getUnionTypes().map((each) => each.getLiteralValue()) };
  const schema = { type: 'object', properties: {}, required: [], additionalProperties: false };
  for (const symbol of type.getProperties()) {
    const property = schemaOf(symbol.getTypeAtLocation(at).getNonNullableType(), at);
    property.description = symbol.compilerSymbol.getDocumentationComment()[0].text;
    for (const { name, text } of symbol.compilerSymbol.getJsDocTags()) {
      if (name === 'integer') property.type = name;
      else property[name] = Number(text[0].text);
    }
    schema.properties[symbol.getName()] = property;
    if (!symbol.isOptional()) schema.required.push(symbol.getName());
  }
  return schema;
}

const project = new Project({ compilerOptions: { strict: true, lib: ['lib.es2023.d.ts'], types: [] } });
const tools = project.addSourceFilesAtPaths('tools/*.ts').map((file) => {
  const definition = file.getExportAssignments()[0].getExpression().getArguments()[0];
  const text = (name) => definition.getProperty(name).getInitializerIfKind(SyntaxKind.StringLiteral).getLiteralValue();
  const [input] = definition.getProperty('execute').getParameters();
  return { name: text('id'), description: text('description'), inputSchema: schemaOf(input.getType(), input) };
});

// The settings that make Ajv compile fastest.
const ajv = new Ajv2020({
  allErrors: true,
  strict: false,
  meta: false,
  validateSchema: false,
  code: { source: true, optimize: false },
});
const types = [];
const entries = [];
for (const tool of tools) {
  types.push(await compile(tool.inputSchema, tool.name, { format: false, bannerComment: '' }));
  const validator = standalone(ajv, ajv.compile(tool.inputSchema));
  entries.push(
    `{ ...${JSON.stringify(tool)}, load: () => import('../tools/${tool.name}.ts'),
       validator(module = {}) { ${validator.replace('"use strict";', '')}; return module.exports; } }`,
  );
}

mkdirSync('chained');
writeFileSync('chained/types.ts', types.join('\n'));
writeFileSync('chained/registry.js', `export const tools = [${entries.join(',\n')}];`);
await build({
  entryPoints: ['chained/registry.js'],
  outfile: 'chained/bundle.mjs',
  bundle: true,
  platform: 'node',
  format: 'esm',
  nodePaths: [fileURLToPath(new URL('../../node_modules', import.meta.url))],
});
