import type { Json } from '../../../runtime/shared/json.js';
import { change, type EntryChange } from '../../compare/change.js';
import type { Comparison } from '../../compare/entry-changes.js';
import {
  argumentChanges,
  COMMON_ENTRY,
  type CommonCatalogEntry,
  commonChanges,
  harmlessChanges,
} from '../common-diff.js';

type CatalogResource = CommonCatalogEntry & { uri: string; mimeType?: string; size?: Json; annotations?: Json };

export const resourceComparison: Comparison = {
  list: 'resources',
  schema: {
    ...COMMON_ENTRY,
    required: [...COMMON_ENTRY.required, 'uri'],
    properties: { ...COMMON_ENTRY.properties, uri: { type: 'string' }, mimeType: { type: 'string' } },
  },
  changes: (before: CatalogResource, after: CatalogResource) => [
    ...commonChanges('resource', before, after),
    ...uriChanges(before, after),
    ...mediaTypeChanges(before.mimeType, after.mimeType),
    ...harmlessChanges(before, after, ['size', 'annotations']),
  ],
};

/** A change to the query alone is a change of arguments. */
function uriChanges(before: CatalogResource, after: CatalogResource): EntryChange[] {
  const withoutQuery = ({ uri }: CatalogResource): string => uri.replace(/\{\?.*/, '');
  const changed = (message: string) => change('breaking', 'uri-changed', 'uri', message, before.uri, after.uri);
  if (withoutQuery(before) !== withoutQuery(after)) return [changed('Clients know the resource by its old URI.')];
  const becameTemplate = !before.uri.includes('{') && after.uri.includes('{');
  return becameTemplate
    ? [changed('Clients no longer find it in the list of resources.')]
    : argumentChanges(before, after);
}

function mediaTypeChanges(before: string | undefined, after: string | undefined): EntryChange[] {
  if (before === after) return [];
  const [impact, message] = before
    ? (['breaking', 'Clients expect the old type of content.'] as const)
    : (['compatible', 'The type of its content is now stated.'] as const);
  return [change(impact, 'mime-type-changed', 'mimeType', message, before, after)];
}
