// Every request must end in a result or a clear refusal.

import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { ToolError } from '../../runtime/authoring/index.js';
import { openStore } from '../../runtime/index.js';
import { matchesGlob } from '../../runtime/shared/glob.js';
import { gatewayOf, keyWith, rpc } from '../support/gateway.js';
import { ERAS } from '../support/mcp.js';
import { objectSchema, toolAt } from '../support/registry.js';
import { DEEP, forAll, HIDDEN, joined, mostly, PATIENCE, senderTo, share, withField, words } from './requests.js';

const META = 'io.modelcontextprotocol/';

function referenceMatch([part, ...parts], segments) {
  if (part === undefined) return segments.length === 0;
  const [segment, ...rest] = segments;
  if (part === '**') {
    return referenceMatch(parts, segments) || (segment !== undefined && referenceMatch([part, ...parts], rest));
  }
  const pattern = new RegExp(`^${part.replaceAll('.', '\\.').replaceAll('*', '.*')}$`);
  return segment !== undefined && pattern.test(segment) && referenceMatch(parts, rest);
}

test('globs agree with a naive reference', PATIENCE, () => {
  const segmentOf = (letters) => fc.string({ unit: words(letters), minLength: 1, maxLength: 3 });
  const globs = fc.array(fc.oneof(words('* **'), segmentOf('a b . * *')), { minLength: 1, maxLength: 4 });
  const paths = fc.array(segmentOf('a a b .'), { minLength: 1, maxLength: 4 });
  const verdicts = new Set();
  const agrees = (parts, segments) => {
    const verdict = matchesGlob(parts.join('/'), segments.join('/'));
    verdicts.add(verdict);
    expect(verdict).toBe(referenceMatch(parts, segments));
  };
  fc.assert(fc.property(globs, paths, agrees), share(1 / 4));
  expect(verdicts.size).toBe(2);
});

test('a glob made to backtrack is settled', () => {
  expect(matchesGlob(`${'*a'.repeat(30)}b`, 'a'.repeat(64))).toBe(false);
  expect(matchesGlob(`${'**/a/'.repeat(30)}b`, `${'a/'.repeat(63)}a`)).toBe(false);
});

const echoSchema = objectSchema({
  text: { type: 'string', maxLength: 20, pattern: '^[a-z ]*$' },
  count: { type: 'integer', minimum: 1, default: 3 },
  tags: { type: 'array', items: { enum: ['a', 'b'] }, uniqueItems: true },
  either: { anyOf: [objectSchema({ text: { type: 'string' } }, 'text'), { type: ['number', 'null'] }] },
  free: { type: 'object', additionalProperties: true },
});
const question = { message: 'Well?', requestedSchema: { type: 'object', properties: { text: { type: 'string' } } } };
const store = await openStore(':memory:');
const { gateway, logs } = gatewayOf(
  [
    toolAt('echo', {
      inputSchema: echoSchema,
      headerArguments: [{ keys: ['text'], header: 'Text' }],
      execute: (input) => input,
    }),
    toolAt('shop/slow', {
      async execute(_, { progress }) {
        await progress({ progress: 1 });
        return 'done';
      },
    }),
    toolAt('shop/ask', { execute: async (_, { elicit }) => (await elicit('text', question)).action }),
    toolAt('shop/refuse', { execute: () => Promise.reject(new ToolError('Sold out.')) }),
    toolAt('door', {
      inputSchema: objectSchema({ '~delivery': { enum: ['mailbox'] } }, '~delivery'),
      delivery: 'mailbox',
      provider: { kind: 'device', device: 'lobby' },
    }),
    toolAt('vault/open', { description: HIDDEN, execute: () => HIDDEN }),
  ],
  { store, registry: { search: true, listing: 'compact' } },
);
afterAll(() => gateway.close().then(store.close));
const { key } = await keyWith(store, ['**', '!vault/**']);

const send = senderTo({ gateway, logs }, key);

