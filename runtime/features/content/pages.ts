import type { Selection } from '../../catalog/catalog.js';
import type { View } from '../../catalog/view.js';
import { versionOfList } from '../../core/list-version.js';
import { GatewayError } from '../../shared/errors.js';
import { tryParseJson } from '../../shared/json.js';
import { memoise } from '../../shared/lazy.js';
import type { ContentEntry } from './types.js';

/** Large, because some clients read only the first page. */
const PAGE_SIZE = 500;

export const contentIn = memoise((selection: Selection) =>
  selection
    .filter((entry): entry is ContentEntry => entry.kind === 'resource' || entry.kind === 'prompt')
    .sort((left, right) => (left.path < right.path ? -1 : 1)),
);

/** Gives a text that changes with the listings of a selection's entries, and is empty if it has none of this kind. */
export function versionsBy(listingOf: (entry: ContentEntry) => object | false): (view: View) => Promise<string> {
  const versionOf = memoise((selection: Selection) => {
    const listings = contentIn(selection).map(listingOf).filter(Boolean);
    return listings.length === 0 ? '' : versionOfList(JSON.stringify(listings));
  });
  return async (view) => versionOf(await view.visible('offered'));
}

/**
 * A cursor is a path and a position among that entry's items. So any replica can go on from it, and an entry that
 * comes or goes between two pages moves no other.
 */
export async function pageOf<Kind extends ContentEntry>(
  entries: readonly Kind[],
  cursor: unknown,
  itemsOf: (entry: Kind) => readonly object[] | Promise<readonly object[]>,
): Promise<{ items: object[]; nextCursor?: string }> {
  const [firstPath, skipped] = cursor === undefined ? ['', 0] : positionOf(cursor);
  const items: object[] = [];
  for (const entry of entries) {
    if (entry.path < firstPath) continue;
    const own = await itemsOf(entry);
    for (let at = entry.path === firstPath ? skipped : 0; at < own.length; at++) {
      if (items.length === PAGE_SIZE)
        return { items, nextCursor: Buffer.from(JSON.stringify([entry.path, at])).toString('base64url') };
      items.push(own[at] as object);
    }
  }
  return { items };
}

function positionOf(cursor: unknown): [path: string, skipped: number] {
  const parsed = typeof cursor === 'string' && tryParseJson(Buffer.from(cursor, 'base64url').toString());
  const [path, skipped] = Array.isArray(parsed) ? parsed : [];
  if (typeof path === 'string' && Number.isSafeInteger(skipped) && Number(skipped) >= 0) return [path, Number(skipped)];
  throw new GatewayError('invalid_argument', 'The cursor is not one that this list gave. Start again without it.');
}

/** Without the members that are undefined, which a transport in the same process would pass on. */
export function defined<Fields extends object>(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields;
}
