// The mistakes in `auth`, `credentials` and an upstream's `auth` that need no knowledge of the entries.
import { getOwn, type JsonObject } from '../../runtime/shared/json.js';
import {
  isIdentifierUrl,
  isOneGlob,
  isScope,
  isSecureUrl,
  scopesIn,
  scopesOfGrants,
} from '../../runtime/shared/oauth.js';
import type { AuthSettings, Grant, RemoteAuth } from '../../runtime/shared/registry-auth.js';
import { VARIABLE } from '../../runtime/shared/variables.js';
import { didYouMean } from '../diagnostics/suggest.js';
import { quoted } from '../diagnostics/wording.js';
import type { Refuse, WrittenConfig } from './settings.js';

type Keys = (string | number)[];

export const hasVariable = (text: string): boolean => text.search(VARIABLE) >= 0;

/** An upstream's `auth` may be a name under `credentials`. */
export function upstreamAuth(
  auth: RemoteAuth | string | undefined,
  { credentials = {} }: WrittenConfig,
): RemoteAuth | undefined {
  return typeof auth !== 'string' || auth === 'host' ? auth : getOwn(credentials, auth);
}

/** `settings` lacks the sections of `file` that are malformed. */
export function checkAuthSettings(settings: WrittenConfig, file: JsonObject, refuse: Refuse): void {
  const hasAuth = file.auth !== undefined;
  const hasBadCredentials = file.credentials !== undefined && !settings.credentials;
  if (settings.auth) checkSignIn(settings.auth, refuse);
  for (const [name, auth] of Object.entries(settings.credentials ?? {})) {
    checkRemoteAuth(auth, ['credentials', name], hasAuth, refuse);
  }
  for (const [name, { auth: written, command, headers = {} }] of Object.entries(settings.upstreams ?? {})) {
    const keys = ['upstreams', name, 'auth'];
    const auth = upstreamAuth(written, settings);
    if (typeof written === 'object') checkRemoteAuth(written, keys, hasAuth, refuse);
    else if (written && !auth && !hasBadCredentials) {
      const hint = didYouMean(written, ['host', ...Object.keys(settings.credentials ?? {})]) ?? 'Add it there.';
      // It is not quoted, since it may be a token that was meant for `headers`.
      refuse(keys, 'There is no such name under `credentials`.', hint);
    }
    if (!auth || auth === 'host') continue;
    if (command) {
      refuse(
        keys,
        'A token is sent in an HTTP header, so it cannot be sent to a `command`.',
        'Give it a secret in `env`.',
        'key',
      );
    }
    const header = authorizationHeaderIn(headers);
    if (header) refuse(['upstreams', name, 'headers', header], REPLACED_HEADER, 'Remove one of the two.', 'key');
  }
}

export const REPLACED_HEADER = 'The token from `auth` would replace this header.';

export function authorizationHeaderIn(headers: object): string | undefined {
  return Object.keys(headers).find((name) => name.toLowerCase() === 'authorization');
}

function checkSignIn(auth: AuthSettings, refuse: Refuse): void {
  for (const name of ['issuer', 'resource'] as const) {
    if (couldPass(auth[name], isIdentifierUrl)) continue;
    const message = `\`${name}\` must be an https URL with no user name, query or fragment.`;
    refuse(['auth', name], message, 'Start it with `https://`. Only a loopback address may use `http://`.');
  }
  for (const [index, grant] of auth.grants.entries()) checkGrant(grant, ['auth', 'grants', index], refuse);
  const known = scopesOfGrants(auth.grants);
  for (const [index, scope] of (auth.scopes ?? []).entries()) {
    const keys = ['auth', 'scopes', index];
    if (!isScope(scope)) refuse(keys, `${quoted(scope)} is not a single OAuth scope.`, SCOPE_HINT);
    else if (scope === 'offline_access') {
      refuse(keys, 'MCP does not let a server ask for `offline_access`.', 'Remove it. A client adds it by itself.');
    }
  }
  const asked = auth.scopes ?? [];
  const isNeverGranted = auth.grants.every(({ scope }) => scopesIn(scope).some((needed) => !asked.includes(needed)));
  if (auth.scopes && isNeverGranted && ![...asked, ...known].some(hasVariable)) {
    const hint = asked.flatMap((scope) => didYouMean(scope, known) ?? [])[0] ?? 'Add the scope of a grant.';
    refuse(['auth', 'scopes'], 'A client that asks for these scopes matches no grant, so it would see nothing.', hint);
  }
}

const SCOPE_HINT = 'A scope is printable ASCII with no space, `"` or `\\`.';

function checkGrant(grant: Grant, keys: Keys, refuse: Refuse): void {
  const scopes = scopesIn(grant.scope);
  if (grant.scope !== undefined && (scopes.length === 0 || !scopes.every(isScope))) {
    refuse([...keys, 'scope'], `${quoted(grant.scope)} is not an OAuth scope.`, SCOPE_HINT);
  }
  if (![grant.allow, grant.deny, grant.permissions].some((list) => list?.length)) {
    refuse(keys, 'This grant has no effect.', 'Give it `allow`, `deny` or `permissions`.');
  }
  for (const [index, glob] of (grant.allow ?? []).entries()) {
    if (/^[^:]*(?::read(?:,call)?)?$/.test(glob)) continue;
    const hint =
      'Write the glob alone to let the caller see and call the entries. Add `:read` to let the caller only see them.';
    refuse([...keys, 'allow', index], 'A grant can give only `read`, or `read,call`.', hint);
  }
  for (const [index, glob] of (grant.deny ?? []).entries()) {
    if (glob.includes(':'))
      refuse(
        [...keys, 'deny', index],
        '`deny` always takes away every action, so it cannot name one.',
        'Write the glob alone.',
      );
    else if (!hasVariable(glob) && !isOneGlob(glob)) {
      const hint = 'Give one item for each glob. For everything under a path, end it with `/**`.';
      refuse([...keys, 'deny', index], `${quoted(glob)} is not a single glob of paths.`, hint);
    }
  }
}

function checkRemoteAuth(auth: RemoteAuth, keys: Keys, hasAuth: boolean, refuse: Refuse): void {
  if (auth === 'host') return;
  if (Object.keys(auth).length !== 1) {
    refuse(
      keys,
      'Credentials must come from exactly one place.',
      'Give `clientCredentials` or `tokenExchange`.',
      'key',
    );
  } else if ('tokenExchange' in auth) {
    if (hasAuth) return;
    const message = "A token exchange needs the caller's token, and without `auth` no caller has one.";
    refuse([...keys, 'tokenExchange'], message, 'Add the `auth` section, or use `clientCredentials`.', 'key');
  } else if (!couldPass(auth.clientCredentials.tokenUrl, isSecureUrl)) {
    const hint = 'Start it with `https://`. Only a loopback address may use `http://`.';
    refuse([...keys, 'clientCredentials', 'tokenUrl'], '`tokenUrl` must be an https URL with no user name.', hint);
  }
}

/** Judges as much of a URL as is known before its variables are filled in. The gateway judges the rest. */
function couldPass(url: string, passes: (url: string) => boolean): boolean {
  if (url.search(VARIABLE) === 0) return true;
  return ['1', 'localhost'].some((value) => passes(url.replace(VARIABLE, value)));
}
