import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Compiler } from '../../generator/compile.js';
import { document } from '../frontends/openapi/pets.js';
import { apiFiles } from '../frontends/openapi/support.js';
import { createProject } from '../support/project.js';

const BASE_URL = 'https://safe.example/v1';
const KEYS = `$ref type enum const allOf oneOf items properties required additionalProperties discriminator nullable
  pattern minimum format schema content in name style servers url parameters requestBody responses tags security encoding
  consumes produces collectionFormat operationId description __proto__ /{a}{ /a?b={c}`.split(/\s+/);
const WORDS = [
  '',
  '${TOKEN}',
  '{id}',
  '//evil.example',
  '/../',
  '#',
  '#/components/schemas/Pet',
  'body',
  'formData',
  'array',
];

const scalar = fc.constantFrom(...WORDS, null, true, false, -1, 1e300);
const key = fc.constantFrom(...KEYS, 'toString');
const { odd } = fc.letrec((tie) => ({
  odd: fc.oneof(
    { maxDepth: 2 },
    scalar,
    fc.array(tie('odd'), { maxLength: 2 }),
    fc.dictionary(key, tie('odd'), { maxKeys: 3 }),
  ),
}));
const change = fc.record({ at: fc.nat(), added: fc.option(key), value: odd });

const containersOf = (value) =>
  value && typeof value === 'object' ? [value, ...Object.values(value).flatMap(containersOf)] : [];

test('no damage to its operations fails a document, or sends a request elsewhere', async () => {
  const source = { baseUrl: BASE_URL, headers: { Authorization: '${TOKEN}' } };
  const { root } = createProject(apiFiles(document, source));
  const compiler = new Compiler({ root });
  let tools = 0;
  const holds = async (version, changes) => {
    const copy = JSON.parse(JSON.stringify({ ...version, ...document }));
    for (const { at, added, value } of changes) {
      const containers = [...Object.values(copy.paths).slice(1), copy.components].flatMap(containersOf);
      const container = containers[at % containers.length];
      const name = Array.isArray(container) ? 0 : (added ?? Object.keys(container)[0] ?? 'a');
      Object.defineProperty(container, name, {
        value: JSON.parse(JSON.stringify(value)),
        enumerable: true,
        configurable: true,
      });
    }
    compiler.workspace.unsaved.set(`${root}/api/main.json`, JSON.stringify(copy));
    compiler.refresh();
    const { diagnostics, entries } = await compiler.run('check');
    expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
    for (const { provider } of entries) expect(provider.url).toMatch(/^https:\/\/safe\.example\/v1\/(?!.*\$\{)/);
    tools += entries.length;
  };
  const version = fc.constantFrom({ openapi: '3.0.0' }, { openapi: '3.1.0' }, { swagger: '2.0' });
  const numRuns = Number(process.env.FUZZ_CASES ?? 40);
  await fc.assert(fc.asyncProperty(version, fc.array(change, { minLength: 4, maxLength: 12 }), holds), {
    seed: 18,
    numRuns,
  });
  expect(tools).toBeGreaterThan(numRuns * 4);
}, 600_000);
