import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { MANIFEST } from '../support/compile.js';
import { requestJson, rpc } from '../support/gateway.js';
import { connectStdio, ERAS } from '../support/mcp.js';
import { createProject, repository, startNode } from '../support/project.js';

const project = createProject({
  'tools/all.tool.json': [
    { id: 'shop/pay', ...MANIFEST, handler: './pay.ts' },
    { id: 'door', ...MANIFEST, handler: './pay.ts', device: 'lobby', delivery: 'mailbox' },
  ],
  'tools/pay.ts': "export default () => 'paid';",
  'tracing.mjs': `
    import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
    const exporter = {
      export([{ name, parentSpanContext, attributes }], done) {
        console.error('span', name, parentSpanContext?.spanId, attributes['network.transport']);
        done({ code: 0 });
      },
    };
    new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(exporter, { scheduledDelayMillis: 600_000 })] }).register();
    process.on('SIGTERM', () => {});`,
});
const cwd = project.root;

beforeAll(async () => {
  symlinkSync(join(repository, 'node_modules/@opentelemetry'), join(cwd, 'node_modules/@opentelemetry'));
  expect(await project.run(['build', '--no-typecheck'])).toMatchObject({ code: 0 });
});

test.each(ERAS)('an SDK that is loaded in front of dist/ gets the last spans of a %s client on stdio', async (era) => {
  const client = await connectStdio(era, ['--import', './tracing.mjs', 'dist/server.mjs', 'serve', '--stdio'], { cwd });
  await client.call('shop__pay', {}, { _meta: { traceparent: `00-${'1'.repeat(32)}-${'2'.repeat(16)}-01` } });
  await client.close();
  await expect.poll(client.stderr).toContain(`span tools/call shop__pay ${'2'.repeat(16)} pipe`);
});

test('a second signal ends a drain, although the SDK listens for it too', async () => {
  const flags = ['--no-auth', '--port', '0', '--drain-seconds', '600'];
  const server = startNode(['--import', './tracing.mjs', 'dist/server.mjs', 'serve', ...flags], { cwd });
  await server.listening();
  server.child.kill('SIGTERM');
  await server.waitFor(/"stopping"/);
  await server.stop('SIGTERM');
  expect(server.child.signalCode).toBe('SIGTERM');
});

test('the metrics of dist/ count calls, refusals and queues, under no name that a caller made up', async () => {
  const { stdout } = await project.run(['keys', 'create', 'test', '--allow', '**']);
  const [key] = /twk_[\w-]+/.exec(stdout);
  const flags = ['--port', '0', '--metrics-port', '0', '--keep-alive-seconds', '620'];
  const server = startNode(['dist/server.mjs', 'serve', ...flags], { cwd });
  const url = await server.listening();
  const [, metricsUrl] = await server.waitFor(/metrics at (\S+)/);
  const post = (path, more) => requestJson(url.replace('~mcp', path), { key, body: {}, ...more });

  expect((await post('shop/pay')).headers.get('keep-alive')).toBe('timeout=620');
  for (const path of ['shop/pay', 'made/up', 'made/up/~read']) await post(path);
  for (const _each of [1, 2]) await post('door', { body: { '~delivery': 'mailbox' } });
  await post('shop/pay', { key: 'made_up' });
  for (const name of ['shop__pay', 'tb_help', 'tb_made_up']) await post('~mcp', rpc(ERAS[1], 'tools/call', { name }));
  await post('~mcp', rpc(ERAS[0], 'tools/call', { name: 'shop__pay', arguments: 7 }));

  const { body } = await requestJson(metricsUrl);
  expect(body).not.toMatch(/made.up/);
  expect(body.match(/^toolwright_(?!.*_bucket).*/gm)).toEqual(
    expect.arrayContaining([
      'toolwright_calls_total{path="shop/pay",via="http",outcome="ok"} 2',
      'toolwright_calls_total{path="shop/pay",via="mcp",outcome="ok"} 1',
      'toolwright_calls_total{path="tb_help",via="mcp",outcome="ok"} 1',
      'toolwright_calls_total{path="door",via="http",outcome="queued"} 2',
      'toolwright_calls_total{path="(unknown)",via="http",outcome="not_found"} 1',
      'toolwright_calls_total{path="(unknown)",via="mcp",outcome="not_found"} 1',
      'toolwright_requests_refused_total{outcome="unauthenticated"} 1',
      'toolwright_call_duration_seconds_count{path="shop/pay"} 3',
      'toolwright_calls_running 0',
      'toolwright_ready 1',
      'toolwright_device_online{device="lobby"} 0',
      'toolwright_device_operations{device="lobby",state="queued"} 2',
    ]),
  );
  expect((await requestJson(url.replace('~mcp', 'metrics'), { key })).status).toBe(404);
  expect((await requestJson(metricsUrl, { headers: { origin: 'https://other.example' } })).status).toBe(403);
  expect(await server.stop()).toBe(0);
});
