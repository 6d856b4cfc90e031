// Builds requests, and checks each server's answer to them before anything is timed.
import assert from 'node:assert/strict';
import { answerOf, argumentsOf, indexesBelow, nameOf, propertiesOf } from './tools.js';

export const LEGACY = '2025-11-25';
export const MODERN = '2026-07-28';

const TOOLS_CALLED = 10;

function requestOf({ key }, era, method, params = {}) {
  const _meta = { 'io.modelcontextprotocol/protocolVersion': era, 'io.modelcontextprotocol/clientCapabilities': {} };
  const headers = {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    'mcp-protocol-version': era,
    ...(key && { authorization: `Bearer ${key}` }),
    ...(era === MODERN && { 'mcp-method': method, ...(params.name && { 'mcp-name': params.name }) }),
  };
  const message = { jsonrpc: '2.0', id: 1, method, params: era === MODERN ? { ...params, _meta } : params };
  return { headers, body: JSON.stringify(message) };
}

/** One request, and the bytes that answered it. */
export async function exchange(server, era, method, params) {
  const request = requestOf(server, era, method, params);
  const response = await fetch(server.url, { method: 'POST', ...request, signal: AbortSignal.timeout(60_000) });
  return { ...request, status: response.status, reply: Buffer.from(await response.arrayBuffer()) };
}

export function messageOf({ reply }) {
  const text = reply.toString();
  return JSON.parse(/^data: (.+)$/m.exec(text)?.[1] ?? text);
}

export function checkList(listed, size) {
  assert.equal(listed.status, 200, listed.reply.toString().slice(0, 500));
  const tools = messageOf(listed).result.tools.filter(({ name }) => !name.startsWith('tb_'));
  const actual = tools.map(({ name, inputSchema }) => [name, Object.keys(inputSchema.properties).sort()]);
  const expected = indexesBelow(size).map((index) => [nameOf(index), propertiesOf(index).sort()]);
  assert.equal(tools.length, size);
  assert.deepEqual(new Map(actual), new Map(expected));
  return listed;
}

/** Calls to tools from all over the list. */
export async function checkedCalls(server, era, size) {
  const calls = [];
  for (const step of indexesBelow(TOOLS_CALLED)) {
    const index = Math.floor((step * size) / TOOLS_CALLED);
    const call = await exchange(server, era, 'tools/call', { name: nameOf(index), arguments: argumentsOf(index) });
    assert.deepEqual(messageOf(call).result?.content, [{ type: 'text', text: answerOf(index) }], call.reply.toString());
    calls.push(call);
  }
  return calls;
}

/** The same checked exchanges, sent with each of these keys or tokens in turn. */
export function fromEach(credentials, exchanges) {
  if (credentials.length === 0) return exchanges;
  return exchanges.flatMap((_, round) =>
    credentials.map((key, at) => {
      const each = exchanges[(round + at) % exchanges.length];
      return { ...each, headers: { ...each.headers, authorization: `Bearer ${key}` } };
    }),
  );
}

/** A server that skipped validation, or its keys, would be doing less than the others. */
export async function checkRefusals(server, era) {
  const params = { name: nameOf(0), arguments: { ...argumentsOf(0), limit0: 0 } };
  const { error, result } = messageOf(await exchange(server, era, 'tools/call', params));
  assert(error || result.isError, `${server.url} accepted an argument that is out of range.`);
  if (server.key) assert.equal((await exchange({ url: server.url }, era, 'tools/list')).status, 401);
}
