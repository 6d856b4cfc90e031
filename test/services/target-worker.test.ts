import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { beforeAll, describe, expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../runtime/call/limits.js';
import { manifest, shipped, tool } from '../commands/build/support.js';
import { buildFor } from '../commands/build/target-project.js';
import { afterFile } from '../support/clean-up.js';
import { LEAN } from '../support/compile.js';
import { listen } from '../support/gateway.js';
import { RESOURCE, startIssuer } from '../support/issuer.js';
import { connectHttp, ERAS, textOf } from '../support/mcp.js';
import { createProject, writeFiles } from '../support/project.js';

const workerd = createRequire(import.meta.url)('workerd').default;

/** Runs dist/ as its wrangler.json says. The Worker can reach this machine's loopback addresses and nothing else. */
async function startWorker(project, bindings) {
  const cwd = shipped(project.root);
  const { main, compatibility_date, compatibility_flags } = JSON.parse(
    readFileSync(join(cwd, 'wrangler.json'), 'utf8'),
  );
  const texts = Object.entries(bindings).map(([name, text]) => `(name = "${name}", text = ${JSON.stringify(text)})`);
  writeFiles(cwd, {
    'config.capnp': `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [
    (name = "main", worker = (
      modules = [(name = "${main}", esModule = embed "${main}")],
      compatibilityDate = "${compatibility_date}",
      compatibilityFlags = ${JSON.stringify(compatibility_flags)},
      bindings = [${texts}],
    )),
    (name = "internet", network = (allow = ["127.0.0.0/8"])),
  ],
  sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
);`,
  });
  const child = spawn(workerd, ['serve', 'config.capnp', '--control-fd=3'], {
    cwd,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  afterFile(() => child.kill('SIGKILL'));
  let log = '';
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (text) => {
      log += text;
    });
  const [line] = await Promise.race([once(child.stdio[3], 'data'), once(child, 'close')]);
  if (!Buffer.isBuffer(line)) throw new Error(log);
  const origin = `http://127.0.0.1:${JSON.parse(String(line)).port}`;
  const post = (path, key, body = {}, headers = {}) =>
    fetch(`${origin}/${path}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }), ...headers },
      body: JSON.stringify(body),
    });
  return { origin, url: `${origin}/~mcp`, post, log: () => log };
}

const host = `import { defineHost } from 'toolwright';
export default defineHost({
  options: { password: { env: 'PASSWORD', secret: true, required: true }, greeting: { default: 'Hello' } },
  authenticate: (request, { options }) =>
    request.headers.get('authorization') === 'Bearer ' + options.password
      ? { id: 'ada', name: 'Ada', permissions: [], scopes: [{ effect: 'allow', glob: '**', actions: ['read', 'call'] }] }
      : undefined,
});`;

const PNG = Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0xff]);
const PASSWORD = 'correct-horse';

const project = createProject({
  ...LEAN,
  'toolwright.host.ts': host,
  'tools/greet.ts': tool('greet', "execute: ({ name }, gateway) => gateway.context.options.greeting + ', ' + name", {
    head: "import { z } from 'zod';",
    fields: 'inputSchema: z.object({ name: z.string().min(2) }),',
  }),
  'tools/digest.ts': tool(
    'digest',
    "execute: ({ text }: { text: string }) => createHash('md5').update(text).digest('hex')",
    {
      head: "import { createHash } from 'node:crypto';",
    },
  ),
  'tools/region.ts': tool('region', 'execute: (): string => env.REGION', {
    head: "import { env } from 'cloudflare:workers';",
  }),
  'tools/fail.ts': tool(
    'fail',
    "execute: (_input: {}, { context }): string => { throw new Error('Not ' + context.options.password); }",
  ),
  'tools/slow.ts': tool(
    'slow',
    "async execute(_input: {}, gateway) { await gateway.progress({ progress: 1 }); await new Promise((done) => setTimeout(done, 200)); return 'late'; }",
  ),
  'tools/hang.ts': tool(
    'hang',
    'async execute(_input: {}, gateway) { await gateway.progress({ progress: 1 }); await new Promise((done) => setTimeout(done, 20_000)); }',
  ),
  'tools/ask.ts': tool(
    'ask',
    "execute: async (_input: {}, gateway) => JSON.stringify(await gateway.elicit('sure', { message: 'Sure?', requestedSchema: { type: 'object', properties: { yes: { type: 'boolean' } } } }))",
  ),
  'tools/status.tool.json': manifest('status', {
    http: { method: 'GET', url: '${API}/status', headers: { 'x-key': '${API_KEY}' } },
  }),
  'tools/page.resource.json': manifest('page', { uri: 'docs://pages/{name}', file: './pages/{name}' }),
  'tools/pages/intro.md': '# Héllo',
  'tools/pages/logo.png': PNG,
  'tools/pages/.hidden': 'hidden',
  'tools/review.prompt.json': manifest('review', {
    arguments: [{ name: 'code', required: true }],
    template: 'Review {{code}}',
  }),
});
let worker;

beforeAll(async () => {
  const API = await listen(({ headers }, response) => response.end(`key of ${headers['x-key'].length}`));
  await buildFor('worker', project);
  worker = await startWorker(project, {
    PASSWORD,
    TOOLWRIGHT_OPTION_GREETING: 'Hi',
    REGION: 'eu',
    API,
    API_KEY: 'abc',
  });
});

describe.each(ERAS)('a client of %s', (era) => {
  let client;
  beforeAll(async () => {
    client = await connectHttp(era, worker.url, {
      key: PASSWORD,
      onElicit: () => ({ action: 'accept', content: { yes: true } }),
    });
  });

  test('calls handlers and a web API, with values from the bindings', async () => {
    const text = async (name, input = {}) => textOf(await client.call(name, input));
    expect(await client.names()).toContain('greet');
    expect(await text('greet', { name: 'Ada' })).toBe('Hi, Ada');
    expect(await text('digest', { text: 'a' })).toBe('0cc175b9c0f1b6a831c399e269772661');
    expect(await text('region')).toBe('eu');
    expect(await text('status')).toBe('key of 3');
    expect(await client.call('greet', { name: 'A' })).toMatchObject({ isError: true });
    expect(await client.call('digest', { text: 1 })).toMatchObject({ isError: true });
  });

  test('reads files and prompts', async () => {
    const read = async (name) => (await client.client.readResource({ uri: `docs://pages/${name}` })).contents[0];
    expect(await read('intro.md')).toMatchObject({ text: '# Héllo', mimeType: 'text/markdown' });
    expect(await read('logo.png')).toMatchObject({ blob: PNG.toString('base64') });
    for (const name of ['.hidden', 'absent.md']) await expect(read(name)).rejects.toThrow(/resource/i);
    const { messages } = await client.client.getPrompt({ name: 'review', arguments: { code: 'a < b' } });
    expect(messages[0].content.text).toBe('Review a < b');
  });

  test('gets progress from calls that overlap, and answers a question', async () => {
    const seen = [];
    const calls = [1, 2, 3].map(() => client.call('slow', {}, { onprogress: ({ progress }) => seen.push(progress) }));
    expect((await Promise.all(calls)).map(textOf)).toEqual(['late', 'late', 'late']);
    expect(seen).toEqual([1, 1, 1]);
    for (const _ of [1, 2]) expect(textOf(await client.call('ask', {})), worker.log()).toContain('"yes":true');
  });
});

