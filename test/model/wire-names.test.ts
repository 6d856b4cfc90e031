import { expect, test } from 'vitest';
import { compileFiles, LEAN, MANIFEST, typecheck } from '../support/compile.js';
import { ERAS, textOf } from '../support/mcp.js';
import { createProject } from '../support/project.js';
import { serveProject } from '../support/serve.js';

const http = { method: 'POST', url: 'http://127.0.0.1/' };
const filesOf = (config, tools, provider = { http }) => ({
  ...LEAN,
  'toolwright.config.json': config,
  ...Object.fromEntries(tools.map((tool, at) => [`tools/t${at}.tool.json`, { ...MANIFEST, ...provider, ...tool }])),
});
const problemsOf = async (...project) =>
  (await compileFiles(filesOf(...project))).diagnostics.map(({ code, severity }) => `${severity} ${code}`);

test('a server that moves keeps its exact names, version and instructions, and lists nothing else', async () => {
  const ids = ['fetch-page', 'fetchPage', 'tb_help', 'tb_search'];
  const exact = ['fetch.page', '2fa', '_', '-x', '.con.x', 'x'.repeat(100)];
  const config = {
    clients: [],
    wireHyphens: true,
    controlTools: false,
    maxWireNameLength: 100,
    instructions: 'Say `it\'s` "so".\n',
  };
  const tools = [...ids.map((id) => ({ id })), ...exact.map((wireName, at) => ({ id: `z${at}`, wireName }))];
  const project = createProject({
    ...filesOf(config, tools, { handler: '../run.ts' }),
    'package.json': { name: 'moved', version: '2.3.4', type: 'module' },
    'run.ts': 'export default () => "ran";',
  });
  const { connect } = await serveProject(project);
  for (const era of ERAS) {
    const client = await connect(era);
    expect(await client.names()).toEqual([...ids, ...exact]);
    for (const name of [...ids, ...exact]) expect(textOf(await client.call(name, {}))).toBe('ran');
    await expect(client.call('tb_list_nodes', {})).rejects.toMatchObject({ code: -32602 });
    expect(client.client.getServerVersion()).toEqual({ name: 'moved', version: '2.3.4' });
    expect(client.client.getInstructions()).toBe(config.instructions);
  }
  expect(await typecheck(project)).toBe('');
});

test('without the control tools, a list may be empty, or hold only the search', async () => {
  for (const search of [false, true]) {
    const config = { controlTools: false, search, version: '7' };
    const { connect } = await serveProject(createProject(filesOf(config, [{ id: 'a', permission: 'never given' }])));
    for (const era of ERAS) {
      const client = await connect(era);
      expect(await client.names()).toEqual(search ? ['tb_search'] : []);
      expect(JSON.stringify(await client.list())).not.toContain('tb_help');
      expect(client.client.getServerVersion().version).toBe('7');
      if (search) expect((await client.call('tb_search', { query: 'a' })).structuredContent).toEqual({ results: [] });
    }
  }
});

test.each([
  [{}, [{ id: 'a', wireName: 'a-b' }], []],
  [{}, [{ id: 'a-b' }, { id: 'a_b' }], ['error wire-name-collision']],
  [{ wireHyphens: true }, [{ id: 'a-b' }, { id: 'a_b' }], ['warning client-name-folded']],
  [{ wireHyphens: true, clients: ['anthropic'] }, [{ id: 'a-b' }, { id: 'a_b' }], []],
  [{}, [{ id: 'a', wireName: 'a.b' }], ['error client-name-characters']],
  [{ rules: { 'client-name-characters': 'off' } }, [{ id: 'a', wireName: 'a.b' }], []],
  [{}, [{ id: 'tb_query' }], ['error name-reserved']],
  [{ controlTools: false }, [{ id: 'tb_device_operations' }], ['error name-reserved']],
  [{ controlTools: false, search: true }, [{ id: 'tb_search' }], ['error name-reserved']],
  [{ controlTools: false, listing: 'compact' }, [{ id: 'a' }], ['error config-invalid']],
])('with %j, the tools %j give %j', async (config, tools, problems) => {
  expect(await problemsOf(config, tools)).toEqual(problems);
});
