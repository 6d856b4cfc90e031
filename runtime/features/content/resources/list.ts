import type { View } from '../../../catalog/view.js';
import type { Core } from '../../../core/core.js';
import { checkedBlocks } from '../../../providers/content-blocks.js';
import { isObject } from '../../../shared/json.js';
import { callOnce, type Origin } from '../calls.js';
import { dataOf, loadCode, runCode } from '../code.js';
import { contentIn, defined, pageOf, versionsBy } from '../pages.js';
import type { ContentCall, ContentResult, ResourceEntry } from '../types.js';
import { variablesIn } from './uri.js';

async function resourcesIn(view: View): Promise<ResourceEntry[]> {
  return contentIn(await view.visible('offered')).filter((entry) => entry.kind === 'resource');
}

/** What a template's `list` gives is not part of it, since that would run the project's code for each open stream. */
export const versionOfResources = versionsBy(
  (entry) => entry.kind === 'resource' && [entry.uri, entry.size, listing(entry)],
);

/** The resources with a URI of their own, and those that templates list. */
export async function listResources(core: Core, view: View, cursor: unknown, origin: Origin): Promise<object> {
  const { items, ...rest } = await pageOf(await resourcesIn(view), cursor, async (entry) => {
    if (!entry.matcher) return [defined({ uri: entry.uri, ...listing(entry), size: entry.size })];
    if (entry.provider.kind === 'file' || !entry.provider.lists) return [];
    // Its code runs only after a step-up.
    if (!view.caller.may('call', entry.path)) return [];
    const listed = callOnce(core, view, entry, { ...origin, action: 'list', arguments: {} });
    // An upstream that is down must not take the whole list with it. The chain has logged the failure.
    const result = await (entry.provider.kind === 'upstream' ? listed.catch(() => undefined) : listed);
    return (result?.structuredContent?.resources ?? []) as object[];
  });
  return { resources: items, ...rest };
}

export async function listTemplates(view: View, cursor: unknown): Promise<object> {
  const { items, ...rest } = await pageOf(await resourcesIn(view), cursor, (entry) =>
    entry.matcher ? [defined({ uriTemplate: entry.uri, ...listing(entry) })] : [],
  );
  return { resourceTemplates: items, ...rest };
}

function listing({ wireName, title, description, mimeType, annotations, icons, _meta }: ResourceEntry): object {
  return { name: wireName, title, description, mimeType, annotations, icons, _meta };
}

/** The provider's step of a template's `list`. */
export function list(call: ContentCall<ResourceEntry>): Promise<ContentResult> {
  const { entry } = call;
  return runCode(call, async (_input, gateway) => {
    const handler = entry.provider.kind === 'handler' ? await loadCode(entry.provider) : undefined;
    return listResult(entry, await handler?.list?.(gateway));
  });
}

export function listResult(entry: ResourceEntry, returned: unknown): ContentResult {
  const data = dataOf(returned);
  const given = isObject(data) ? data.resources : data;
  if (!Array.isArray(given) || !given.every(isObject)) throw new Error('`list` must return a list of objects.');
  const resources = given.map(
    ({ uri, name = uri, title, description, mimeType = entry.mimeType, size, annotations }) => {
      // A client would get "not found" for it.
      if (typeof uri !== 'string' || !entry.matcher || !variablesIn(uri, entry.matcher))
        throw new Error(`\`list\` gave the URI ${JSON.stringify(uri)}, which does not fit ${entry.uri}.`);
      if (size !== undefined && typeof size !== 'number') throw new Error(`The \`size\` of ${uri} must be a number.`);
      return defined({ uri, name, title, description, mimeType, size, annotations }) as (typeof given)[number];
    },
  );
  // A link has the members of a listed resource.
  checkedBlocks(
    resources.map((resource) => ({ type: 'resource_link', ...resource })),
    '`list`',
  );
  return { content: [], structuredContent: { resources } };
}
