import type { HttpReply, HttpRequest } from '../core/http.js';
import { GatewayError } from '../shared/errors.js';
import { trimSlashes } from '../shared/paths.js';
import { html, policy } from './page.js';

const HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'cache-control': 'no-store',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

/** The same for every gateway and every caller, so it can reveal nothing. */
export const CONSOLE_REPLY: HttpReply = {
  status: 200,
  headers: {
    ...HEADERS,
    'content-security-policy': policy,
    'cross-origin-opener-policy': 'same-origin',
    'x-frame-options': 'DENY',
  },
  body: html,
};

/** An App needs inline scripts, which the console's own policy forbids. `sandbox` gives it an origin of its own. */
const SANDBOX_POLICY = [
  'sandbox allow-scripts allow-forms',
  "default-src 'none'",
  "script-src 'unsafe-inline'",
  "style-src 'unsafe-inline'",
  'img-src data: blob:',
  'media-src data: blob:',
  'font-src data:',
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'self'",
].join('; ');

/** An empty frame, which becomes the page that the console around it sends. */
export const SANDBOX_REPLY: HttpReply = {
  status: 200,
  headers: { ...HEADERS, 'content-security-policy': SANDBOX_POLICY },
  body: `<!doctype html>
<title>App</title>
<script>
addEventListener('message', ({ source, origin, data }) => {
  if (source !== parent || origin !== location.origin || typeof data?.html !== 'string') return;
  document.open();
  document.write(data.html);
  document.close();
});
parent.postMessage('ready', location.origin);
</script>
`,
};

/** Answers `/` and `/mcp`. The status stays 404, for programs that look at nothing else. */
export function point(request: HttpRequest, base = ''): HttpReply {
  const root = trimSlashes(base);
  if (!request.header('accept')?.includes('text/html')) {
    const prefix = root ? `/${root}/` : '/';
    const advice = `Open ${prefix}~ui in a browser, or start with GET ${prefix}~help or POST ${prefix}~mcp.`;
    throw new GatewayError('not_found', `There is no such route. ${advice}`);
  }
  const lost = trimSlashes(decodeURIComponent(request.path)) === root ? 'root' : 'mcp';
  return { ...CONSOLE_REPLY, status: 404, body: html.replace('<body>', `<body data-lost="${lost}">`) };
}
