import type { Comparison } from '../../compare/entry-changes.js';
import { argumentChanges, COMMON_ENTRY, type CommonCatalogEntry, commonChanges } from '../common-diff.js';

export const promptComparison: Comparison = {
  list: 'prompts',
  schema: COMMON_ENTRY,
  changes: (before: CommonCatalogEntry, after: CommonCatalogEntry) => [
    ...commonChanges('prompt', before, after),
    ...argumentChanges(before, after),
  ],
};
