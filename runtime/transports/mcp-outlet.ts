import type { HttpReply } from '../core/http.js';
import { INTERNAL_ERROR } from '../shared/protocol.js';

export const STREAM_HEADERS = {
  'content-type': 'text/event-stream',
  'cache-control': 'no-store, no-transform',
  'x-accel-buffering': 'no',
};

/** Proxies close a stream that stays silent for long. */
export const KEEP_ALIVE_MS = 15_000;

interface OutletOptions {
  /** The request's. */
  readonly id: string | number;
  /** One of these two is called, once. */
  reply(reply: HttpReply): void;
  fail(error: unknown): void;
  onEnd(): void;
  /** Called when the client stops reading. */
  onGone(): void;
}

/** The reply to one request. It is plain JSON unless a message is sent before the result, which makes it a stream. */
export class Outlet {
  unreadBytes = 0;
  #writer: WritableStreamDefaultWriter<Uint8Array> | undefined;
  #keepAlive: NodeJS.Timeout | undefined;
  #isOver = false;

  constructor(private readonly options: OutletOptions) {}

  send(message: object): void {
    void this.#write(eventOf(JSON.stringify({ jsonrpc: '2.0', ...message })));
  }

  /** A reply that is itself a stream goes on until that stream ends. */
  end(reply: HttpReply): void {
    const { body } = reply;
    if (body instanceof ReadableStream) return void this.#forward(body).catch((error) => this.fail(error));
    if (this.#writer && body)
      void this.#write(eventOf(typeof body === 'string' ? body : Buffer.concat(body).toString()));
    this.cut(reply);
  }

  /** Ends a stream where it stands, and gives `reply` if there is none. */
  cut(reply: HttpReply): void {
    if (!this.#writer) this.options.reply(reply);
    this.#close();
  }

  fail(error: unknown): void {
    if (!this.#writer) this.options.fail(error);
    else this.send({ id: this.options.id, error: { code: INTERNAL_ERROR, message: 'The gateway failed.' } });
    this.#close();
  }

  async #forward(stream: ReadableStream<Uint8Array>): Promise<void> {
    this.#open();
    for await (const chunk of stream) {
      await this.#write(chunk);
      if (this.#isOver) break;
    }
    this.#close();
  }

  /** Settles when the client has read the chunk, or has gone. */
  async #write(chunk: Uint8Array): Promise<void> {
    this.unreadBytes += chunk.byteLength;
    await this.#open()
      ?.write(chunk)
      .catch(() => {});
    this.unreadBytes -= chunk.byteLength;
  }

  #open(): WritableStreamDefaultWriter<Uint8Array> | undefined {
    if (this.#isOver) return undefined;
    if (this.#writer) return this.#writer;
    const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
    this.#writer = writable.getWriter();
    this.#writer.closed.catch(() => {
      this.options.onGone();
      this.#close();
    });
    this.#keepAlive = setInterval(() => void this.#write(Buffer.from(': keep-alive\n\n')), KEEP_ALIVE_MS).unref();
    this.options.reply({ status: 200, headers: STREAM_HEADERS, body: readable });
    return this.#writer;
  }

  #close(): void {
    if (this.#isOver) return;
    this.#isOver = true;
    clearInterval(this.#keepAlive);
    this.#writer?.close().catch(() => {});
    this.options.onEnd();
  }
}

function eventOf(json: string): Uint8Array {
  return Buffer.from(`event: message\ndata: ${json}\n\n`);
}
