import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Compiler } from '../../generator/compile.js';
import { MODULE, plugin, TOOLS } from '../frontends/drupal/site.js';
import { BASICS, IMPORTS, LEAN } from '../support/compile.js';
import { createProject } from '../support/project.js';

const script = (id) => `${IMPORTS}export default defineTool({ id: '${id}', ${BASICS}, execute() {} });`;
const manifest = (id) =>
  `id: ${id}\ndescription: A tool.\npermission: []\ndefaultConfiguration: { enabled: true }\nupstream: site\n`;
const php = (id, name, folder = '') =>
  plugin({ id: `'${id}'`, name, namespace: `Drupal\\acme\\Plugin\\mcp_server\\Tool${folder}` });

function open(files) {
  const project = createProject({
    ...LEAN,
    'toolwright.config.json': {
      sources: [{ path: 'web', upstream: 'site' }],
      upstreams: { site: { url: 'https://site.example/mcp' } },
    },
    [`${MODULE}/acme.info.yml`]: 'name: Acme\ntype: module\n',
    [`${MODULE}/acme.permissions.yml`]: 'use acme: { title: Use }\n',
    ...files,
  });
  const compiler = new Compiler({ root: project.root });
  /** Without text, the editor has closed the file. */
  const edit = async (file, text) => {
    if (text === undefined) compiler.workspace.unsaved.delete(join(project.root, file));
    else compiler.workspace.unsaved.set(join(project.root, file), text);
    compiler.refresh();
    const { entries, diagnostics } = await compiler.run('check');
    const marks = diagnostics.map(({ code, file, line }) => `${code} ${file}:${line}`);
    return { paths: entries.map(({ path }) => path), marks };
  };
  return { project, edit };
}

test.each([
  ['TypeScript', 'web/a.ts', script, 2, 'web/new/b.ts', script('b')],
  ['YAML', 'web/a.tool.yml', manifest, 1, 'web/new/b.tool.yml', manifest('b')],
  ['PHP', `${TOOLS}/A.php`, (id) => php(id, 'A'), 7, `${TOOLS}/Fresh/B.php`, php('b', 'B', '\\Fresh')],
])('unsaved %s wins over the disk, and needs no file or folder', async (_, file, write, line, newFile, newText) => {
  const { project, edit } = open({ [file]: write('saved') });
  expect(await edit(file)).toEqual({ paths: ['saved'], marks: [] });
  expect(await edit(file, write('edited'))).toEqual({ paths: ['edited'], marks: [] });
  expect(await edit(file, write('a b'))).toEqual({
    paths: [],
    marks: [`name-invalid ${file}:${line}`],
  });
  expect(await edit(file)).toEqual({ paths: ['saved'], marks: [] });

  expect(await edit(newFile, newText)).toEqual({ paths: ['b', 'saved'], marks: [] });
  expect(await edit(newFile)).toEqual({ paths: ['saved'], marks: [] });
  expect([project.read(file), existsSync(join(project.root, newFile, '..'))]).toEqual([write('saved'), false]);
});

test('an import and a handler resolve to a file that is not saved yet', async () => {
  const { edit } = open({
    'web/a.ts': `import { id } from '../lib/id.js';\n${script('a').replace("'a'", 'id')}`,
    'web/b.tool.yml': manifest('b').replace('upstream: site', 'handler: ../lib/id.ts#run'),
  });
  expect((await edit('lib/id.ts')).marks).toEqual(['value-not-static web/a.ts:3', 'handler-missing web/b.tool.yml:5']);
  const text = "export const id = 'a';\nexport function run() {}";
  expect(await edit('lib/id.ts', text)).toEqual({ paths: ['a', 'b'], marks: [] });
});
