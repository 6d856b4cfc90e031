import { join } from 'node:path';
import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { generate } from '../../generator/index.js';
import { compileFiles, MANIFEST, typecheck, validatorsOf } from '../support/compile.js';
import { connectStdio, ERAS } from '../support/mcp.js';
import { repository, temporaryDirectory } from '../support/project.js';

/** Values that follow the schema, with now and then a part that does not. */
function valuesFor(schema) {
  const stray = fc.jsonValue({ maxDepth: 1 });
  const members = Object.entries(schema.properties ?? {}).map(([key, property]) => [key, valuesFor(property)]);
  const byType = {
    string: fc.constantFrom('', 'text', 'https://example.com/a'),
    number: fc.constantFrom(-1, 0, 1, 2.5, 10, 1000),
    integer: fc.constantFrom(-1, 0, 1, 10, 1000),
    boolean: fc.boolean(),
    array: schema.items && fc.array(valuesFor(schema.items), { maxLength: 2 }),
    object: fc.oneof(
      fc.record(Object.fromEntries(members)),
      fc.record(Object.fromEntries([...members, ['other', stray]]), { requiredKeys: [] }),
    ),
  };
  const fitting = schema.enum
    ? fc.constantFrom(...schema.enum)
    : schema.anyOf
      ? fc.oneof(...schema.anyOf.map(valuesFor))
      : byType[schema.type];
  return fc.oneof({ arbitrary: fitting ?? stray, weight: 9 }, { arbitrary: stray, weight: 1 });
}

test.each(['filesystem', 'memory', 'everything'])(
  'the tools of server-%s compile, type-check and validate as their originals do',
  async (name) => {
    const directory = temporaryDirectory();
    const entry = join(repository, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
    const server = await connectStdio(ERAS[0], [entry, ...(name === 'filesystem' ? [directory] : [])], {
      cwd: directory,
    });
    const tools = await server.list();
    await server.close();
    expect(tools.length).toBeGreaterThan(5);

    const manifests = tools.map(({ name: id, description, inputSchema, outputSchema }) => ({
      ...MANIFEST,
      id,
      description,
      inputSchema,
      outputSchema,
      upstream: 'remote',
    }));
    const compilation = await compileFiles({
      'toolwright.config.yml': 'upstreams: { remote: { command: [unused] } }\nrules: { hints-suspect: off }',
      'tools/remote.tool.yml': stringify(manifests),
    });
    expect(compilation.diagnostics).toEqual([]);
    await generate({ root: compilation.root });
    expect(await typecheck(compilation.project)).toBe('');

    const ajv = addFormats(new Ajv({ strict: false }));
    const verdicts = [];
    for (const tool of tools) {
      const generated = await validatorsOf(compilation, compilation.tool(tool.name).wireName);
      for (const role of ['input', 'output']) {
        const schema = tool[`${role}Schema`];
        if (!schema) continue;
        const original = ajv.compile(schema);
        for (const value of fc.sample(valuesFor(schema), { seed: 3, numRuns: 150 })) {
          const data = JSON.parse(JSON.stringify(value));
          verdicts.push(original(data));
          expect(generated[role](data), `${tool.name} ${role} ${JSON.stringify(data)}`).toBe(verdicts.at(-1));
        }
      }
    }
    expect(new Set(verdicts)).toEqual(new Set([true, false]));
  },
);
