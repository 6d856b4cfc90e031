import { expect, test } from 'vitest';
import { BASICS, IMPORTS, LEAN, MANIFEST } from '../support/compile.js';
import { createProject } from '../support/project.js';

const LONG = 'x'.repeat(200_000);
const levels = (count, step) => Array.from({ length: count }, (_, n) => step(`T${n + 1}`, `T${n}`));

const typed = (types, input) => `${IMPORTS}${types}
export default defineTool({ id: 'a', ${BASICS}, execute: (input: { it: ${input} }) => String(input) });`;
const doubledType = (leaf) =>
  typed(
    `type T0 = ${leaf};${levels(13, (next, last) => `type ${next} = { a: ${last}; b: ${last} };`).join('')}`,
    'T13 | 1',
  );

const zod = (leaf, count, wrap) => `${IMPORTS}import { z } from 'zod';
const T0 = ${leaf};${levels(count, (next, last) => `const ${next} = ${wrap(last)};`).join('')}
export default defineTool({ id: 'a', ${BASICS}, inputSchema: z.object({ it: T${count} }), execute: () => '' });`;
const doubledZod = (leaf) => zod(leaf, 13, (last) => `z.object({ a: ${last}, b: ${last} })`);

function doubledReference(leaf) {
  const pair = (last) => ({ properties: { a: { $ref: `#/$defs/${last}` }, b: { $ref: `#/$defs/${last}` } } });
  const $defs = { T0: leaf, ...Object.fromEntries(levels(13, (next, last) => [next, pair(last)])) };
  const inputSchema = { type: 'object', properties: { it: { $ref: '#/$defs/T13' } }, $defs };
  return { ...MANIFEST, id: 'a', handler: './run.ts', inputSchema };
}

const SOURCES = {
  'growing-generic.ts': typed('type G<T> = { v: T; a: G<[T]>; b: G<{ x: T }> };', 'G<string>'),
  'type-tuples.ts': typed('', `${'['.repeat(40)}string${']'.repeat(40)}`),
  'type-comment.ts': doubledType(`{ /** ${LONG} */ a: string }`),
  'type-tag.ts': doubledType(`{ /** @example ${LONG} */ a: string }`),
  'type-literal.ts': doubledType(`'${LONG}'`),
  'type-key.ts': doubledType(`{ ${LONG}: string }`),
  'zod-tuples.ts': zod('z.string()', 40, (last) => `z.tuple([${last}])`),
  'zod-description.ts': doubledZod(`z.string().describe('${LONG}')`),
  'zod-enum.ts': doubledZod(`z.enum(['${LONG}'])`),
  'zod-default.ts': doubledZod(`z.string().default('${LONG}')`),
  'zod-key.ts': doubledZod(`z.object({ ${LONG}: z.string() })`),
  'reference-enum.tool.json': doubledReference({ enum: [LONG] }),
  'reference-key.tool.json': doubledReference({ properties: { [LONG]: {} } }),
};

test('a short source that describes gigabytes of schema is refused in a small heap', async () => {
  const files = Object.entries(SOURCES).map(([name, source], at) => [
    `tools/${name}`,
    typeof source === 'string' ? source.replace("id: 'a'", `id: 'a${at}'`) : { ...source, id: `a${at}` },
  ]);
  const project = createProject({ ...LEAN, ...Object.fromEntries(files), 'tools/run.ts': 'export default () => 1;' });
  const { code, stdout, stderr } = await project.spawn(['check', '--format', 'json'], {
    env: { NODE_OPTIONS: '--max-old-space-size=256' },
  });
  expect({ code, stderr }).toEqual({ code: 1, stderr: '' });
  const found = JSON.parse(stdout).diagnostics.map(({ file, code }) => [file, code]);
  expect(found.sort()).toEqual(files.map(([name]) => [name, 'limit-exceeded']).sort());
});
