// Resources and prompts that a server registers, against what the running server lists.
import { expect, test } from 'vitest';
import { compile } from '../../../../generator/compile.js';
import { ERAS } from '../../../support/mcp.js';
import { serveProject } from '../../../support/serve.js';
import { buildServer, CONNECT, serverProject, startServer, V1 } from './servers.js';

const HANDLERS = `
  const read = (uri) => ({ contents: [{ uri: String(uri), text: 'Read.' }] });
  const get = (input) => ({ messages: [{ role: 'user', content: { type: 'text', text: JSON.stringify(input) } }] });`;

const REGISTERED = `${HANDLERS}
  server.registerTool('review', { description: 'A tool.' }, async () => ({ content: [] }));
  server.registerResource('Read me', 'docs://readme', { title: 'Readme', description: 'Start.', mimeType: 'text/markdown' }, read);
  const pages = new ResourceTemplate('docs://pages/{slug}', { list: () => ({ resources: [] }), complete: { slug: () => ['intro'] } });
  server.registerResource('page', pages, { description: 'A page.' }, read);
  for (const name of ['a', 'b']) server.registerResource(name, new ResourceTemplate(name + '://x/{+path}', { list: undefined }), {}, read);
  const add = (name, template) => server.registerResource(name, template, {}, read);
  add('wrapped', new ResourceTemplate('docs://wrapped/{id}', { list: undefined }));
  const shape = { code: z.string().describe('The code.'), lines: z.coerce.number().optional(), tone: completable(z.string(), () => ['kind']) };
  server.registerPrompt('review', { title: 'Review', description: 'Reviews.', argsSchema: WRAP(shape) }, get);
  server.registerPrompt('no-arguments', {}, get);`;

const SERVERS = {
  'version 1 of the SDK': `${V1}
    import { ResourceTemplate } from '@modelcontextprotocol/sdk/server/mcp.js';
    import { completable } from '@modelcontextprotocol/sdk/server/completable.js';
    ${REGISTERED.replace('WRAP', '')}
    server.resource('plain', 'docs://plain', read);
    server.resource('plain', 'docs://same-name', { mimeType: 'text/plain' }, read);
    server.prompt('bare', get);
    server.prompt('described', 'Text.', get);
    server.prompt('shaped', { a: z.enum(['x', 'y']) }, get);
    server.prompt('tb_whole', 'Text.', { a: z.string().optional() }, get);${CONNECT}`,
  'version 2 of the SDK': `import { completable, McpServer, ResourceTemplate } from '@modelcontextprotocol/server';
    import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
    import { registerAppResource } from '@modelcontextprotocol/ext-apps/server';
    import { z } from 'zod';
    const server = new McpServer({ name: 'acme', version: '1.0.0' });
    ${REGISTERED.replace('WRAP', 'z.object')}
    registerAppResource(server, 'View', 'ui://acme/view.html', { description: 'An App.' }, read);${CONNECT}`,
  fastmcp: `import { FastMCP } from 'fastmcp';
    const server = new FastMCP({ name: 'acme', version: '1.0.0' });
    server.addResource({ uri: 'file:///logs/app.log', name: 'Application logs', mimeType: 'text/plain', load: async () => ({ text: '' }) });
    server.addResourceTemplate({ uriTemplate: 'file:///logs/{name}.log', name: 'Logs', arguments: [{ name: 'name' }], load: async () => ({ text: '' }) });
    server.addPrompt({
      name: 'git-commit',
      description: 'Writes a message.',
      arguments: [{ name: 'changes', description: 'A diff.', required: true, complete: async () => ({ values: [] }) }, { name: 'style', enum: ['short'] }],
      load: async () => '',
    });
    await server.start({ transportType: 'stdio' });`,
  'handlers that give lists': `import { Server } from '@modelcontextprotocol/sdk/server/index.js';
    import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
    import * as types from '@modelcontextprotocol/sdk/types.js';
    const server = new Server({ name: 'acme', version: '1.0.0' }, { capabilities: { resources: {}, prompts: {} } });
    server.setRequestHandler(types.ListResourcesRequestSchema, () => ({ resources: [{ uri: 'memo://one', name: 'One' }] }));
    server.setRequestHandler(types.ListResourceTemplatesRequestSchema, () => ({ resourceTemplates: [{ uriTemplate: 'memo://n/{n}', name: 'Any' }] }));
    const prompts = [{ name: 'sum up', arguments: [{ name: 'n', required: true }] }];
    server.setRequestHandler(types.ListPromptsRequestSchema, () => ({ prompts }));${CONNECT}`,
};

