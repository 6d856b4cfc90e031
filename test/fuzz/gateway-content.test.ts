// URIs, completions, streams, signed values and the operators' routes, as a caller may send them.
import { once } from 'node:events';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { Core } from '../../runtime/core/core.js';
import { features } from '../../runtime/gateway.js';
import { openStore } from '../../runtime/index.js';
import { serveOverStdio } from '../../runtime/node/stdio.js';
import { promptAt, resourceAt } from '../support/content.js';
import { gatewayOf, keyWith, rpc } from '../support/gateway.js';
import { ERAS } from '../support/mcp.js';
import { temporaryDirectory, writeFiles } from '../support/project.js';
import { registryOf, toolAt } from '../support/registry.js';
import {
  damaged,
  edited,
  forAll,
  HIDDEN,
  joined,
  jsonText,
  mostly,
  odd,
  PATIENCE,
  senderTo,
  words,
} from './requests.js';

const [LEGACY, MODERN] = ERAS;
const root = temporaryDirectory();
writeFiles(root, { secret: HIDDEN, 'open/.env': HIDDEN, 'open/a': 'A file.', 'open/b/a': 'Another.' });
const provider = { kind: 'file', folder: join(root, 'open'), file: [{ variable: 'path', isPath: true }] };
const question = { message: 'Well?', requestedSchema: { type: 'object', properties: {} } };
const store = await openStore(':memory:');
const served = gatewayOf(
  [toolAt('ask', { execute: async (_, { elicit }) => (await elicit('sure', question)).action })],
  {
    store,
    registry: {
      resources: [
        resourceAt('file', 'files://{+path}', { provider }),
        resourceAt('page', 'docs://{slug}{?q}', {
          read: (variables) => variables,
          complete: { slug: (text) => [text] },
        }),
        resourceAt('vault', 'docs://secret', { read: () => HIDDEN }),
      ],
      prompts: [promptAt('greet', { template: 'Hello {{who}}', arguments: [{ name: 'who', required: true }] })],
    },
  },
);
afterAll(() => served.gateway.close().then(store.close));
const send = senderTo(served, (await keyWith(store, ['**', '!vault'])).key);
const post = (target, body, headers) => send(target, { method: 'POST', headers, body: jsonText(body) });
const mcp = ({ headers, body }, more) => post('~mcp', body, { ...headers, ...more });

test('any URI gives its resource or is not found, and none leaves its folder', PATIENCE, async () => {
  const pieces = fc.oneof(
    words('a a b / / / . .. .env secret open %2e %2E%2E %2F %5C \\ %00 \0 % %zz %ED%A0%80 \ud800 ? ?q= & # = ~ \n'),
    fc.constantFrom(root, 'x'.repeat(300), 'x'.repeat(9000)),
  );
  const statuses = new Set();
  await forAll(1 / 16, fc.tuple(words('files:// files:// docs://'), joined(pieces, '', 5)), async ([start, path]) => {
    const { status } = await post('~read', { uri: start + path });
    statuses.add(status);
    const [{ error }] = (await mcp(rpc(LEGACY, 'resources/read', { uri: start + path }))).messages;
    expect(error?.code).toBe(status === 200 ? undefined : -32002);
    await post('file/~read', { path });
  });
  expect(statuses).toEqual(new Set([200, 404]));
});

test('any request for content gives a result or a refusal', PATIENCE, async () => {
  const argument = { name: 'slug', value: 'a' };
  const asked = [
    [
      'completion/complete',
      { ref: { type: 'ref/resource', uri: 'docs://{slug}{?q}' }, argument, context: { arguments: { q: 'a' } } },
    ],
    ['completion/complete', { ref: { type: 'ref/prompt', name: 'greet' }, argument: { name: 'who', value: '' } }],
    ['prompts/get', { name: 'greet', arguments: { who: 'Ada' } }],
    ['resources/read', { uri: 'docs://a' }],
    ['resources/subscribe', { uri: 'docs://a' }],
    ['resources/list', { cursor: btoa('["a",0]') }],
    ['subscriptions/listen', { notifications: { resourceSubscriptions: ['x'.repeat(3000)] } }],
  ];
  const messages = ERAS.flatMap((era) =>
    asked.map((each) => rpc(era, ...each)).map(({ headers, body }) => edited(body).map((body) => ({ headers, body }))),
  );
  const endings = new Set();
  await forAll(1 / 8, fc.oneof(...messages), async (message) => {
    // A stream that opens would never end.
    if (message.headers['mcp-method'] === 'subscriptions/listen')
      fc.pre(jsonText(message.body).includes(`["${'x'.repeat(3000)}`));
    for (const { error } of (await mcp(message)).messages) endings.add(error?.code);
  });
  expect([...endings]).toEqual(expect.arrayContaining([undefined, -32600, -32602, -32002]));

  const bodies = Object.entries({
    'page/~complete': { argument: 'slug', value: 'a', others: { q: 'a' } },
    'greet/~get': { who: 'Ada' },
    'page/~read/~round': {
      arguments: { slug: 'a' },
      capabilities: { roots: {} },
      logLevel: 'info',
      inputResponses: {},
    },
  }).map(([route, body]) => fc.tuple(fc.constant(route), edited(body)));
  await forAll(1 / 32, fc.oneof(...bodies), async ([route, body]) => {
    expect([200, 400]).toContain((await post(route, body)).status);
  });
});

