import { expect, test } from 'vitest';
import { formatVerdict } from '../generator/index.js';
import { BASICS, compileFiles, IMPORTS, LEAN, MANIFEST, typecheck } from './support/compile.js';
import { connectStdio, ERAS, textOf } from './support/mcp.js';
import { cliPath, createProject, runNode } from './support/project.js';

async function answers(project, entry, names) {
  // The newer client would start each server twice, once only to ask for its protocol.
  const client = await connectStdio(ERAS[0], [entry, 'serve', '--stdio'], { cwd: project.root });
  const results = await Promise.all(names.map((name) => client.call(name, {})));
  await client.close();
  return results.map(textOf);
}

test('a CommonJS project with default exports passes tsc, and runs from serve, build and tsc alike', async () => {
  const project = createProject({
    ...LEAN,
    'package.json': { name: 'acme' },
    'tools/a.ts': `${IMPORTS}export default defineTool({ id: 'a', ${BASICS}, execute: () => 'A' });`,
    'tools/b.ts': "export default () => 'B';",
    'tools/b.tool.json': { ...MANIFEST, id: 'b', inputSchema: {}, handler: './b.ts' },
    'main.ts': `import { createTestClient } from 'toolwright/testing'; import { registry } from './generated/registry.js';
      Promise.all(['a', 'b'].map((path) => createTestClient(registry).call(path))).then((all) => console.log(all.join()));`,
  });
  expect(await project.run(['build'])).toMatchObject({ code: 0 });
  for (const entry of [cliPath, 'dist/server.mjs'])
    expect(await answers(project, entry, ['a', 'b'])).toEqual(['A', 'B']);
  expect(await typecheck(project, ['main.ts'], { noEmit: false })).toBe('');
  expect((await runNode(['main.js'], { cwd: project.root })).stdout).toBe('A,B\n');
});

test('the paths of a referenced tsconfig work in serve and in build', async () => {
  const project = createProject({
    'tsconfig.json': { files: [], references: [{ path: './tsconfig.app.json' }] },
    'tsconfig.app.json': {
      compilerOptions: { module: 'preserve', lib: ['es2023'], types: [], paths: { '@/*': ['./src/*'] } },
      include: ['tools', 'src'],
    },
    'src/word.ts': "export const word = () => 'found';",
    'tools/a.ts': `${IMPORTS}import { word } from '@/word';\nexport default defineTool({ id: 'a', ${BASICS}, execute: () => word() });`,
  });
  expect(await project.run(['build'])).toMatchObject({ code: 0 });
  // The second start takes the short cut for an unchanged project.
  for (const entry of ['dist/server.mjs', cliPath, cliPath])
    expect(await answers(project, entry, ['a'])).toEqual(['found']);
});

test('a JavaScript tool is found through a barrel, and files that only look like tools are named', async () => {
  const { tools, problems } = await compileFiles({
    'kit.ts': "export * from 'toolwright';",
    'tools/a.js': `import { defineTool } from '../kit.js';\nexport default defineTool({ id: 'a', ${BASICS}, execute() {} });`,
    'tools/b.cjs': "module.exports = require('toolwright').defineTool({});",
    'tools/c.tools.yml': 'id: c\ndefaultConfiguration: { enabled: true }',
    'tools/d.json': { id: 'd', ...MANIFEST },
    'tools/data.json': { id: 'not a tool' },
  });
  expect(tools.map(({ path }) => path)).toEqual(['a']);
  expect(problems().map(({ code, file }) => `${code} ${file}`)).toEqual(
    ['b.cjs', 'c.tools.yml', 'd.json'].map((name) => `tool-undeclared tools/${name}`),
  );
});

test('an excerpt of the configuration masks credentials that were written out', async () => {
  const compilation = await compileFiles({
    'toolwright.config.yml': `upstreams:
  a: { url: "https://me:hunter2@example.com/?api_key=hunter2" }
  b: { command: "run --token hunter2" }
  c: { x: 1, headers: { Authorization: "Bearer hunter2hunter2", X-Api-Key: hunter2 }, env: { SECRET: "\${KEPT}" } }`,
  });
  const report = formatVerdict(compilation, 'pretty');
  expect(report).toContain('run --token *******');
  expect(report).toContain('${KEPT}');
  expect(report).not.toContain('hunter2');
});
