// What a key may do, as people write it in flags and in the fields of a request.
import { ACTIONS, type Action, type Scope } from '../../identity/caller.js';
import { DEVICE_ID } from '../../shared/contract.js';
import { UsageError } from '../../shared/errors.js';
import { trimSlashes } from '../../shared/paths.js';
import { parseRate } from '../../shared/rate.js';
import type { KeyChanges, KeyRecord } from '../../store/store.js';

/** Each field given replaces its own value. Null or an empty text clears it. */
export interface Grant {
  readonly allow?: readonly string[];
  readonly deny?: readonly string[];
  readonly permissions?: readonly string[];
  readonly device?: string | null;
  readonly expires?: string | null;
  readonly rate?: string | null;
  readonly operator?: boolean;
}

/** What a message puts before a field's name. */
export type Dashes = '--' | '';

type NewKey = Omit<KeyRecord, 'id' | 'createdAt'>;

export function isEmpty(grant: Grant): boolean {
  return Object.values(grant).every((value) => value === undefined);
}

export function newKeyOf(name: string, grant: Grant, dashes: Dashes): NewKey {
  if (name.trim() === '') throw new UsageError('A key needs a name, such as that of the client that will use it.');
  const { scopes = [], permissions = [], device, expiresAt, rate, operator } = changesOf(grant, [], dashes);
  const limits = { device: device ?? undefined, expiresAt: expiresAt ?? undefined, rate: rate ?? undefined };
  return { name, scopes, permissions, ...limits, operator };
}

export function changesOf(grant: Grant, current: readonly Scope[], dashes: Dashes): KeyChanges {
  const { allow, deny, permissions, device, expires, rate, operator } = grant;
  if (device && !DEVICE_ID.test(device)) {
    throw new UsageError(`No tool can have the device "${device}". Give the id from the tool's \`device\` field.`);
  }
  if (rate && !parseRate(rate)) {
    throw new UsageError(
      `${dashes}rate '${rate}' is not a rate. Write a number of calls per s, min, h or day, as in 100/min.`,
    );
  }
  const scopesOf = (effect: Scope['effect'], texts: readonly string[] | undefined): Scope[] =>
    texts ? parseScopes(effect, texts, dashes) : current.filter((scope) => scope.effect === effect);
  return {
    scopes: (allow ?? deny) && [...scopesOf('allow', allow), ...scopesOf('deny', deny)],
    // Writing back a list that has changed since it was read could undo someone's denial.
    basedOnScopes: Boolean(allow) === Boolean(deny) ? undefined : current,
    permissions: permissions && [...new Set(permissions.filter(Boolean))],
    device: device === '' ? null : device,
    expiresAt: typeof expires === 'string' ? parseExpiry(expires, Date.now(), dashes) : expires,
    rate: rate === '' ? null : rate,
    operator,
  };
}

export function idleWarnings({ scopes, device, operator }: NewKey, dashes: Dashes): string[] {
  const allowed = new Set(scopes.flatMap(({ effect, actions }) => (effect === 'allow' ? actions : [])));
  if (allowed.size === 0 && device === undefined && !operator) {
    return [`The key allows nothing. Grant it paths with ${dashes}allow 'GLOB:read,call'.`];
  }
  const isMute = allowed.has('call') && !allowed.has('read');
  return isMute ? ['The key can call nothing, because a call needs read as well as call.'] : [];
}

/** With no actions named, a grant is the usual pair and a denial is total. An empty text is no scope. */
export function parseScopes(effect: Scope['effect'], texts: readonly string[], dashes: Dashes = '--'): Scope[] {
  return texts.filter(Boolean).map((text) => {
    const refuse = (problem: string): UsageError =>
      new UsageError(`${dashes}${effect} '${text}': ${problem} Write GLOB:ACTIONS, as in 'billing/**:read,call'.`);
    const [written = '', actionList, ...extra] = text.split(':');
    if (extra.length > 0)
      throw refuse(`There is more than one colon. ${dashes ? 'Repeat the flag' : 'Give one item'} for each scope.`);
    const glob = trimSlashes(written.trim());
    for (const segment of glob.split('/')) {
      if (!/^[\w.*-]+$/.test(segment) || /^\.\.?$/.test(segment)) {
        throw refuse('A glob is segments of letters, digits and . _ - * with one slash between them.');
      }
      if (segment !== '**' && segment.includes('**')) throw refuse('** must be a whole segment.');
    }
    // It reads as a folder, and a denial that matched one tool alone would leave the rest open.
    if (written.trim().endsWith('/') && !glob.endsWith('**')) {
      throw refuse(`A glob does not end in a slash. For everything under ${glob}, use '${glob}/**'.`);
    }
    const named = actionList?.split(',').map((action) => action.trim());
    const unknown = named?.find((action) => !ACTIONS.includes(action as Action));
    if (unknown !== undefined) throw refuse(`"${unknown}" is not one of ${ACTIONS.join(', ')}.`);
    const implied = effect === 'deny' ? ACTIONS : ['read', 'call'];
    return { effect, glob, actions: ACTIONS.filter((action) => (named ?? implied).includes(action)) };
  });
}

const UNIT_SECONDS: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/;

/** Milliseconds since the epoch, or null for `never`. */
export function parseExpiry(text: string, now = Date.now(), dashes: Dashes = '--'): number | null {
  if (text === 'never') return null;
  const [, count, unit = ''] = /^(\d+)([smhdw])$/.exec(text) ?? [];
  const day = ISO_TIME.exec(text)?.[1];
  // `Date` takes 30 February for a day in March.
  const isRealDay = day !== undefined && new Date(day).toJSON()?.startsWith(day);
  const time = new Date(isRealDay ? text : now + Number(count) * Number(UNIT_SECONDS[unit]) * 1000).getTime();
  if (Number.isNaN(time)) {
    throw new UsageError(
      `${dashes}expires '${text}' is not a time. Write a span (90s, 15m, 12h, 30d, 4w), a date (2031-01-31), ` +
        'a time with its zone (2031-01-31T12:00Z), or never.',
    );
  }
  if (time <= now)
    throw new UsageError(`${dashes}expires '${text}' is not in the future. To end a key now, revoke it.`);
  return time;
}
