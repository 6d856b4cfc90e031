import type { Catalog } from '../../../catalog/catalog.js';
import type { View } from '../../../catalog/view.js';
import type { Visibility } from '../../../identity/caller.js';
import type { JsonObject } from '../../../shared/json.js';
import { memoise } from '../../../shared/lazy.js';
import { contentIn } from '../pages.js';
import type { ResourceEntry } from '../types.js';
import { variablesIn } from './uri.js';

/** A longer URI matches no template. */
export const MAX_URI_LENGTH = 8192;

const indexOf = memoise(({ entries }: Catalog) => {
  const byUri = new Map<string, ResourceEntry>();
  const byPrefix = new Map<string, ResourceEntry[]>();
  for (const entry of contentIn(entries)) {
    if (entry.kind !== 'resource') continue;
    if (!entry.matcher) byUri.set(entry.uri, entry);
    else if (!byPrefix.get(entry.matcher.prefix)?.push(entry)) byPrefix.set(entry.matcher.prefix, [entry]);
  }
  // Some clients parse a listed URI and send its normal form, as `file://readme/` for `file://readme`.
  for (const [uri, entry] of [...byUri]) {
    const normal = URL.canParse(uri) ? new URL(uri).href : uri;
    if (!byUri.has(normal)) byUri.set(normal, entry);
  }
  const lengths = [...new Set(Array.from(byPrefix.keys(), ({ length }) => length))].sort((a, b) => b - a);
  return { byUri, byPrefix, lengths };
});

interface Match {
  readonly entry: ResourceEntry;
  readonly variables: JsonObject;
}

/** A resource that the caller does not see is passed over, exactly as if it were not there. */
export async function findResource(view: View, uri: string, visibility: Visibility): Promise<Match | undefined> {
  for (const match of grantedMatches(view, uri, visibility)) if (await view.sees(match.entry, visibility)) return match;
  return undefined;
}

/** The fixed URI first. No `checkAccess` is asked. */
export function* grantedMatches({ catalog, caller }: View, uri: string, visibility: Visibility): Generator<Match> {
  const { byUri, byPrefix, lengths } = indexOf(catalog);
  const exact = byUri.get(uri);
  if (exact && caller.isGranted(exact, visibility)) yield { entry: exact, variables: {} };
  if (uri.length > MAX_URI_LENGTH) return;
  for (const length of lengths.filter((each) => each <= uri.length)) {
    for (const entry of byPrefix.get(uri.slice(0, length)) ?? []) {
      const variables = entry.matcher && caller.isGranted(entry, visibility) && variablesIn(uri, entry.matcher);
      if (variables) yield { entry, variables };
    }
  }
}
