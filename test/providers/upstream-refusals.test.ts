import { InvalidTokenError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import { requireBearerAuth } from '@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { ResultSchema } from '@modelcontextprotocol/sdk/types.js';
import express from 'express';
import { describe, expect, test } from 'vitest';
import { listen } from '../support/gateway.js';
import { connect, failure, onCall, STREAM_TYPE, text } from './support/pool.js';
import { JSON_TYPE, startService, startSite } from './support/remote.js';

describe('a handshake from PHP', () => {
  const garbled = (noise) => {
    const result = { protocolVersion: '2025-06-18', capabilities: { tools: [] }, serverInfo: { name: 'site' } };
    return startSite({
      intercept: ({ id, method }, response) =>
        response
          .writeHead(200, JSON_TYPE)
          .end(noise + JSON.stringify({ jsonrpc: '2.0', id, result: method === 'initialize' ? result : text('ok') })),
    });
  };

  test('may have `[]` for an empty map', async () => {
    expect(await connect(await garbled('')).call()).toEqual(text('ok'));
  });

  test('that starts with a warning says so', async () => {
    const { call } = connect(await garbled('<b>Deprecated</b>: a warning\n'));
    await expect(call()).rejects.toMatchObject(failure('unavailable', 'it is not JSON'));
  });
});

describe('a 404 that holds a JSON-RPC error', () => {
  const refuse = (response, id, message) =>
    response.writeHead(404, JSON_TYPE).end(JSON.stringify({ jsonrpc: '2.0', id, error: { code: -32001, message } }));

  test.each([
    ['No such order', true, 'tool_error'],
    ['Session 12 of the conference was not found', true, 'tool_error'],
    ['No such order', false, 'unavailable'],
  ])('of the server’s own is not sent again: %s', async (words, hasId, code) => {
    const site = await startSite({
      intercept: onCall((response, { id }) => refuse(response, hasId ? id : null, words)),
    });
    const { call } = connect(site);
    for (const _ of [1, 2]) await expect(call()).rejects.toMatchObject(failure(code, words));
    expect([site.sent('tools/call').length, site.sent('initialize').length]).toEqual([2, 1]);
  });

  test('about a forgotten session still gets a new one, though it bears the request’s id', async () => {
    const site = await startSite({
      intercept: ({ id }, response, { headers: { 'mcp-session-id': session } }) =>
        session && !site.sessions.has(session) && refuse(response, id, 'Session not found'),
    });
    const { call } = connect(site);
    await call('first');
    site.sessions.clear();
    expect(await call()).toEqual(text('ran ping'));
    expect(site.runs).toHaveLength(2);
  });
});

describe.each([400, 404, 500])('an answer under the status %i is taken, and the call is sent once', (status) => {
  const error = { code: -32000, message: 'No such session of yoga' };
  const json = (fields) => JSON.stringify({ jsonrpc: '2.0', ...fields });

  test.each([
    ['a result', JSON_TYPE, (id) => json({ id, result: { ...text('No such session of yoga'), isError: true } })],
    ['an error whose id is a string', JSON_TYPE, (id) => json({ id: String(id), error })],
    ['an error with a long trace', JSON_TYPE, (id) => json({ id, error: { ...error, data: 'x'.repeat(70_000) } })],
    ['an error after a byte order mark', JSON_TYPE, (id) => `\ufeff${json({ id, error })}`],
    ['an error in a stream', STREAM_TYPE, (id) => `event: message\ndata: ${json({ id, error })}\n\n`],
  ])('%s', async (_, type, bodyFor) => {
    const site = await startSite({
      intercept: onCall((response, { id }) => response.writeHead(status, type).end(bodyFor(id))),
    });
    const outcome = await connect(site)
      .call()
      .then(
        ({ isError, content }) => isError && { code: 'tool_error', message: content[0].text },
        (thrown) => thrown,
      );
    expect(outcome).toMatchObject(failure('tool_error', 'yoga'));
    expect(site.sent('tools/call')).toHaveLength(1);
  });
});

test("a refused reply to the server's ping does not end a call with the same id", async () => {
  let finish;
  const event = (fields) => `data: ${JSON.stringify({ jsonrpc: '2.0', ...fields })}\n\n`;
  const site = await startSite({
    intercept({ id, method, result, params }, response) {
      if (method === 'tools/call') {
        const progress = { progressToken: String(params._meta.progressToken), progress: 1 };
        response.writeHead(200, STREAM_TYPE).write(event({ id, method: 'ping' }));
        finish = () =>
          response.end(
            event({ method: 'notifications/progress', params: progress }) + event({ id, result: text('done') }),
          );
      } else if (result) {
        response.writeHead(400, JSON_TYPE).end(JSON.stringify({ id, error: { code: -32600, message: 'No method' } }));
        setTimeout(finish, 50);
      } else return false;
      return true;
    },
  });
  const updates = [];
  expect(await connect(site).call('slow', { progress: async (update) => updates.push(update) })).toEqual(text('done'));
  expect(updates).toEqual([{ progress: 1 }]);
});

test('a stream is resumed from its last event, also after a resumption that brought none', async () => {
  let callId = 0;
  const later = [': nothing yet\n\n', 'id: b\ndata:\n\n', ''];
  const site = await startSite({
    intercept({ method, id }, response, seen) {
      if (method === 'tools/call') {
        callId = id;
        return response.writeHead(200, STREAM_TYPE).end('id: a\nretry: 1\ndata:\n\n');
      }
      const answer = `data: ${JSON.stringify({ jsonrpc: '2.0', id: callId, result: text('late') })}\n\n`;
      return seen.method === 'GET' && response.writeHead(200, STREAM_TYPE).end(later.shift() ?? answer);
    },
  });
  expect(await connect(site).call()).toEqual(text('late'));
  expect(site.requests.flatMap(({ headers }) => headers['last-event-id'] ?? [])).toEqual(['a', 'a', 'b', 'b']);
});

test('answers the server’s ping, and refuses its other requests', async () => {
  const site = await startSite({
    async call(_, { sendRequest }) {
      await sendRequest({ method: 'ping' }, ResultSchema);
      return text(await sendRequest({ method: 'roots/list' }, ResultSchema).catch(({ code }) => String(code)));
    },
  });
  expect(await connect(site).call()).toEqual(text('-32601'));
});

describe('a server that cannot be used says why', () => {
  test('it speaks only HTTP+SSE', async () => {
    const { origin } = await startService(async ({ method }, response) => {
      if (method !== 'GET') return response.writeHead(404).end('Cannot POST /sse');
      await new Server({ name: 'old', version: '1' }).connect(new SSEServerTransport('/messages', response));
    });
    await expect(connect({ url: `${origin}/sse` }).call()).rejects.toMatchObject(
      failure('unavailable', 'only HTTP+SSE'),
    );
  });

  test.each([
    [undefined, 'wants OAuth sign-in (HTTP 401)'],
    [{ Authorization: 'Bearer old' }, 'It uses OAuth, so the token may have expired'],
  ])('it wants OAuth, and has the headers %j', async (headers, words) => {
    const verifier = { verifyAccessToken: () => Promise.reject(new InvalidTokenError('Expired')) };
    const url = await listen(
      express().use(requireBearerAuth({ verifier, resourceMetadataUrl: 'http://localhost/meta' })),
    );
    await expect(connect({ url }, [{ name: 'site', url, headers }]).call()).rejects.toMatchObject(
      failure('unavailable', words),
    );
  });

  test('it speaks only a later protocol', async () => {
    const error = { code: -32022, message: 'Unsupported protocol version', data: { supported: ['2031-01-01'] } };
    const intercept = ({ id }, response) =>
      response.writeHead(400, JSON_TYPE).end(JSON.stringify({ jsonrpc: '2.0', id, error }));
    await expect(connect(await startSite({ intercept })).call()).rejects.toMatchObject(
      failure('unavailable', '2031-01-01'),
    );
  });
});