const argumentsOf = ({ arguments: all = [] }) =>
  all.map(({ name, description, required = false }) => ({ name, description, required }));
const written = ({ definition: { fields } }) => fields;

test.each(Object.keys(SERVERS))('a server on %s is read as it lists itself', async (name) => {
  const project = serverProject({ 'src/server.ts': SERVERS[name] });
  const { entries, diagnostics } = await compile({ root: project.root, paths: ['src'] });
  expect(diagnostics.filter(({ severity, code }) => severity === 'error' || code === 'value-unknown')).toEqual([]);
  const { client } = await startServer(project);
  const listed = [
    ...(await client.listResources()).resources,
    ...(await client.listResourceTemplates()).resourceTemplates,
  ];
  const details = ({ title, description, mimeType }) => ({ title, description, mimeType });
  const ofKind = (wanted) => entries.filter(({ kind }) => kind === wanted);
  expect(
    new Map(ofKind('resource').map((each) => [each.uri, details({ ...written(each), mimeType: each.mimeType })])),
  ).toEqual(new Map(listed.map((each) => [each.uri ?? each.uriTemplate, details(each)])));
  const { prompts } = await client.listPrompts();
  expect(
    ofKind('prompt')
      .map((each) => [each.provider.remoteName, details(written(each)), argumentsOf(each)])
      .sort(),
  ).toEqual(prompts.map((each) => [each.name, details(each), argumentsOf(each)]).sort());
});

test('with an upstream they are served, and a prompt gives way to the tool of the same name', async () => {
  const project = serverProject({
    'src/server.ts': SERVERS['version 1 of the SDK'],
    'toolwright.config.json': {
      sources: [{ path: 'src', reads: 'sdk', upstream: 'own' }],
      upstreams: { own: { command: [process.execPath, 'build/server.js'] } },
    },
  });
  await buildServer(project);
  const { client } = await (await serveProject(project)).connect(ERAS[0]);
  const { messages } = await client.getPrompt({
    name: 'review_prompt',
    arguments: { code: 'x', lines: '2', tone: 'kind' },
  });
  expect(JSON.parse(messages[0].content.text)).toEqual({ code: 'x', lines: 2, tone: 'kind' });
  expect((await client.readResource({ uri: 'docs://pages/intro' })).contents[0].text).toBe('Read.');
});

test('what a catalog cannot know or hold is a warning, and only a sure repeat is an error', async () => {
  const source = `${V1}
    import { ResourceTemplate } from '@modelcontextprotocol/sdk/server/mcp.js';
    import inquirer from 'inquirer';
    ${HANDLERS}
    inquirer.prompt([{ name: 'question' }], get);
    server.resource('setting', process.env.URI, read);
    server.resource('odd', new ResourceTemplate('docs://{/parts*}', { list: undefined }), read);
    server.resource('first', new ResourceTemplate('docs://x/{a}', { list: undefined }), read);
    server.resource('second', new ResourceTemplate('docs://x/{+b}', { list: undefined }), read);
    server.resource('名前', 'docs://loose', { mimeType: 'text', annotations: { priority: 9 }, description: '' }, read);
    server.registerPrompt('dated', { argsSchema: { day: z.date() } }, get);
    server.registerPrompt('open', { argsSchema: JSON.parse(process.env.SHAPE) }, get);`;
  const project = serverProject({ 'src/server.ts': source });
  const found = async () => {
    const { entries, diagnostics } = await compile({ root: project.root, paths: ['src'] });
    return {
      paths: entries.map(({ path }) => path).sort(),
      codes: diagnostics.map(({ code, severity }) => `${severity} ${code}`),
    };
  };
  expect(await found()).toEqual({
    paths: ['dated', 'first', 'open', 'resource'],
    codes: Array(5).fill('warning value-unknown'),
  });
  project.write({
    'src/server.ts': `${source}\nserver.resource('again', 'docs://loose', read);\nserver.prompt('open', get);`,
  });
  expect((await found()).codes.filter((code) => code.startsWith('error'))).toEqual(
    Array(2).fill('error name-duplicate'),
  );
});
