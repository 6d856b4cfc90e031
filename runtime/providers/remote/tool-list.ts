import { isObject, type JsonObject } from '../../shared/json.js';
import { Failure } from './failure.js';

const MAX_LISTED = 20_000;

/** Every page, as the server sent it: the SDK's `listTools` refuses the whole list for one odd schema. */
export async function listAll(ask: (params: JsonObject) => Promise<JsonObject>): Promise<JsonObject[]> {
  let tools: JsonObject[] = [];
  const cursors = new Set<string>();
  for (let cursor: string | undefined; ; ) {
    const { tools: listed, nextCursor } = await ask(cursor === undefined ? {} : { cursor }).catch(
      (error: Failure): JsonObject => {
        if (cursor === '' && isRefusal(error)) return { tools: [], nextCursor: null };
        throw error;
      },
    );
    if (!Array.isArray(listed)) throw new Failure('tool_error', 'answered tools/list without a list of tools');
    const page = listed.filter(isObject);
    // An empty cursor is as opaque as any other, but a server that means "the end" by it starts again or refuses it.
    if (cursor === '') {
      const names = new Set(tools.map(({ name }) => name));
      const isRepeat = page.length > 0 ? page.every(({ name }) => names.has(name)) : cursors.has(nextCursor as string);
      if (isRepeat) return tools;
    }
    tools = tools.concat(page);
    if (tools.length > MAX_LISTED) throw new Failure('tool_error', 'lists more than the limit of 20,000 tools');
    if (typeof nextCursor !== 'string') return tools;
    if (nextCursor !== '' && cursors.has(nextCursor)) {
      throw new Failure('tool_error', 'repeats a page of its tool list without end');
    }
    cursors.add(nextCursor);
    cursor = nextCursor;
  }
}

function isRefusal({ options: { rpcCode, status } }: Failure): boolean {
  return rpcCode !== undefined || status === 400 || status === 422 || status === 500;
}