test('on stdio too, a message that nests too deep or names an odd URI is refused', async () => {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const core = new Core({ registry: registryOf([]), localAccount: {}, log() {} }, features);
  await serveOverStdio(core, input, output);
  for (const [uri, code] of [
    ['$deep', -32600],
    [{ toString: 1 }, -32602],
  ]) {
    input.write(
      `${jsonText(rpc(MODERN, 'subscriptions/listen', { notifications: { resourceSubscriptions: [uri] } }).body)}\n`,
    );
    expect(JSON.parse(await once(output, 'data')).error.code).toBe(code);
  }
  await core.stop();
});

test('a request state that was changed in any way is refused', PATIENCE, async () => {
  const round = async (params) =>
    (await mcp(rpc(MODERN, 'tools/call', { name: 'ask', ...params }, { elicitation: {} }))).messages[0];
  const { requestState } = (await round({})).result;
  const inputResponses = { sure: { action: 'accept' } };
  expect((await round({ requestState, inputResponses })).result.content[0].text).toBe('accept');
  await forAll(1 / 32, mostly(damaged(requestState), odd), async (changed) => {
    expect([-32600, -32602]).toContain((await round({ requestState: changed, inputResponses })).error.code);
  });
});

test('a session id that was changed in any way is the same as none', PATIENCE, async () => {
  const handshake = { protocolVersion: LEGACY, capabilities: {}, clientInfo: { name: 'fuzz', version: '1' } };
  const id = (await mcp(rpc(LEGACY, 'initialize', handshake))).headers.get('mcp-session-id');
  const subscribe = async (session) =>
    (await mcp(rpc(LEGACY, 'resources/subscribe', { uri: 'docs://a' }), { 'mcp-session-id': session })).messages[0];
  expect((await subscribe(id)).result).toBeDefined();
  const answers = edited({ jsonrpc: '2.0', id, result: { action: 'accept' } });
  await forAll(1 / 32, fc.tuple(damaged(id), answers), async ([changed, answer]) => {
    expect((await subscribe(changed)).error.message).toContain('Mcp-Session-Id');
    await post('~mcp', answer, { 'mcp-session-id': id });
  });
});

test("an operator's request is carried out, or is refused and changes nothing", PATIENCE, async () => {
  const admin = senderTo(served, (await keyWith(store, [], { operator: true })).key);
  const { id } = await keyWith(store, ['**']);
  const grant = {
    allow: ['a/**:read'],
    deny: ['b'],
    permissions: ['c'],
    device: 'd',
    expires: '1d',
    rate: '1/s',
    operator: false,
  };
  const texts = joined(
    words('* ** / : , read a . 0 1 999999999 s min day d w 2031-02-30 275760-09-13 T12:00Z never'),
    '',
    4,
  );
  const posts = [
    ['keys', { name: 'a', ...grant }],
    [`keys/${id}`, grant],
    ['preview', grant],
    ['mounts', { path: 'none', mounted: true }],
  ].map(([path, body]) =>
    edited(body, fc.oneof(odd, texts)).map((json) => [path, { method: 'POST', body: jsonText(json) }]),
  );
  const gets = fc
    .tuple(
      words('audit audit devices/d keys/%00 keys//preview'),
      words('limit cursor'),
      words(`0 1 -1 1e3 1001 % %00 ${'9'.repeat(400)}`),
    )
    .map(([path, name, value]) => [`${path}?${name}=${value}`, {}]);
  const statuses = new Set();
  await forAll(1 / 16, fc.oneof(gets, ...posts), async ([path, init]) => {
    const before = await store.audit(1);
    const { status } = await admin(`~admin/${path}`, init);
    statuses.add(status);
    if (status !== 200) expect(await store.audit(1)).toEqual(before);
  });
  expect(statuses).toEqual(new Set([200, 400, 404]));
  expect((await admin('~admin/keys', {})).status).toBe(200);
  expect((await admin('~admin/audit?limit=1000', {})).status).toBe(200);
});
