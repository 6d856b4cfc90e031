import { fieldsOf } from '../common-entry.js';
import { checkTexts } from '../common-rules.js';
import type { EntryKind } from '../kind.js';
import { lowerResource } from './lower.js';
import { type Resource, resourcesOf } from './resource.js';

export const resource: EntryKind = {
  fields: fieldsOf('resource'),
  fieldCodes: { uri: 'uri-invalid' },
  lower: lowerResource,
  check: (entry: Resource, config, report) => checkTexts(entry, config, report),
  async checkAll(entries, config, report, workspace) {
    if (entries.length > 0)
      await (await import('./check.js')).checkResources(resourcesOf(entries), config, report, workspace);
  },
  emit: async (entries, config, report) =>
    entries.length > 0 ? (await import('./emit.js')).emitResources(resourcesOf(entries), config, report) : { view: {} },
};
