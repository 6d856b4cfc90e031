// The load generator shares the processor with the server, so it writes ready-made bytes to keep-alive sockets.
import { connect } from 'node:net';

const MAX_REQUESTS = 500_000;
const MAX_SILENCE_MS = 60_000;
const received = Buffer.allocUnsafe(1 << 20);

/** Repeats checked exchanges. An answer counts only if its body is, byte for byte, the one that was checked. */
export async function load(url, exchanges, { seconds, connections }) {
  const ready = exchanges.map((each) => ({ bytes: requestBytes(url, each), reply: each.reply }));
  const counts = { sent: 0, right: 0 };
  const start = performance.now();
  const next = () =>
    counts.sent < MAX_REQUESTS && performance.now() - start < seconds * 1000
      ? ready[counts.sent++ % ready.length]
      : undefined;
  await Promise.all(Array.from({ length: connections }, () => drive(url, next, counts)));
  return { perSecond: (counts.right * 1000) / (performance.now() - start), errors: counts.sent - counts.right };
}

function requestBytes(url, { headers, body }) {
  const all = { host: url.host, ...headers, 'content-length': Buffer.byteLength(body) };
  const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
  return Buffer.from(`POST ${url.pathname} HTTP/1.1\r\n${lines.join('')}\r\n${body}`);
}

/** One connection, with one request in flight. If it breaks, that request stays uncounted, as an error. */
function drive(url, next, counts) {
  let reader;
  const send = () => {
    const exchange = next();
    if (!exchange) return socket.destroy();
    reader = new ResponseReader(exchange.reply);
    socket.write(exchange.bytes);
  };
  const callback = (length) => {
    if (!reader.read(received.subarray(0, length))) return;
    if (reader.isRight) counts.right++;
    send();
  };
  const options = { host: url.hostname, port: url.port, noDelay: true, onread: { buffer: received, callback } };
  const socket = connect(options, send).setTimeout(MAX_SILENCE_MS, () => socket.destroy());
  return new Promise((resolve, reject) => {
    socket.on('error', (error) => reader || reject(error)).on('close', resolve);
  });
}

/** Follows one HTTP/1.1 response, sized or chunked, and compares its body as it passes. */
class ResponseReader {
  #expected;
  #matches = true;
  #compared = 0;
  #isChunked;
  #bodyLeft = 0;
  /** The head, or the text between two chunks, so far. */
  #framing = '';

  constructor(expected) {
    this.#expected = expected;
  }

  get isRight() {
    return this.#matches && this.#compared === this.#expected.length;
  }

  /** True once the response is complete. */
  read(bytes) {
    for (let at = 0; at < bytes.length; ) {
      at = this.#bodyLeft > 0 ? this.#readBody(bytes, at) : this.#readFraming(bytes, at);
    }
    return this.#isChunked ? /^(\r\n)?0\r\n\r\n$/.test(this.#framing) : this.#isChunked === false && !this.#bodyLeft;
  }

  #readBody(bytes, at) {
    const length = Math.min(this.#bodyLeft, bytes.length - at);
    const end = this.#compared + length;
    this.#matches &&=
      end <= this.#expected.length && bytes.compare(this.#expected, this.#compared, end, at, at + length) === 0;
    this.#compared = end;
    this.#bodyLeft -= length;
    return at + length;
  }

  #readFraming(bytes, at) {
    const isHead = this.#isChunked === undefined;
    const before = this.#framing.length;
    const end = Math.min(bytes.length, at + (isHead ? 1024 : 16));
    this.#framing += bytes.latin1Slice(at, end);
    const match = (isHead ? /^.*?\r\n\r\n/s : /^(?:\r\n)?([1-9a-f][\da-f]*)\r\n/i).exec(this.#framing);
    if (!match) return end;
    if (isHead) {
      const length = /\r\ncontent-length: (\d+)/i.exec(match[0])?.[1];
      this.#matches = match[0].startsWith('HTTP/1.1 200');
      this.#isChunked = length === undefined;
      this.#bodyLeft = Number(length ?? 0);
    } else {
      this.#bodyLeft = Number.parseInt(match[1], 16);
    }
    this.#framing = '';
    return at + match[0].length - before;
  }
}
