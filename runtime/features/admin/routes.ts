import type { View } from '../../catalog/view.js';
import type { Core } from '../../core/core.js';
import {
  type HttpBody,
  type HttpReply,
  type HttpRequest,
  jsonReply,
  methodNotAllowed,
  parseBody,
  queryNumber,
} from '../../core/http.js';
import { GatewayError, UsageError } from '../../shared/errors.js';
import { describeCause } from '../../shared/log.js';
import { type AdminRequest, cursorOf } from './admin-request.js';
import { listDevices, showDevice } from './devices.js';
import { auditJson } from './json.js';
import { createKey, listKeys, previewGrant, previewKey, revokeKey, showKey, updateKey } from './keys.js';
import { listMounts, setMount } from './mounts.js';

const DEFAULT_RECORDS = 50;
const MAX_RECORDS = 1000;

type Answer = (request: AdminRequest) => Promise<object>;

const ROUTES: readonly (readonly [RegExp, { readonly GET?: Answer; readonly POST?: Answer }])[] = [
  [/^keys$/, { GET: listKeys, POST: createKey }],
  [/^keys\/([^/]+)$/, { GET: showKey, POST: updateKey }],
  [/^keys\/([^/]+)\/revoke$/, { POST: revokeKey }],
  [/^keys\/([^/]+)\/preview$/, { GET: previewKey }],
  [/^preview$/, { POST: previewGrant }],
  [/^mounts$/, { GET: listMounts, POST: setMount }],
  [/^devices$/, { GET: listDevices }],
  [/^devices\/([^/]+)$/, { GET: showDevice }],
  [/^audit$/, { GET: listAudit }],
];

export async function serveAdmin(
  core: Core,
  http: HttpRequest,
  view: View,
  path: string,
  sent: HttpBody,
): Promise<HttpReply> {
  const { store } = core;
  const { isOperator, identity } = view.caller;
  if (!isOperator || !store) {
    view.log({ level: 'warn', event: 'request_refused', outcome: 'permission_denied', key: identity.id });
    throw new GatewayError(
      'permission_denied',
      "This needs an operator's key. Make one with `keys create NAME --operator`.",
    );
  }
  // An origin is allowed so that its pages may call tools, which is no reason to let them manage keys.
  if (/^(cross|same)-site$/.test(http.header('sec-fetch-site') ?? '')) {
    throw new GatewayError('permission_denied', 'Pages of other origins cannot use the /~admin/ routes.');
  }
  const [pattern, answers] = ROUTES.find(([each]) => each.test(path)) ?? [];
  if (!pattern || !answers) {
    throw new GatewayError('not_found', 'There is no such route. /~admin/ has keys, mounts, devices and audit.');
  }
  const isPost = http.method === 'POST';
  const answer = isPost ? answers.POST : answers.GET;
  if (!answer) return methodNotAllowed(isPost ? 'GET' : 'POST', view.request.id);
  const actor = { via: 'route', keyId: identity.id, name: identity.name } as const;
  try {
    return jsonReply(
      await answer({ core, store, http, view, actor, id: pattern.exec(path)?.[1] ?? '', body: parseBody(sent) }),
    );
  } catch (cause) {
    if (cause instanceof GatewayError) throw cause;
    if (cause instanceof UsageError) throw new GatewayError('invalid_argument', cause.message);
    view.log({ level: 'error', event: 'request_failed', cause: describeCause(cause) });
    throw isPost
      ? new GatewayError('result_unknown', 'The store failed. /~admin/audit shows whether the change was made.')
      : new GatewayError('unavailable', 'The store cannot be read. Try again.');
  }
}

async function listAudit({ store, http }: AdminRequest): Promise<object> {
  const limit = queryNumber(http, 'limit') ?? DEFAULT_RECORDS;
  if (typeof limit !== 'number' || limit < 1 || limit > MAX_RECORDS) {
    throw new UsageError(`\`limit\` must be a whole number from 1 to ${MAX_RECORDS}.`);
  }
  const found = await store.audit(limit + 1, cursorOf(http));
  const records = found.slice(0, limit).map(auditJson);
  return { records, nextCursor: found.length > limit ? String(records.at(-1)?.id) : undefined };
}
