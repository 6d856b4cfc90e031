import { once } from 'node:events';
import { createServer } from 'node:http';
import { createGateway } from '../../runtime/index.js';
import { afterFile } from './clean-up.js';
import { connectHttp } from './mcp.js';
import { registryOf } from './registry.js';

/** A gateway in this process, open to a local account unless it is given a `store` or `authenticate`. */
export function gatewayOf(tools, { registry, ...options } = {}) {
  const logs = [];
  const gateway = createGateway({
    registry: registryOf(tools, registry),
    log: (entry) => logs.push(entry),
    ...(!options.store && !options.authenticate && { localAccount: {} }),
    ...options,
  });
  afterFile(() => gateway.close());
  return {
    gateway,
    logs,
    http: (path, request) => requestJson(`http://localhost/${path}`, { ...request, fetch: gateway.fetch }),
    connect: (era, more) => connectHttp(era, 'http://localhost/~mcp', { ...more, fetch: gateway.fetch }),
  };
}

/** A POST if there is a `body`, which is sent as JSON unless it is a string. */
export async function requestJson(url, { body, key, headers, fetch: send = fetch, ...init } = {}) {
  const response = await send(
    new Request(url, {
      method: body === undefined ? 'GET' : 'POST',
      headers: {
        'content-type': 'application/json',
        'x-request-id': 'test',
        ...(key && { authorization: `Bearer ${key}` }),
        ...headers,
      },
      body: typeof body === 'string' ? body : JSON.stringify(body),
      ...init,
    }),
  );
  const text = await response.text();
  const isJson = text !== '' && response.headers.get('content-type')?.startsWith('application/json');
  return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
}

/** A JSON-RPC request as a client of that era words it, for `requestJson`. */
export function rpc(era, method, params = {}, capabilities = {}) {
  const headers = { accept: 'application/json, text/event-stream', 'mcp-protocol-version': era };
  if (era < '2026') return { headers, body: { jsonrpc: '2.0', id: 1, method, params } };
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': era,
    'io.modelcontextprotocol/clientCapabilities': capabilities,
    ...params._meta,
  };
  return {
    headers: {
      ...headers,
      'mcp-method': method,
      ...((params.name ?? params.uri) && { 'mcp-name': params.name ?? params.uri }),
    },
    body: { jsonrpc: '2.0', id: 1, method, params: { ...params, _meta } },
  };
}

/** Serves a Node listener on a free loopback port until the test file ends, and returns its origin. */
export async function listen(listener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  afterFile(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** Makes a key from texts such as `billing/**:read,call`; one that starts with `!` denies. */
export async function keyWith(store, scopes, fields = {}) {
  const parsed = scopes.map((text) => {
    const [glob, actions = 'read,call'] = text.replace('!', '').split(':');
    return { effect: text.startsWith('!') ? 'deny' : 'allow', glob, actions: actions.split(',') };
  });
  const { key, secret } = await store.createKey({ name: 'test', scopes: parsed, permissions: [], ...fields });
  return { id: key.id, key: secret };
}
