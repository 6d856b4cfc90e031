import { BodyTooLarge, type HttpHandler, headersOf } from '../core/http.js';
import { readCapped } from '../shared/capped-body.js';

export function toFetch(handle: HttpHandler): (request: Request) => Promise<Response> {
  return async (request) => {
    const url = new URL(request.url);
    const reply = await handle({
      method: request.method,
      path: url.pathname,
      query: url.search,
      // A request that was made in this process has no Host header.
      header: (name) => request.headers.get(name) ?? (name === 'host' ? url.host : undefined),
      read: (maxBytes) => readBytes(request, maxBytes),
      signal: () => request.signal,
      toRequest: () => request,
    });
    const { status, body } = reply;
    const content = Array.isArray(body) ? Buffer.concat(body) : (body as string | ReadableStream | undefined);
    return new Response(content, { status, headers: headersOf(reply) });
  };
}

async function readBytes(request: Request, maxBytes: number): Promise<Uint8Array> {
  if (Number(request.headers.get('content-length')) > maxBytes) throw new BodyTooLarge(maxBytes);
  return readCapped(request, maxBytes, () => new BodyTooLarge(maxBytes));
}