test('callers that the host does not know are refused, and its secret stays out of the log', async () => {
  for (const key of [undefined, 'wrong', 'twk_0123456789']) expect((await worker.post('region', key)).status).toBe(401);
  expect((await worker.post('region', PASSWORD, {}, { origin: 'https://other.example.com' })).status).toBe(403);
  expect(await (await worker.post('fail', PASSWORD)).text()).not.toContain(PASSWORD);
  await expect.poll(worker.log).toMatch(/Error: Not /);
  expect(worker.log()).not.toMatch(/correct-horse|Uncaught|different request/);
});

test('without a required binding, every request is refused and the log names it', async () => {
  const bare = await startWorker(project, {});
  for (const key of [undefined, 'undefined']) expect((await bare.post('region', key)).status).toBe(503);
  await expect.poll(bare.log).toMatch(/start_failed.*set PASSWORD/);
});

test('calls that their client has left do not use up its limit', async () => {
  const body = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'hang', _meta: { progressToken: 1 } } };
  const headers = { accept: 'application/json, text/event-stream', 'mcp-protocol-version': ERAS[0] };
  for (let count = 0; count <= DEFAULT_LIMITS.maxConcurrentCalls; count++) {
    const reader = (await worker.post('~mcp', PASSWORD, body, headers)).body.getReader();
    expect(Buffer.from((await reader.read()).value).toString()).toContain('notifications/progress');
    await reader.cancel();
  }
  expect((await worker.post('region', PASSWORD)).status).toBe(200);
});

/** An upstream of 2025, which keeps one session and answers on streams. */
async function startSessionServer() {
  const server = new McpServer({ name: 'clock', version: '1.0.0' });
  server.registerTool('time', {}, () => ({ content: [{ type: 'text', text: 'noon' }] }));
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => 'only' });
  await server.connect(transport);
  afterFile(() => server.close());
  return listen((request, response) => transport.handleRequest(request, response));
}

test('with OAuth, both clients reach upstreams of both eras', async () => {
  const issuer = await startIssuer();
  const front = createProject({
    ...LEAN,
    'toolwright.config.yml': {
      auth: { issuer: '${ISSUER}', resource: RESOURCE, grants: [{ scope: 'notes', allow: ['**'] }] },
      upstreams: {
        notes: { url: '${NOTES}', headers: { Authorization: 'Bearer ${NOTES_KEY}' } },
        clock: { url: '${CLOCK}' },
      },
    },
    'tools/time.tool.json': manifest('time', { upstream: 'clock' }),
    'tools/region.tool.json': manifest('region', { upstream: 'notes' }),
  });
  await buildFor('worker', front);
  const guarded = await startWorker(front, {
    ISSUER: issuer.url,
    NOTES: worker.url,
    NOTES_KEY: PASSWORD,
    CLOCK: await startSessionServer(),
  });
  const refused = await guarded.post('~mcp');
  expect([refused.status, refused.headers.get('www-authenticate')]).toEqual([
    401,
    expect.stringContaining('resource_metadata'),
  ]);
  const metadata = await fetch(`${guarded.origin}/.well-known/oauth-protected-resource/~mcp`);
  expect(await metadata.json()).toMatchObject({ authorization_servers: [issuer.url] });
  const key = await issuer.sign({ scope: 'notes' });
  const first = await Promise.all([1, 2, 3].map(() => guarded.post('region', key)));
  expect(
    first.map(({ status }) => status),
    guarded.log(),
  ).toEqual([200, 200, 200]);
  for (const era of ERAS) {
    const client = await connectHttp(era, guarded.url, { key });
    expect(textOf(await client.call('region', {})), guarded.log()).toBe('eu');
    for (const _ of [1, 2]) expect(textOf(await client.call('time', {})), guarded.log()).toBe('noon');
  }
  expect((await guarded.post('region', await issuer.sign({ scope: 'notes', aud: 'another' }))).status).toBe(401);
  expect((await (await startWorker(front, {})).post('region', key)).status).toBe(503);
});
