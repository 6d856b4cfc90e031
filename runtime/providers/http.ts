import { type ErrorCode, GatewayError } from '../shared/errors.js';
import type { HttpProvider } from '../shared/registry.js';
import type { ToolResult } from '../shared/results.js';
import type { Environment } from '../shared/variables.js';
import type { CredentialSource } from './credentials/lease.js';
import { WebSigner } from './credentials/web-signer.js';
import type { ToolCall } from './provider.js';
import { Deadline } from './remote/deadline.js';
import { Failure } from './remote/failure.js';
import { buildRequest, type HttpRequest } from './remote/http-request.js';
import { busyFailure, describeStatus, networkFailure, readBody, readErrorText } from './remote/network.js';
import { fetchVia } from './remote/proxy.js';
import { Secrets } from './remote/secrets.js';
import { bareResult, unreadResult, wrappedResult } from './web/response.js';

interface HttpCallOptions {
  /** The environment as it was when the gateway started. */
  readonly env: Environment;
  readonly maxResponseBytes: number;
  readonly credentials?: CredentialSource;
}

const MAX_REDIRECTS = 5;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

// Any other status is `tool_error`. A 401 concerns the manifest's credentials, so it is not `unauthenticated`.
const STATUS_CODES: Readonly<Record<number, ErrorCode>> = {
  400: 'invalid_argument',
  401: 'permission_denied',
  403: 'permission_denied',
  404: 'not_found',
  409: 'conflict',
  410: 'not_found',
  412: 'conflict',
  413: 'invalid_argument',
  414: 'invalid_argument',
  422: 'invalid_argument',
  502: 'result_unknown',
  503: 'result_unknown',
  504: 'result_unknown',
};

export async function callHttp(call: ToolCall, provider: HttpProvider, options: HttpCallOptions): Promise<ToolResult> {
  const deadline = new Deadline(call.entry.timeoutMs, call.signal);
  const signer = new WebSigner(options.credentials, deadline, call.entry);
  const secrets = (settings = provider): Secrets => signer.addTo(new Secrets(settings, options.env));
  let mayHaveRun = false;
  /** The response by which the service has said that it carried out the request. */
  let receipt: Response | undefined;
  try {
    let request = buildRequest(provider, call.input, options.env);
    for (const [name, value] of Object.entries(call.trace ?? {})) request.headers.set(name, value);
    if (deadline.signal.aborted) throw deadline.failure('unavailable');
    for (let redirects = 0; ; redirects++) {
      const { url, ...init } = request;
      const send = (): Promise<Response> => fetchVia(options.env, url, { ...init, signal: deadline.signal });
      const response = await (redirects === 0 ? signer.send(request, send) : send());
      if (response.ok || response.status === 303) receipt = response;
      // Only a wrapped result can say "not modified".
      if (response.ok || (response.status === 304 && provider.responseHeaders)) {
        const success = { response, bytes: await readBody(response, options.maxResponseBytes) };
        if (!provider.responseHeaders) return bareResult(success, call.entry);
        return await wrappedResult(success, call.entry, provider, secrets);
      }
      if (!REDIRECTS.has(response.status)) throw await statusFailure(response, secrets());
      await response.body?.cancel();
      // A server may act first and then redirect to the outcome.
      mayHaveRun = true;
      if (redirects === MAX_REDIRECTS) throw unfollowed(`more than ${MAX_REDIRECTS} times`);
      request = redirected(request, response, secrets());
    }
  } catch (error) {
    if (error instanceof GatewayError) throw error;
    const isOverrun = deadline.signal.aborted && !(error instanceof Failure);
    const failure = isOverrun ? deadline.failure('result_unknown') : networkFailure(error);
    if (receipt && mustReportSuccess(call, provider)) return unreadResult(receipt, failure, provider, secrets());
    throw (mayHaveRun ? failure.afterDispatch() : failure).toGatewayError(`The service behind "${call.entry.path}"`);
  } finally {
    deadline.release();
  }
}

/** After an error, a caller would repeat a write. Only a result that may have `unexpectedBody` can do without its body. */
function mustReportSuccess({ entry, signal }: ToolCall, provider: HttpProvider): boolean {
  const { method, responseHeaders, keepsUnexpectedBody } = provider;
  if (method === 'GET' || method === 'HEAD' || signal.aborted) return false;
  return responseHeaders !== undefined && (keepsUnexpectedBody === true || !entry.outputSchema);
}

async function statusFailure(response: Response, secrets: Secrets): Promise<Failure> {
  const predicate = describeStatus(response, await readErrorText(response), secrets);
  return busyFailure(response) ?? new Failure(STATUS_CODES[response.status] ?? 'tool_error', predicate);
}

function redirected(request: HttpRequest, response: Response, secrets: Secrets): HttpRequest {
  const location = response.headers.get('location');
  if (location === null || !URL.canParse(location, request.url.href)) throw unfollowed('to no valid address');
  const url = new URL(location, request.url);
  if (url.username || url.password) throw unfollowed('to an address with a user name');
  // After a 301 or 302, browsers turn a write into a read, which here would pass for the write's success.
  const method = response.status === 303 ? 'GET' : request.method;
  const isRead = method === 'GET' || method === 'HEAD';
  const body = isRead ? undefined : request.body;
  if (!isRead && response.status < 307) throw unfollowed(`a ${method} with HTTP ${response.status}`);
  if (url.origin === request.url.origin) return { url, method, headers: request.headers, body };

  if (!isRead) throw unfollowed(`a ${method} to another origin`);
  // Plain HTTP on another host is where the unprotected services of a private network are.
  const staysOnHost =
    url.protocol === 'http:' && request.url.protocol === 'http:' && url.hostname === request.url.hostname;
  if (url.protocol !== 'https:' && !staysOnHost) throw unfollowed('to another origin without https');
  const target = url.pathname + url.search;
  if (secrets.redactDistinctive(target) !== target) throw unfollowed('to another origin with a credential in the URL');
  // Any header may be a credential, whatever its name.
  return { url, method, headers: new Headers() };
}

function unfollowed(how: string): Failure {
  return new Failure('result_unknown', `redirected ${how}, which is not followed`);
}
