import { Client as ModernClient, StreamableHTTPClientTransport as ModernHttp } from '@modelcontextprotocol/client';
import { StdioClientTransport as ModernStdio } from '@modelcontextprotocol/client/stdio';
import { Client as LegacyClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as LegacyStdio } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as LegacyHttp } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  CreateMessageRequestSchema,
  ElicitRequestSchema,
  ListRootsRequestSchema,
  LoggingMessageNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { afterFile } from './clean-up.js';

/** The two official clients: `@modelcontextprotocol/sdk` and `@modelcontextprotocol/client`, by the protocol each speaks. */
export const ERAS = ['2025-11-25', '2026-07-28'];

/** Options: `key`, `headers`, `fetch` (such as a gateway's own), `onLog`, and `onElicit`, `onSample` and `onRoots`, which declare their capability. */
export function connectHttp(era, url, { key, headers, fetch, ...options } = {}) {
  const requestInit = {
    headers: { 'x-request-id': 'test', ...(key && { authorization: `Bearer ${key}` }), ...headers },
  };
  const Transport = era === ERAS[0] ? LegacyHttp : ModernHttp;
  const send = fetch && ((input, init) => fetch(new Request(input, init)));
  return connect(era, new Transport(new URL(url), { requestInit, fetch: send }), options);
}

/** Starts Node with `args`. Options: `cwd`, `env` and `onElicit`. The result also has `stderr()`. */
export async function connectStdio(era, args, { cwd, env, ...options } = {}) {
  const Transport = era === ERAS[0] ? LegacyStdio : ModernStdio;
  const transport = new Transport({ command: process.execPath, args, cwd, env, stderr: 'pipe' });
  let stderr = '';
  transport.stderr.on('data', (chunk) => {
    stderr += chunk;
  });
  return { ...(await connect(era, transport, options)), stderr: () => stderr };
}

/** One face for both clients. `call` passes on request options such as `signal` and `onprogress`, and `_meta`. */
export async function connect(era, transport, { onElicit, onSample, onRoots, onLog, ...options } = {}) {
  const isLegacy = era === ERAS[0];
  const info = { name: 'test', version: '1.0.0' };
  const capabilities = {
    ...(onElicit && { elicitation: { form: {} } }),
    ...(onSample && { sampling: {} }),
    ...(onRoots && { roots: {} }),
    ...options.capabilities,
  };
  const client = isLegacy
    ? new LegacyClient(info, { capabilities })
    : new ModernClient(info, { capabilities, versionNegotiation: { mode: { pin: era } } });
  const nameOf = (schema) => (isLegacy ? schema : schema.shape.method.value);
  for (const [schema, answer] of [
    [ElicitRequestSchema, onElicit],
    [CreateMessageRequestSchema, onSample],
    [ListRootsRequestSchema, onRoots],
  ]) {
    if (answer) client.setRequestHandler(nameOf(schema), ({ params }) => answer(params));
  }
  if (onLog) client.setNotificationHandler(nameOf(LoggingMessageNotificationSchema), ({ params }) => onLog(params));
  afterFile(() => client.close().catch(() => {}));
  await client.connect(transport);
  // Listing also makes a client check later results against the output schemas.
  const list = async () => (await client.listTools()).tools;
  return {
    client,
    list,
    names: async () => (await list()).map((tool) => tool.name),
    call: (name, input, { _meta, ...options } = {}) => {
      const params = { name, arguments: input, ...(_meta && { _meta }) };
      return isLegacy ? client.callTool(params, undefined, options) : client.callTool(params, options);
    },
    close: () => client.close(),
  };
}

export function textOf(result) {
  return result.content.map((block) => block.text).join('\n');
}