const keys = words(
  `text count tags either free path depth query limit arguments action operationId cursor ~delivery name id _meta
  params method result error progressToken content task __proto__ constructor toString polluted`.replace(/\s+/g, ' '),
);
const meaningful = words('a echo shop door vault/open / mailbox get list cancel accept decline __proto__ dop_1');
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(
      meaningful,
      fc.constantFrom(null, true, 0, -1, 2, 1.5, 1e308, '', '\0', '\ud800'),
      fc.string({ unit: 'binary' }),
    ),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(keys, tie('value'), { maxKeys: 3 }),
  ),
}));
const input = fc.oneof(
  fc.constantFrom({}, { '~delivery': 'mailbox' }),
  fc.dictionary(keys, value, { maxKeys: 2 }),
  fc.record({ path: meaningful, arguments: value }),
  fc.record({ action: words('get list cancel'), operationId: value, cursor: value }, { requiredKeys: ['action'] }),
  fc.record({ query: value }),
  value,
);

/** Mostly the JSON itself; sometimes cut, spliced, or with what `JSON.stringify` cannot write. */
function textOf(json) {
  const damage = fc.constantFrom(
    (text, at) => text.slice(0, at % text.length),
    (text, at) => text.slice(0, at % text.length) + text.slice((at % text.length) + 1),
    (text) => `\ufeff${text}\r\n`,
    (text) => text.replace(/:\d+/, ':1e999'),
    (text, at) => text.replace(/(?<=":)("[^"\\]*"|\d+|\{\})/g, (found, _, index) => ((index + at) % 3 ? found : DEEP)),
  );
  const whole = json.map((each) => JSON.stringify(each));
  return mostly(
    whole,
    fc.tuple(damage, whole, fc.nat(1000)).map(([harm, text, at]) => harm(text, at)),
  );
}

test('any route gives a result or a refusal with a code and a message', PATIENCE, async () => {
  const routes = words(
    'echo shop/slow shop/ask shop/refuse door vault/open ~help shop/~help vault/~help ~tree ~describe ~search ' +
      '~operations ~operations/dop_1 ~operations/%00/cancel ~device/poll ~health',
  );
  const debris = words('. .. %2e%2e %2F %7E % %zz %00 %0A %ED%A0%80 %F0%9F%94%A7 ~ \\ * __proto__ constructor');
  const parameter = fc.tuple(
    words('depth cursor ttlSeconds'),
    fc.oneof(debris, words(`0 1 -1 1e3 ${'9'.repeat(400)}`)),
  );
  const requests = fc.record({
    path: mostly(routes, joined(fc.oneof(routes, debris, fc.constant('')), '/', 4)),
    query: joined(
      parameter.map((pair) => pair.join('=')),
      '&',
      2,
    ),
    method: mostly(words('GET POST POST'), words('HEAD PUT DELETE OPTIONS')),
    body: textOf(input),
    headers: mostly(
      fc.constant({}),
      fc.dictionary(words('authorization origin host content-type content-length idempotency-key'), fc.string()),
    ),
  });
  const statuses = new Set();
  const endsClearly = async ({ path, query, method, body, headers }) => {
    const hasBody = method !== 'GET' && method !== 'HEAD';
    const { status, messages } = await send(`${path}?${query}`, { method, headers, ...(hasBody && { body }) });
    statuses.add(status);
    if (status < 400) return;
    expect(messages).toEqual([
      {
        code: expect.any(String),
        message: expect.stringMatching(/\w/),
        retryable: expect.any(Boolean),
        requestId: expect.any(String),
      },
    ]);
  };
  await forAll(1 / 4, requests, endsClearly);
  expect([...statuses]).toEqual(expect.arrayContaining([200, 400, 401, 404, 405, 422]));
});

test('a refusal does not repeat an id that is no id', async () => {
  const { headers, body } = rpc(ERAS[1], 'tools/call', { name: 'echo', arguments: { text: 'a' } });
  const text = JSON.stringify(body).replace('"id":1', `"id":${DEEP}`);
  const reply = await send('~mcp', { method: 'POST', headers, body: text });
  expect(reply).toMatchObject({ status: 400, messages: [{ id: null, error: { code: -32020 } }] });
});

const FIELDS = [
  ...['jsonrpc', 'id', 'method', 'params', 'result', 'error'].map((name) => [name]),
  ...'name arguments cursor _meta inputResponses requestState task capabilities clientInfo protocolVersion'
    .split(' ')
    .map((name) => ['params', name]),
  ['params', 'inputResponses', 'text'],
  ...['progressToken', 'toolwright/idempotencyKey', 'toolwright/ttlSeconds'].map((name) => ['params', '_meta', name]),
  ...['protocolVersion', 'clientCapabilities', 'clientInfo', 'logLevel'].map((name) => [
    'params',
    '_meta',
    META + name,
  ]),
];

test('any JSON-RPC body gives a result or an error with a code and a message', PATIENCE, async () => {
  const names = words(
    'echo echo shop__slow shop__ask shop__refuse door vault__open tb_help tb_list_nodes tb_search tb_call ' +
      'tb_device_operations constructor',
  );
  const handshake = { protocolVersion: ERAS[0], capabilities: {}, clientInfo: { name: 'fuzz', version: '1' } };
  const otherMethods = words(
    'tools/list tools/list ping server/discover resources/list logging/setLevel notifications/initialized ' +
      'notifications/cancelled constructor',
  );
  const wellFormed = fc
    .tuple(
      fc.constantFrom(...ERAS),
      fc.oneof(
        { weight: 4, arbitrary: fc.tuple(fc.constant('tools/call'), fc.record({ name: names, arguments: input })) },
        { weight: 2, arbitrary: fc.tuple(otherMethods, fc.constant({})) },
        fc.constant(['initialize', handshake]),
      ),
      fc.constantFrom({}, { elicitation: {} }),
    )
    .map(([era, [method, params], capabilities]) => rpc(era, method, params, capabilities));
  const edits = fc.array(fc.tuple(fc.constantFrom(...FIELDS), fc.option(value, { nil: undefined })), { maxLength: 2 });
  const headerNames = words('accept content-type mcp-protocol-version mcp-method mcp-name mcp-param-text');
  const headerValues = fc.oneof(
    words('2025-03-26 2026-07-28 =?base64?YQ==?= =?base64?!?= text/plain */*'),
    fc.string(),
  );
  const requests = wellFormed.chain(({ headers, body }) => {
    const message = edits.map((all) => all.reduce((edited, edit) => withField(edited, ...edit), body));
    return fc.record({
      method: fc.constant('POST'),
      headers: mostly(fc.constant({}), fc.dictionary(headerNames, headerValues, { maxKeys: 2 })).map((changed) => ({
        ...headers,
        ...changed,
      })),
      body: textOf(fc.oneof({ weight: 12, arbitrary: message }, fc.array(message, { maxLength: 3 }), value)),
    });
  });
  const endings = new Set();
  const endsClearly = async (request) => {
    const { status, messages } = await send('~mcp', request);
    const answers = messages.filter(({ method }) => method === undefined);
    expect(answers.length === 0).toBe(status === 202);
    for (const { jsonrpc, result, error } of answers) {
      expect(jsonrpc).toBe('2.0');
      if (error) expect(error).toMatchObject({ code: expect.any(Number), message: expect.stringMatching(/\w/) });
      else expect(result).toBeTypeOf('object');
      if (result?.isError) expect(result.content[0].text).toMatch(/^[a-z_]+: \S/);
      endings.add(error?.code ?? (result.isError ? 'failed' : 'result'));
    }
  };
  await forAll(1 / 2, requests, endsClearly);
  expect([...endings]).toEqual(expect.arrayContaining(['result', 'failed', -32700, -32600, -32601, -32602]));
});
