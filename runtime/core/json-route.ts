import type { View } from '../catalog/view.js';
import type { Route } from './feature.js';
import { type HttpBody, type HttpRequest, jsonReply } from './http.js';

/** A route for callers whose answer is JSON with status 200. */
export function jsonRoute(
  method: Route['method'],
  pattern: RegExp,
  answer: (request: HttpRequest, view: View, parameter: string, body: HttpBody) => Promise<unknown>,
): Route {
  return { method, pattern, for: 'callers', serve: async (...asked) => jsonReply(await answer(...asked)) };
}
