import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { createServer } from '@modelcontextprotocol/server-everything/dist/server/index.js';
import { describe, expect, test } from 'vitest';
import { answering } from '../call/asking-tools.js';
import { afterFile } from '../support/clean-up.js';
import { listen } from '../support/gateway.js';
import { connectHttp, ERAS, textOf } from '../support/mcp.js';
import { createProject, repository } from '../support/project.js';

const [LEGACY, MODERN] = ERAS;
const program = join(repository, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js');

// Its own HTTP program listens on every interface.
const sessions = new Map();
const origin = await listen(async (request, response) => {
  let transport = sessions.get(request.headers['mcp-session-id']);
  if (!transport) {
    const onsessioninitialized = (id) => sessions.set(id, transport);
    transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, onsessioninitialized });
    const { server, cleanup } = createServer();
    afterFile(() => cleanup(transport.sessionId));
    await server.connect(transport);
  }
  await transport.handleRequest(request, response);
});

const settings = { perCaller: true, forward: ['elicitation', 'sampling', 'roots', 'logging'] };
const upstreams = {
  stdio: { command: [process.execPath, program, 'stdio'], ...settings },
  http: { url: origin, ...settings },
};
const project = createProject({ 'toolwright.config.json': { upstreams } });
async function run(...args) {
  const { code, stdout, stderr } = await project.run(args);
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}
for (const name of Object.keys(upstreams)) await run('import', name, '--prefix', name, '--permission', 'use');
const keys = {};
for (const name of ['ann', 'bob'])
  keys[name] = JSON.parse(
    await run('keys', 'create', name, '--allow', '**:read,call', '--permission', 'use', '--json'),
  ).secret;
const url = await project.start(['serve', '--port', '0']).listening();

async function callerOf(era, name, upstream) {
  const [logs, urls] = [[], []];
  const { call } = await connectHttp(era, url, {
    key: keys[name],
    ...answering(name),
    capabilities: { elicitation: { form: {}, url: {} } },
    onLog: ({ data }) => logs.push(data),
    onElicit({ url: page, requestedSchema }) {
      if (page) urls.push(page);
      const [choice] = requestedSchema?.properties.interpretation?.oneOf ?? [];
      return { action: 'accept', ...(!page && { content: choice ? { interpretation: choice.const } : { name } }) };
    },
  });
  const _meta = era === MODERN ? { 'io.modelcontextprotocol/logLevel': 'debug' } : undefined;
  return {
    name,
    logs,
    urls,
    call: async (tool, input = {}) => textOf(await call(`${upstream}__${tool}`, input, { _meta })),
  };
}

describe.concurrent.each(Object.keys(upstreams))('server-everything on %s', (upstream) => {
  test('asks each of two concurrent callers, one of each era', async ({ expect }) => {
    const callers = [await callerOf(LEGACY, 'ann', upstream), await callerOf(MODERN, 'bob', upstream)];
    const converse = async ({ name, call, logs, urls }) => {
      expect(await call('get_roots_list')).toContain(`file:///${name}`);
      // On HTTP this message comes on the standing stream, where the result may overtake it.
      if (upstream === 'stdio') expect(logs).toContain('Roots updated: 1 root(s) received from client');
      expect(await call('trigger_elicitation_request')).toContain(`Name: ${name}`);
      expect(await call('trigger_sampling_request', { prompt: 'Hi' })).toContain(`${name} heard`);
      const page = `https://example.com/${name}`;
      expect(await call('trigger_url_elicitation', { url: page })).toContain('accept');
      expect(await call('trigger_url_elicitation', { url: page, errorPath: true })).toContain('accept');
      expect(urls).toEqual([page, expect.any(String), page]);
      expect(await call('simulate_research_query', { topic: 'python', ambiguous: true })).toContain('programming');
    };
    await Promise.all(callers.map(converse));
  });
});

test('`verify` finds the tools that the server lists only to a client that can be asked', async () => {
  await run('verify');
  project.write({ 'toolwright.config.json': { upstreams: { ...upstreams, http: { url: origin } } } });
  const { code, stdout, stderr } = await project.run(['verify']);
  expect(code).toBe(1);
  expect(stdout + stderr).toContain('does not list "trigger-sampling-request"');
});

test('`roots` is refused for an upstream that callers share', async () => {
  project.write({
    'toolwright.config.json': { upstreams: { ...upstreams, http: { url: origin, forward: ['roots'] } } },
  });
  const { stdout, stderr } = await project.run(['check']);
  expect(stdout + stderr).toContain('Add `perCaller: true`, or remove `roots`.');
});
