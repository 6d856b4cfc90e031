import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { packedRegistry } from '../../../generator/commands/build/registry-pack.js';
import { compileFiles, MANIFEST } from '../../support/compile.js';

const HOSTILE = "a',\n  },\n};\n  description: process.exit(3),\u2028$& é 🙂";

test('a large registry has the same values and lines once it is packed', async () => {
  const inputSchema = JSON.parse('{"type":"object","properties":{"__proto__":{"type":"string"}}}');
  const http = { method: 'GET', url: 'https://api.example/a', headers: { 'X-Long': 'a'.repeat(100) } };
  const tool = (id, description) => ({ ...MANIFEST, id, description, inputSchema, http });
  const { files, project } = await compileFiles({
    'tools/a.tool.json': [tool('a', HOSTILE), tool('b', 'b'.repeat(500_000))],
  });
  const plain = files.get('registry.ts');
  const packed = packedRegistry(plain).replace(
    /"[^"]*unpack\.js"/,
    JSON.stringify(join(import.meta.dirname, '../../../generator/commands/build/embedded/unpack.ts')),
  );
  expect(packed.length).toBeLessThan(5000);
  expect(packed.split('\n')).toHaveLength(plain.split('\n').length);
  project.write({ ...Object.fromEntries(files), 'packed.ts': packed });
  const load = async (name) => {
    const outfile = join(project.root, `${name}.out.mjs`);
    buildSync({
      entryPoints: [join(project.root, `${name}.ts`)],
      outfile,
      bundle: true,
      format: 'esm',
      platform: 'node',
    });
    return JSON.stringify((await import(pathToFileURL(outfile).href)).registry);
  };
  expect(await load('packed')).toBe(await load('registry'));
  expect(packedRegistry(plain.replace(/b{1000,}/, 'b'))).toBeUndefined();
});
