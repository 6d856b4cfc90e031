import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { packedRegistry } from '../../../generator/commands/build/registry-pack.js';
import { compileFiles, MANIFEST } from '../../support/compile.js';
import { createProject } from '../../support/project.js';

const http = { method: 'GET', url: 'https://api.example/a', headers: { 'X-Long': 'a'.repeat(100) } };
const HOSTILE = "a',\n  },\n};\n  description: process.exit(3),\u2028$& é 🙂";

test('a large registry has the same values and lines once it is packed', async () => {
  const inputSchema = JSON.parse('{"type":"object","properties":{"__proto__":{"type":"string"}}}');
  const tool = (id, description) => ({ ...MANIFEST, id, description, inputSchema, http });
  const { files, project } = await compileFiles({
    'tools/a.tool.json': [tool('a', HOSTILE), tool('b', 'b'.repeat(500_000))],
    'tools/c.tool.json': { ...MANIFEST, id: 'c', description: HOSTILE, handler: './c.ts#c' },
    'tools/c.ts': "export const c = (input: { provider: 'handler'; validators?: string[] }) => input;",
  });
  const plain = files.get('registry.ts');
  const packed = packedRegistry(plain).replace(
    /"[^"]*unpack\.js"/,
    JSON.stringify(join(import.meta.dirname, '../../../generator/commands/build/embedded/unpack.ts')),
  );
  expect(packed.length).toBeLessThan(5000);
  expect(packed.split('\n')).toHaveLength(plain.split('\n').length);
  for (const [name, text] of [...files, ['packed.ts', packed]]) project.write({ [`generated/${name}`]: text });
  const load = async (name) => {
    const outfile = join(project.root, `${name}.out.mjs`);
    buildSync({
      entryPoints: [join(project.root, `generated/${name}.ts`)],
      outfile,
      bundle: true,
      format: 'esm',
      platform: 'node',
    });
    return JSON.stringify((await import(pathToFileURL(outfile).href)).registry);
  };
  expect(await load('packed')).toBe(await load('registry'));
  const small = plain.replace(/b{1000,}/, 'b');
  expect(packedRegistry(small)).toBe(small);
});

test('a bundle holds a large registry in packed form, and lists its tools whole', async () => {
  const description = 'Much text. é🙂 '.repeat(5000).trim();
  const project = createProject({
    'tools/a.tool.json': { ...MANIFEST, id: 'a', description, inputSchema: { type: 'object' }, http },
  });
  expect((await project.run(['build', '--no-typecheck'])).code).toBe(0);
  const bundle = join(project.root, 'dist/server.mjs');
  expect(readFileSync(bundle, 'utf8')).not.toContain('Much text.');
  // One such character, which esbuild leaves in a regular expression, doubles the size of the source in memory.
  expect(readFileSync(bundle, 'utf8').match(/.{0,40}\P{ASCII}/u)?.[0]).toBeUndefined();
  const input = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' })}\n`;
  const { result } = JSON.parse(execFileSync(process.execPath, [bundle, 'serve', '--stdio'], { input }));
  expect(result.tools.find(({ name }) => name === 'a').description).toBe(description);
});
