import type { ViewRequest } from '../catalog/view.js';
import type { Core } from '../core/core.js';
import type { Route } from '../core/feature.js';
import {
  errorReply,
  type HttpBody,
  type HttpHandler,
  type HttpReply,
  type HttpRequest,
  jsonReply,
  methodNotAllowed,
  withHeaders,
} from '../core/http.js';
import type { Caller } from '../identity/caller.js';
import { asGatewayError, GatewayError, notFound, UsageError } from '../shared/errors.js';
import { lazy } from '../shared/lazy.js';
import { describeCause } from '../shared/log.js';
import { trimSlashes } from '../shared/paths.js';
import { requestIdFrom } from '../shared/request-id.js';
import { OriginGuard } from './origin-guard.js';

const NO_BODY = new Uint8Array();
const IDENTIFIERS = { callers: 'ofCaller', devices: 'ofDevice', keys: 'ofStoredKey' } as const;
const CORS_HEADERS = { vary: 'Origin', 'access-control-expose-headers': 'X-Request-Id, Retry-After, WWW-Authenticate' };

const loadReadiness = lazy(() => import('./readiness.js'));
const loadMcp = lazy(() => import('./mcp-http.js'));

function ownRoutes(core: Core): Route[] {
  const health = (): HttpReply =>
    core.admission.isStopping ? jsonReply({ status: 'stopping' }, 503) : jsonReply({ status: 'ok' });
  return [
    {
      method: 'GET',
      pattern: /^~mcp$/,
      when: (request) => request.method === 'GET' && !!request.header('mcp-session-id'),
      for: 'callers',
      serve: async (request, view) => (await import('./mcp-stream.js')).serveStream(core, request, view),
    },
    {
      method: 'POST',
      pattern: /^~mcp$/,
      for: 'callers',
      serve: async (request, view, _parameter, body) => (await loadMcp()).serveMcp(core, request, view, body),
    },
    {
      method: 'POST',
      pattern: /^([^~]*(?:~read|~get)?)\/~round$/,
      for: 'callers',
      serve: async (...asked) => (await import('./http-round.js')).serveRound(core, ...asked),
    },
    { method: 'GET', pattern: /^~health$/, for: 'anyone', serve: health },
    { method: 'GET', pattern: /^~ready$/, for: 'anyone', serve: async () => (await loadReadiness()).answerReady(core) },
  ];
}

/** Empty, or a path with a slash in front and none behind. */
export function normaliseBase(base = ''): string {
  const trimmed = trimSlashes(base);
  if (trimmed === '') return '';
  if (!trimmed.split('/').every((segment) => /^(?!\.\.?$)[\w.~-]+$/.test(segment))) {
    throw new UsageError(`The base "${base}" must be a path such as /tools, made of letters, digits and . _ ~ -`);
  }
  return `/${trimmed}`;
}

export function createRouter(core: Core): HttpHandler {
  const prefix = `${normaliseBase(core.options.base)}/`;
  const guard = new OriginGuard(core.options);
  const routes = [...ownRoutes(core), ...core.features.flatMap((feature) => feature.routes ?? [])];
  return async (request) => {
    const requestId = requestIdFrom(request.header('x-request-id'));
    const isAccepted = !core.admission.isStopping;
    const about: ViewRequest = { id: requestId, transport: 'http', credentials: request, isAccepted };
    if (isAccepted) core.admission.enter();
    let origin: string | undefined;
    let reply: HttpReply;
    try {
      for (const feature of request.path.startsWith('/.well-known/') ? core.features : []) {
        const known = await feature.wellKnown?.(request);
        if (known) return { ...known, requestId };
      }
      origin = guard.check(request, core.publicHost);
      const isPreflight = origin && request.method === 'OPTIONS';
      reply = isPreflight ? preflight(request) : await route(core, routes, request, prefix, about);
    } catch (thrown) {
      const error = asGatewayError(thrown);
      if (error !== thrown)
        core.log({ level: 'error', event: 'request_failed', requestId, cause: describeCause(thrown) });
      reply = errorReply(error, requestId);
    } finally {
      if (isAccepted) core.admission.leave();
    }
    if (origin) reply = withHeaders(reply, { 'access-control-allow-origin': origin, ...CORS_HEADERS });
    // A connection that ends with an answer cannot be closed just as the next request is sent on it.
    if (core.isDraining) reply = withHeaders(reply, { connection: 'close' });
    return { status: reply.status, headers: reply.headers, body: reply.body, requestId };
  };
}

async function route(
  core: Core,
  routes: readonly Route[],
  request: HttpRequest,
  prefix: string,
  about: ViewRequest,
): Promise<HttpReply> {
  const { id } = about;
  const path = pathUnder(prefix, request.path);
  for (const each of routes) {
    const match = each.pattern.exec(path);
    if (!match || each.when?.(request) === false) continue;
    const method = request.method === 'HEAD' ? 'GET' : request.method;
    if (each.method !== method) {
      if (routes.some((other) => other.method === method && other.pattern === each.pattern)) continue;
      // Clients that look for OAuth metadata expect a 404.
      if (each.isCatchAll) continue;
      return methodNotAllowed(each.method, id);
    }
    if (each.for === 'anyone') return each.serve(request);
    const { authenticator } = core;
    const identified = authenticator[IDENTIFIERS[each.for]](request);
    let caller = await logRefusal(core, id, identified);
    let body: HttpBody = NO_BODY;
    if (each.method === 'POST') {
      const start = performance.now();
      let hadToWait = false;
      const turn = setImmediate(() => {
        hadToWait = true;
      });
      body = await request.read(core.limits.maxBodyBytes);
      clearImmediate(turn);
      // A sender can hold a body back for minutes, and its key may be revoked meanwhile.
      if (hadToWait)
        caller = await logRefusal(core, id, authenticator.again(caller, request, performance.now() - start));
    }
    return each.serve(request, core.viewOf(caller, about), match[1] ?? '', body);
  }
  throw new GatewayError('not_found', `There is no such route. Start with GET ${prefix}~help or POST ${prefix}~mcp.`);
}

function logRefusal({ log }: Core, requestId: string, caller: Promise<Caller>): Promise<Caller> {
  return caller.catch((error: GatewayError) => {
    log({ level: 'warn', event: 'request_refused', requestId, outcome: error.code, cause: describeCause(error.cause) });
    throw error;
  });
}

function pathUnder(prefix: string, encoded: string): string {
  let path: string;
  try {
    path = encoded.includes('%') ? decodeURIComponent(encoded) : encoded;
  } catch {
    throw notFound(encoded);
  }
  if (!`${path}/`.startsWith(prefix))
    throw new GatewayError(
      'not_found',
      `Every route is under ${prefix}. Open ${prefix}~ui in a browser, or POST ${prefix}~mcp.`,
    );
  return trimSlashes(path.slice(prefix.length));
}

function preflight(request: HttpRequest): HttpReply {
  const headers = {
    // A client that has a session id ends with DELETE, and must get to see the 405.
    'access-control-allow-methods': 'GET, POST, DELETE',
    'access-control-allow-headers': request.header('access-control-request-headers') ?? '',
    'access-control-max-age': '600',
  };
  return { status: 204, headers };
}
