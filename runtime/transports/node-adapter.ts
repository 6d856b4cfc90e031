import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import {
  BodyTooLarge,
  type HttpBody,
  type HttpHandler,
  type HttpReply,
  type HttpRequest,
  headersOf,
  toHeaders,
} from '../core/http.js';
import { GatewayError } from '../shared/errors.js';

/** A server that is handed its connections never listens, and is not closing for that. */
const listened = new WeakSet<object>();

export function toListener(handle: HttpHandler): (request: IncomingMessage, response: ServerResponse) => void {
  return (incoming, outgoing) => {
    handle(new NodeRequest(incoming, outgoing))
      .then((reply) => send(reply, outgoing))
      .catch(() => outgoing.destroy());
  };
}

class NodeRequest implements HttpRequest {
  readonly method: string;
  readonly path: string;
  readonly query: string;
  #controller: AbortController | undefined;

  constructor(
    private readonly incoming: IncomingMessage & { body?: unknown },
    private readonly outgoing: ServerResponse,
  ) {
    const target = incoming.url ?? '/';
    const queryStart = target.indexOf('?');
    this.method = incoming.method ?? 'GET';
    this.path = queryStart < 0 ? target : target.slice(0, queryStart);
    this.query = queryStart < 0 ? '' : target.slice(queryStart);
  }

  header(name: string): string | undefined {
    return this.incoming.headers[name]?.toString();
  }

  readonly signal = (): AbortSignal => {
    if (this.#controller) return this.#controller.signal;
    const controller = new AbortController();
    this.#controller = controller;
    const abortIfCutOff = (): void => {
      if (!this.outgoing.writableEnded) controller.abort();
    };
    if (this.outgoing.destroyed) abortIfCutOff();
    else this.outgoing.once('close', abortIfCutOff);
    return controller.signal;
  };

  isClosing(): boolean {
    const { server } = Object(this.incoming.socket);
    if (server?.listening) listened.add(server);
    return listened.has(server) && !server.listening;
  }

  toRequest(): Request {
    const { headers, socket } = this.incoming;
    const url = `${'encrypted' in socket ? 'https' : 'http'}://${headers.host}${this.path}${this.query}`;
    return new Request(url, { method: this.method, headers: toHeaders(headers) });
  }

  read(maxBytes: number): Promise<HttpBody> {
    const { incoming } = this;
    return new Promise((resolve, reject) => {
      if (Number(incoming.headers['content-length']) > maxBytes) return reject(new BodyTooLarge(maxBytes));
      // Middleware such as `express.json()` has read the stream already.
      if (incoming.readableEnded) return resolve(bodyOf(incoming.body));
      const cutOff = (): void => reject(new GatewayError('invalid_argument', 'The request body was cut off.'));
      if (incoming.destroyed) return cutOff();
      const chunks: Buffer[] = [];
      let size = 0;
      incoming.on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size <= maxBytes) chunks.push(chunk);
        else if (size - chunk.length <= maxBytes) reject(new BodyTooLarge(maxBytes));
      });
      incoming.on('end', () => resolve(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)));
      incoming.on('error', cutOff);
    });
  }
}

function bodyOf(body: unknown): HttpBody {
  if (body instanceof Uint8Array) return body;
  return typeof body === 'string' ? Buffer.from(body) : { parsed: body };
}

function send(reply: HttpReply, outgoing: ServerResponse): Promise<void> | undefined {
  const { status, body = '' } = reply;
  const headers: OutgoingHttpHeaders = headersOf(reply);
  if (typeof body === 'string') {
    headers['content-length'] = Buffer.byteLength(body);
    outgoing.writeHead(status, headers).end(body);
  } else if ('getReader' in body) {
    outgoing.writeHead(status, headers).flushHeaders();
    return pipeline(Readable.fromWeb(body), outgoing);
  } else {
    headers['content-length'] = body.reduce((sum, part) => sum + part.length, 0);
    outgoing.writeHead(status, headers);
    outgoing.cork();
    for (const part of body) outgoing.write(part);
    outgoing.end();
  }
  return undefined;
}
