import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import type { Send } from './wire.js';

/**
 * For the commands and devices. `fetch` gives up on a reply after five minutes, cannot time out on silence alone, and
 * costs more than all the rest of a device's work.
 */
export function sendWithNode(options: Pick<http.RequestOptions, 'agent' | 'timeout'>): Send {
  return async (url, { body, ...init }) => {
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      const request = (url.startsWith('https:') ? https : http).request(url, { ...options, ...init }, resolve);
      request.on('timeout', () =>
        request.destroy(new Error(`No answer for ${Number(options.timeout) / 1000} seconds.`)),
      );
      request.on('error', (cause) => reject(new Error(cause.message, { cause }))).end(body);
    });
    return { status: response.statusCode ?? 0, text: await text(response) };
  };
}
