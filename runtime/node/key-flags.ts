import { ACTIONS, type Action, type Scope } from '../identity/caller.js';
import { UsageError } from '../shared/errors.js';
import { trimSlashes } from '../shared/paths.js';

/** With no actions named, a grant is the usual pair and a denial is total. An empty text is no scope. */
export function parseScopes(effect: Scope['effect'], texts: readonly string[]): Scope[] {
  return texts.filter(Boolean).map((text) => {
    const refuse = (problem: string): UsageError =>
      new UsageError(`--${effect} '${text}': ${problem} Write GLOB:ACTIONS, as in 'billing/**:read,call'.`);
    const [written = '', actionList, ...extra] = text.split(':');
    if (extra.length > 0) throw refuse('There is more than one colon. Repeat the flag for each scope.');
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

export function formatScope({ glob, actions }: Scope): string {
  return `${glob}:${actions.join(',')}`;
}

const UNIT_SECONDS: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/;

/** Milliseconds since the epoch, or null for `never`. */
export function parseExpiry(text: string, now = Date.now()): number | null {
  if (text === 'never') return null;
  const [, count, unit = ''] = /^(\d+)([smhdw])$/.exec(text) ?? [];
  const day = ISO_TIME.exec(text)?.[1];
  // `Date` takes 30 February for a day in March.
  const isRealDay = day !== undefined && new Date(day).toJSON()?.startsWith(day);
  const time = new Date(isRealDay ? text : now + Number(count) * Number(UNIT_SECONDS[unit]) * 1000).getTime();
  if (Number.isNaN(time)) {
    throw new UsageError(
      `--expires '${text}' is not a time. Write a span (90s, 15m, 12h, 30d, 4w), a date (2031-01-31), ` +
        'a time with its zone (2031-01-31T12:00Z), or never.',
    );
  }
  if (time <= now) throw new UsageError(`--expires '${text}' is not in the future. To end a key now, revoke it.`);
  return time;
}
