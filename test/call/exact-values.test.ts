import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import express from 'express';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { content, ToolError } from '../../runtime/authoring/index.js';
import { createClient } from '../../runtime/client/index.js';
import { toJson } from '../../runtime/shared/to-json.js';
import { JSON_TYPE, startService } from '../providers/support/remote.js';
import { gatewayOf, listen, requestJson, rpc } from '../support/gateway.js';
import { ERAS, textOf } from '../support/mcp.js';
import { objectSchema, toolAt } from '../support/registry.js';

let returned;
const { gateway, http, connect, logs } = gatewayOf([
  toolAt('echo', { inputSchema: { type: 'object' }, execute: (input) => input }),
  toolAt('give', { execute: () => returned }),
  toolAt('pruned', { outputSchema: objectSchema({ ok: { type: 'boolean' } }), execute: () => returned }),
  toolAt('refuse', { execute: () => Promise.reject(new ToolError('Cut \ud83d')) }),
]);
const give = (value, path = 'give') => {
  returned = value;
  return http(path, { body: {} });
};

describe('a number that would be rounded', () => {
  const input = '{"rows":[{"id":1234567890123456789}]}';
  const refusal = expect.stringContaining('`rows[0].id` is a number that cannot be carried exactly');

  test('is refused on plain HTTP, and an exact one of the same size is not', async () => {
    expect(await http('echo', { body: input })).toMatchObject({ status: 400, body: { message: refusal } });
    expect((await http('echo', { body: '{"wei":1000000000000000000}' })).body).toEqual({ wei: 1e18 });
    expect((await http('missing', { body: input })).status).toBe(404);
  });

  test.each(ERAS)('is refused over MCP %s, with and without the SDK', async (era) => {
    for (const _meta of [{}, { progressToken: 1 }]) {
      const { headers, body } = rpc(era, 'tools/call', { name: 'echo', arguments: 'INPUT', _meta });
      const request = {
        headers: { ...headers, accept: 'application/json' },
        body: JSON.stringify(body).replace('"INPUT"', input),
      };
      expect(textOf((await http('~mcp', request)).body.result)).toEqual(refusal);
    }
  });

  test("is refused after a host's own parser has rounded it", async () => {
    const url = `${await listen(express().use(express.json(), gateway.listener))}/echo`;
    expect((await requestJson(url, { body: input })).body.message).toEqual(refusal);
    expect((await requestJson(url, { body: '{"a":1e999}' })).status).toBe(400);
    const kept = { safe: Number.MAX_SAFE_INTEGER, mole: 6.02e23, third: 1 / 3 };
    expect((await requestJson(url, { body: kept })).body).toEqual(kept);

    const [server, client] = [
      new McpServer({ name: 'host', version: '1' }),
      new Client({ name: 'test', version: '1' }),
    ];
    gateway.attach(server);
    const [near, far] = InMemoryTransport.createLinkedPair();
    await Promise.all([server.connect(far), client.connect(near)]);
    expect(textOf(await client.callTool({ name: 'echo', arguments: JSON.parse(input) }))).toEqual(refusal);
  });
});

test('a web API gets all the digits of a huge number, and its own come back as text', async () => {
  const answer = '{"a":1234567890123456789.0,"b":1e400,"c":6.02214076e23,"d":0.1234567890123456789}';
  const service = await startService(({ url }, response) =>
    response.writeHead(200, JSON_TYPE).end(answer.replace('{', `{"url":"${url}",`)),
  );
  const provider = { kind: 'http', method: 'GET', url: `${service.origin}/m/{id}` };
  const { http } = gatewayOf([toolAt('get', { provider, inputSchema: { type: 'object' } })]);
  expect((await http('get', { body: '{"id":123000000000000000000000,"wei":1e21}' })).body).toEqual({
    url: '/m/123000000000000000000000?wei=1000000000000000000000',
    a: '1234567890123456789.0',
    b: '1e400',
    c: 6.02214076e23,
    d: 0.12345678901234568,
  });
});

test('a body that is not UTF-8 is refused', async () => {
  const body = Buffer.from('{"name":"Jos\xe9"}', 'latin1');
  const response = await gateway.fetch(new Request('http://localhost/echo', { method: 'POST', body }));
  expect([response.status, (await response.json()).message]).toEqual([400, expect.stringContaining('utf-8')]);
});

