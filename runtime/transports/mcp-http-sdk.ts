import {
  createMcpHandler,
  isLegacyRequest,
  type Server,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import type { View } from '../catalog/view.js';
import type { Core } from '../core/core.js';
import { type HttpReply, type HttpRequest, JSON_HEADERS } from '../core/http.js';
import { versionOfRequest } from '../core/mcp-versions.js';
import { isObject, type Json, valueAt } from '../shared/json.js';
import type { Exchange } from './mcp-exchange.js';
import { listen } from './mcp-listen.js';
import { acceptsStream, MAX_UNREAD_BYTES } from './mcp-messages.js';
import { createMcpServer } from './mcp-server.js';

const FORWARDED_HEADERS = ['content-type', 'mcp-protocol-version', 'mcp-method', 'mcp-name'];

/** Serves one request with a server of its own, in the protocol era that the request speaks. */
export async function serveWithSdk(
  core: Core,
  view: View,
  request: HttpRequest,
  parsedBody: Json,
  exchange: Exchange,
): Promise<HttpReply> {
  // The SDK answers 406 unless both types are named, which locks out clients that name one, or none.
  const headers = new Headers({ accept: 'application/json, text/event-stream' });
  for (const name of FORWARDED_HEADERS) {
    const value = request.header(name);
    if (value !== undefined) headers.set(name, value);
  }
  const forwarded = new Request('http://localhost/', { method: 'POST', headers });
  // A `Request` follows the signal that it is given only for as long as the garbage collector leaves it alone.
  Object.defineProperty(forwarded, 'signal', { value: exchange.signal() });

  const capabilities = await core.mcpCapabilities();
  const canStream = acceptsStream(request);
  const protocolVersion = versionOfRequest(request.header('mcp-protocol-version'));
  let unreadBytes = 0;
  const mayNotify = (bytes: number): boolean => {
    const hasRoom = canStream && unreadBytes < MAX_UNREAD_BYTES;
    if (hasRoom) unreadBytes += bytes;
    return hasRoom;
  };
  const create = (era: 'legacy' | 'modern'): Server =>
    createMcpServer(core, {
      capabilities,
      view: () => view,
      era,
      isConnected: false,
      mayNotify,
      protocolVersion,
      line: exchange.line,
    });
  const createServer = (): Server => create('modern');
  const serveModern = (): Promise<Response> =>
    isObject(parsedBody) && parsedBody.method === 'subscriptions/listen' && core.limits.maxStreams > 0
      ? listen(core, { view, request, forwarded, body: parsedBody, createServer, mayNotify })
      : createMcpHandler(createServer, { legacy: 'reject' }).fetch(forwarded, { parsedBody });
  const response = (await isLegacyRequest(forwarded, parsedBody))
    ? await serveLegacy(create('legacy'), forwarded, parsedBody, canStream)
    : await serveModern();

  const { status, body } = response;
  if (body && response.headers.get('content-type')?.startsWith('text/event-stream')) {
    // The SDK queues whatever is sent, however slowly the client reads, so the reading is counted here.
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, stream) {
        unreadBytes = Math.max(0, unreadBytes - chunk.byteLength);
        stream.enqueue(chunk);
      },
    });
    return { status, headers: Object.fromEntries(response.headers), body: body.pipeThrough(counter) };
  }
  return body ? { status, headers: JSON_HEADERS, body: await response.text() } : { status, headers: {} };
}

/** The SDK's own fallback always streams, and a stream is needed only for progress. */
async function serveLegacy(server: Server, request: Request, parsedBody: Json, canStream: boolean): Promise<Response> {
  const wantsProgress = [parsedBody]
    .flat()
    .some((each) => valueAt(each, ['params', '_meta', 'progressToken']) !== undefined);
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: !(wantsProgress && canStream) });
  await server.connect(transport);
  return new Promise((resolve, reject) => {
    const cancel = (): void => {
      resolve(new Response(null, { status: 499 }));
      void server.close();
    };
    if (request.signal.aborted) return cancel();
    request.signal.addEventListener('abort', cancel, { once: true });
    transport.handleRequest(request, { parsedBody }).then(resolve, reject);
  });
}
