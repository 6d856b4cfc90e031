import { isObject, type JsonObject, valueAt } from '../../shared/json.js';
import { Failure } from './failure.js';

const MAX_LISTED = 20_000;

/** By the key of each list in its result. `id` is the member that tells two items apart. */
export const LISTS = {
  tools: { method: 'tools/list', capability: 'tools', noun: 'tool', id: 'name' },
  resources: { method: 'resources/list', capability: 'resources', noun: 'resource', id: 'uri' },
  resourceTemplates: {
    method: 'resources/templates/list',
    capability: 'resources',
    noun: 'template',
    id: 'uriTemplate',
  },
  prompts: { method: 'prompts/list', capability: 'prompts', noun: 'prompt', id: 'name' },
} as const;

export type ListName = keyof typeof LISTS;

/** Every page, as the server sent it: the SDK's `listTools` refuses the whole list for one odd schema. */
export async function listAll(
  key: ListName,
  ask: (method: string, params: JsonObject) => Promise<JsonObject>,
): Promise<JsonObject[]> {
  const { method, noun, id } = LISTS[key];
  let items: JsonObject[] = [];
  const cursors = new Set<string>();
  for (let cursor: string | undefined; ; ) {
    const { [key]: listed, nextCursor } = await ask(method, cursor === undefined ? {} : { cursor }).catch(
      (error: Failure): JsonObject => {
        if (cursor === '' && isRefusal(error)) return { [key]: [], nextCursor: null };
        throw error;
      },
    );
    if (!Array.isArray(listed)) throw new Failure('tool_error', `answered ${method} without a list of ${noun}s`);
    const page = listed.filter(isObject);
    // An empty cursor is as opaque as any other, but a server that means "the end" by it starts again or refuses it.
    if (cursor === '') {
      const seen = new Set(items.map((item) => item[id]));
      const isRepeat = page.length > 0 ? page.every((item) => seen.has(item[id])) : cursors.has(nextCursor as string);
      if (isRepeat) return items;
    }
    items = items.concat(page);
    if (items.length > MAX_LISTED) throw new Failure('tool_error', `lists more than the limit of 20,000 ${noun}s`);
    if (typeof nextCursor !== 'string') return items;
    if (nextCursor !== '' && cursors.has(nextCursor)) {
      throw new Failure('tool_error', `repeats a page of its ${noun} list without end`);
    }
    cursors.add(nextCursor);
    cursor = nextCursor;
  }
}

/** The URI of a listed tool's MCP App. Servers from before the extension's release use the second key. */
export function appUriOf({ _meta }: JsonObject): string | undefined {
  const uri = valueAt(_meta, ['ui', 'resourceUri']) ?? valueAt(_meta, ['ui/resourceUri']);
  return typeof uri === 'string' ? uri : undefined;
}

function isRefusal({ options: { rpcCode, status } }: Failure): boolean {
  return rpcCode !== undefined || status === 400 || status === 422 || status === 500;
}
