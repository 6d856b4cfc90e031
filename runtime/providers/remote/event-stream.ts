import { createParser, type ParserCallbacks } from 'eventsource-parser';
import { cappedBody } from '../../shared/capped-body.js';
import { timerDelay } from '../../shared/timers.js';
import { Failure, tooLarge } from './failure.js';
import { mediaTypeOf } from './network.js';

// Keeps a server that says `retry: 0` from being asked in a tight loop.
const MIN_RETRY_MS = 20;
const MAX_OPENING_BYTES = 64 * 1024;

export function isEventStream(response: Response): boolean {
  return mediaTypeOf(response) === 'text/event-stream';
}

/** The server-sent events of one request, which may come over several responses. */
export class EventStream {
  /** Set while the server would resume the stream. It outlasts a response that brings no event. */
  lastEventId: string | undefined;
  retryMs = 1000;

  constructor(
    private readonly maxBytes: number,
    private readonly onMessage: (data: string) => void,
  ) {}

  /** Resolves when the response ends or breaks. */
  async read(response: Response): Promise<void> {
    const feed = feeder({
      onEvent: ({ id, event = 'message', data }) => {
        this.lastEventId = id ?? this.lastEventId;
        if (event === 'message' && data !== '') this.onMessage(data);
      },
      onRetry: (ms) => {
        this.retryMs = timerDelay(Math.max(MIN_RETRY_MS, ms));
      },
    });
    try {
      for await (const chunk of cappedBody(response, this.maxBytes, tooLarge)) feed(chunk);
    } catch (error) {
      if (error instanceof Failure) throw error;
    }
  }
}

/** The data of each event in a stream that has ended. */
export function messagesIn(stream: string): string[] {
  const messages: string[] = [];
  createParser({ onEvent: ({ data }) => void messages.push(data) }).feed(stream);
  return messages;
}

/** The older HTTP+SSE transport starts its stream by naming the address to post to. */
export async function opensWithEndpoint(response: Response): Promise<boolean> {
  const names: (string | undefined)[] = [];
  const feed = feeder({ onEvent: ({ event }) => void names.push(event) });
  for await (const chunk of cappedBody(response, MAX_OPENING_BYTES, tooLarge)) {
    feed(chunk);
    if (names.length > 0) break;
  }
  return names[0] === 'endpoint';
}

function feeder(callbacks: ParserCallbacks): (chunk: Uint8Array) => void {
  const parser = createParser(callbacks);
  const decoder = new TextDecoder();
  return (chunk) => parser.feed(decoder.decode(chunk, { stream: true }));
}
