// Holds `auth` and `credentials` against the entries and the host module that the project really has.
import { matchesGlob } from '../../runtime/shared/glob.js';
import { readAllow } from '../../runtime/shared/oauth.js';
import { trimSlashes } from '../../runtime/shared/paths.js';
import type { HostInterface } from '../../runtime/shared/registry.js';
import { hasVariable } from '../config/auth.js';
import type { Config } from '../config/config.js';
import type { Report } from '../diagnostics/finding.js';
import { didYouMean } from '../diagnostics/suggest.js';
import { quoted } from '../diagnostics/wording.js';
import type { Entry } from '../model/entry.js';
import { locate } from '../model/places.js';
import { globHint } from './glob-hint.js';

export function checkGrants({ auth, written }: Config, entries: readonly Entry[], report: Report): void {
  if (!auth) return;
  const paths = entries.map(({ path }) => path);
  const used = [...new Set(entries.flatMap(({ permissions }) => permissions))];
  for (const [index, grant] of auth.grants.entries()) {
    const spanOf = (list: string, at: number) => locate(written, ['auth', 'grants', index, list, at])?.value;
    for (const list of ['allow', 'deny'] as const) {
      for (const [at, text] of (grant[list] ?? []).entries()) {
        const glob = trimSlashes(readAllow(text).glob);
        if (hasVariable(glob) || paths.some((path) => matchesGlob(glob, path))) continue;
        const message = `${quoted(glob)} matches no entry, so it ${list === 'allow' ? 'allows' : 'denies'} nothing.`;
        report({ code: 'grant-unmatched', message, hint: globHint(glob, entries), span: spanOf(list, at) });
      }
    }
    for (const [at, permission] of (grant.permissions ?? []).entries()) {
      if (hasVariable(permission) || used.includes(permission)) continue;
      const message = `No entry needs the permission ${quoted(permission)}.`;
      const hint = didYouMean(permission, used);
      report({ code: 'grant-permission-unused', message, hint, span: spanOf('permissions', at) });
    }
  }
}

export function checkHostHooks(config: Config, host: HostInterface | undefined, report: Report): void {
  const { auth, credentials = {}, upstreams, written } = config;
  if (auth && host?.authenticates) {
    const message = "The host module's `authenticate` decides who every caller is, so `auth` would never be used.";
    report({ code: 'config-invalid', message, hint: 'Keep one of them.', span: locate(written, ['auth'])?.key });
  }
  if (host?.givesCredentials) return;
  const uses = [
    ...Object.keys(credentials).flatMap((name) => (credentials[name] === 'host' ? [['credentials', name]] : [])),
    ...upstreams.flatMap(({ name, auth }) => (auth === 'host' ? [['upstreams', name, 'auth']] : [])),
  ];
  for (const keys of uses) {
    const message = 'These credentials come from the host module, which has no `credentials` hook.';
    const hint = 'Add `credentials(upstream, account, context)` to `defineHost` in toolwright.host.ts.';
    report({ code: 'credentials-missing', message, hint, span: locate(written, keys)?.value });
  }
}
