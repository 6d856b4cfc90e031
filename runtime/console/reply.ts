import type { HttpReply } from '../core/http.js';
import { html, policy } from './page.js';

/** The same for every gateway and every caller, so it can reveal nothing. */
export const CONSOLE_REPLY: HttpReply = {
  status: 200,
  headers: {
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy': policy,
    'cache-control': 'no-store',
    'cross-origin-opener-policy': 'same-origin',
    'referrer-policy': 'same-origin',
    'x-content-type-options': 'nosniff',
    'x-frame-options': 'DENY',
  },
  body: html,
};
