import type { Core } from '../core/core.js';
import {
  errorReply,
  type HttpHandler,
  type HttpReply,
  type HttpRequest,
  jsonReply,
  methodNotAllowed,
  withHeaders,
} from '../core/http.js';
import type { GatewayOptions } from '../core/options.js';
import { asGatewayError, notFound } from '../gateway/failures.js';
import { describeCause } from '../shared/causes.js';
import { GatewayError, UsageError } from '../shared/errors.js';
import { trimSlashes } from '../shared/paths.js';
import { serveMcp } from './mcp-http.js';
import { OriginGuard } from './origin-guard.js';
import {
  callRoute,
  describeRoute,
  deviceRoute,
  helpRoute,
  operationsRoute,
  type RouteContext,
  searchRoute,
  treeRoute,
} from './plain-routes.js';

/** `pattern` is matched against the path under the base, with no slash at either end. */
type Route = { readonly method: 'GET' | 'POST'; readonly pattern: RegExp } & (
  | { readonly for: 'anyone'; serve(core: Core, request: HttpRequest): HttpReply | Promise<HttpReply> }
  | { readonly for: 'callers' | 'devices'; serve(context: RouteContext): Promise<HttpReply> }
);

const ROUTES: readonly Route[] = [
  {
    method: 'POST',
    pattern: /^~mcp$/,
    for: 'callers',
    serve: ({ core, projection, request }) => serveMcp(core, projection, request),
  },
  { method: 'POST', pattern: /^([^~]*)$/, for: 'callers', serve: callRoute },
  { method: 'GET', pattern: /^(?:([^~]*)\/)?~help$/, for: 'callers', serve: helpRoute },
  { method: 'GET', pattern: /^(?:([^~]*)\/)?~tree$/, for: 'callers', serve: treeRoute },
  { method: 'GET', pattern: /^~describe$/, for: 'callers', serve: describeRoute },
  { method: 'POST', pattern: /^~search$/, for: 'callers', serve: searchRoute },
  { method: 'GET', pattern: /^~operations$/, for: 'callers', serve: operationsRoute('list') },
  { method: 'GET', pattern: /^~operations\/([^/]+)$/, for: 'callers', serve: operationsRoute('get') },
  { method: 'POST', pattern: /^~operations\/([^/]+)\/cancel$/, for: 'callers', serve: operationsRoute('cancel') },
  { method: 'POST', pattern: /^~device\/(.+)$/, for: 'devices', serve: deviceRoute },
  { method: 'GET', pattern: /^~health$/, for: 'anyone', serve: health },
  { method: 'GET', pattern: /^~ui$/, for: 'anyone', serve: consolePage },
];

function health({ pipeline }: Core): HttpReply {
  return pipeline.isStopping ? jsonReply({ status: 'stopping' }, 503) : jsonReply({ status: 'ok' });
}

async function consolePage(): Promise<HttpReply> {
  return (await import('../console/reply.js')).CONSOLE_REPLY;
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

export function createRouter(core: Core, options: GatewayOptions): HttpHandler {
  const prefix = `${normaliseBase(options.base)}/`;
  const guard = new OriginGuard(options);
  return async (request) => {
    let origin: string | undefined;
    let reply: HttpReply;
    try {
      origin = guard.check(request);
      reply = origin && request.method === 'OPTIONS' ? preflight(request) : await route(core, request, prefix);
    } catch (thrown) {
      const error = asGatewayError(thrown);
      if (error !== thrown) core.log({ level: 'error', event: 'request_failed', cause: describeCause(thrown) });
      reply = errorReply(error);
    }
    return origin ? withHeaders(reply, { 'access-control-allow-origin': origin, vary: 'Origin' }) : reply;
  };
}

async function route(core: Core, request: HttpRequest, prefix: string): Promise<HttpReply> {
  const path = pathUnder(prefix, request.path);
  for (const each of ROUTES) {
    const match = each.pattern.exec(path);
    if (!match) continue;
    if (each.method !== (request.method === 'HEAD' ? 'GET' : request.method)) {
      // Any path could be a tool's, and clients that look for OAuth metadata expect a 404.
      if (each.serve === callRoute) break;
      return methodNotAllowed(each.method);
    }
    if (each.for === 'anyone') return each.serve(core, request);
    const { authenticator } = core;
    const grant = await (each.for === 'devices'
      ? authenticator.ofDevice(request)
      : authenticator.ofCaller(request)
    ).catch((error: GatewayError) => {
      core.log({ level: 'warn', event: 'request_refused', outcome: error.code, cause: describeCause(error.cause) });
      throw error;
    });
    return each.serve({ core, request, projection: core.project(grant), parameter: match[1] ?? '' });
  }
  throw new GatewayError('not_found', `There is no such route. Start with GET ${prefix}~help or POST ${prefix}~mcp.`);
}

function pathUnder(prefix: string, encoded: string): string {
  let path: string;
  try {
    path = encoded.includes('%') ? decodeURIComponent(encoded) : encoded;
  } catch {
    throw notFound(encoded);
  }
  if (!`${path}/`.startsWith(prefix)) throw new GatewayError('not_found', `Every route is under ${prefix}.`);
  return trimSlashes(path.slice(prefix.length));
}

function preflight(request: HttpRequest): HttpReply {
  const headers = {
    'access-control-allow-methods': 'GET, POST',
    'access-control-allow-headers': request.header('access-control-request-headers') ?? '',
    'access-control-max-age': '600',
  };
  return { status: 204, headers };
}
