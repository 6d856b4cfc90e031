import { commonUri } from '../../config/uri-overlap.js';
import { parseUriTemplate } from '../../config/uri-template.js';
import type { Inventory } from './inventory.js';
import type { Outcome } from './outcome.js';
import type { Remote } from './remote.js';

/** An id can be altered, but a URI cannot, since results and prompts link to it. So the project's resource keeps it. */
export function clashOf({ kind, name }: Remote, { otherResources }: Inventory): Outcome | undefined {
  const parsed = kind === 'resource' && parseUriTemplate(name);
  if (!parsed || !('parts' in parsed)) return undefined;
  const other = otherResources.find(
    ({ uri, template }) =>
      uri === name || (template && uri.includes('{') && name.includes('{') && commonUri(parsed, template)),
  );
  return other && { name, status: 'skipped', note: `the resource ${other.path} already serves this URI` };
}
