import type { Inventory } from './inventory.js';
import type { Outcome } from './outcome.js';
import type { Remote } from './remote.js';

/** An id can be altered, but a URI cannot, since results and prompts link to it. So the project's resource keeps it. */
export function clashOf({ kind, name }: Remote, { otherResources }: Inventory): Outcome | undefined {
  const rival = kind === 'resource' ? otherResources.rivalOf(name) : undefined;
  return rival && { name, status: 'skipped', note: `the resource ${rival.owner} already serves this URI` };
}