test('the typed client refuses an argument that would arrive as null', async () => {
  const client = createClient({ url: 'http://localhost', fetch: gateway.fetch });
  await expect(client.call('echo', { limit: Number.NaN })).rejects.toMatchObject({
    code: 'invalid_argument',
    message: '`limit` is NaN, which JSON cannot carry.',
  });
});

describe('a result', () => {
  test('keeps the content of a Map, a Set and a bigint', async () => {
    const value = { byId: new Map([[7, new Set(['a'])]]), count: 3n, id: 1234567890123456789n };
    expect((await give(value)).body).toEqual({ byId: { 7: ['a'] }, count: 3, id: '1234567890123456789' });
  });

  test.each([
    [new Response('text'), 'The result is an instance of Response'],
    [{ pages: [Promise.resolve(1)] }, '`pages[0]` is an instance of Promise'],
    [{ mean: Number.NaN }, '`mean` is NaN'],
    [{ byRow: new Map([[{}, 1]]) }, '`byRow` is a Map whose keys'],
  ])('that JSON cannot carry is an error, whose log line names the part: %#', async (value, cause) => {
    expect((await give(value)).status).toBe(500);
    expect(logs.at(-1).cause).toContain(cause);
  });

  test('may hold anything in a part that is pruned', async () => {
    expect((await give({ ok: true, raw: new Response('') }, 'pruned')).body).toEqual({ ok: true });
  });

  test('is otherwise what JSON.stringify makes of it', () => {
    const values = fc.anything({
      withBoxedValues: true,
      withDate: true,
      withNullPrototype: true,
      withSparseArray: true,
    });
    const agrees = fc.property(values, (value) => {
      const { json, losses } = toJson(value);
      expect(JSON.stringify(json)).toBe(JSON.stringify(value));
      for (const { what } of losses) expect(what).toMatch(/NaN|Infinity/);
    });
    fc.assert(agrees, { seed: 2, numRuns: 300 });
  });

  test('holds no half of a surrogate pair, and the log says so', async () => {
    expect((await give({ 'k\udc00': ['😀😀'.slice(0, 3)] })).body).toEqual({ 'k\ufffd': ['😀\ufffd'] });
    expect(logs.at(-2)).toMatchObject({ level: 'warn', event: 'result_mended', path: 'give' });
    expect((await http('refuse', { body: {} })).body.message).toBe('Cut \ufffd');
  });

  test.each(ERAS)('and neither does progress, over MCP %s', async (era) => {
    const execute = (_, { progress }) => progress({ progress: 1, message: 'Cut \ud83d' });
    const { headers, body } = rpc(era, 'tools/call', { name: 'slow', _meta: { progressToken: 1 } });
    const init = {
      method: 'POST',
      headers: { ...headers, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    };
    const response = await gatewayOf([toolAt('slow', { execute })]).gateway.fetch(
      new Request('http://localhost/~mcp', init),
    );
    expect(await response.text()).toContain('"message":"Cut \ufffd"');
  });

  const base64 = (text) => Buffer.from(text, 'latin1').toString('base64');
  const image = (bytes, mimeType) => ({ type: 'image', data: base64(bytes), mimeType });
  const resource = (fields) => ({ type: 'resource', resource: { uri: 'toolwright:give', ...fields } });
  test.each([
    [image('GIF89a', 'image/gif'), image('GIF89a', 'image/gif')],
    [image('\xff\xd8\xff\xe0', 'image/png'), image('\xff\xd8\xff\xe0', 'image/jpeg')],
    [image('<svg/>', 'image/svg+xml'), resource({ mimeType: 'image/svg+xml', text: '<svg/>' })],
    [image('<html>', 'image/png'), resource({ mimeType: 'application/octet-stream', blob: base64('<html>') })],
  ])('gives a model only images that it can take: %j', async (block, sent) => {
    expect((await give(content([block]))).body).toEqual({ content: [block] });
    for (const era of ERAS) expect((await (await connect(era)).call('give', {})).content).toEqual([sent]);
  });
});
