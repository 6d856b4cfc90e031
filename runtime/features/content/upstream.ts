// The provider's step for a resource or a prompt that another MCP server serves.

import type { Catalog } from '../../catalog/catalog.js';
import type { View } from '../../catalog/view.js';
import type { Core } from '../../core/core.js';
import { readBlock } from '../../providers/remote/answer.js';
import { Failure } from '../../providers/remote/failure.js';
import { passableMeta } from '../../providers/remote/protocol.js';
import type { Visit } from '../../providers/upstream.js';
import { notFound } from '../../shared/errors.js';
import { isObject, type Json, type JsonObject, valueAt } from '../../shared/json.js';
import { memoise } from '../../shared/lazy.js';
import { INVALID_PARAMS, METHOD_NOT_FOUND, RESOURCE_NOT_FOUND } from '../../shared/protocol.js';
import type { UpstreamProvider } from '../../shared/registry.js';
import { upstreamsOf } from '../tools/upstreams.js';
import { contentIn, defined } from './pages.js';
import { uriOfCall } from './resources/read.js';
import { decoded, variablesIn } from './resources/uri.js';
import type { ContentCall, ContentResult, PromptEntry, ResourceEntry } from './types.js';

/** A server that parses the URI resolves a `.` or `..` segment and drops these controls, so it may leave the template. */
const ESCAPE = /(?:^|[/\\])\.\.?(?:[/\\?#]|[\p{Cc} ]*$)|[\t\n\r]/u;

/** As it is written, as a URL parser gives it back, and decoded. */
function spellingsOf(uri: string): string[] {
  const parsed = URL.canParse(uri) ? new URL(uri).href : uri;
  return [uri, parsed, decoded(parsed) ?? parsed];
}

const fixedUrisIn = memoise(
  ({ entries }: Catalog) =>
    new Set(
      contentIn(entries).flatMap((entry) =>
        entry.kind === 'resource' && !entry.matcher ? spellingsOf(entry.uri) : [],
      ),
    ),
);

/** One request's lists by upstream, so that its templates share a reading. */
const listsFor = memoise((_view: View) => new Map<string | undefined, Promise<JsonObject[]>>());

/**
 * Whether a template may pass this URI on. The upstream knows nothing of the gateway's entries, so it would answer for
 * a fixed resource that is hidden from the caller.
 */
export function isPassable(catalog: Catalog, { matcher }: ResourceEntry, uri: string): boolean {
  if (!matcher) return true;
  const variables = variablesIn(uri, matcher);
  if (!variables || matcher.groups.some((name) => ESCAPE.test(String(variables[name])))) return false;
  return !spellingsOf(uri).some((spelling) => fixedUrisIn(catalog).has(spelling));
}

export function provideFromUpstream(core: Core, call: ContentCall): Promise<ContentResult> {
  if (call.request.action === 'list') return list(core, call as ContentCall<ResourceEntry>);
  return call.entry.kind === 'resource'
    ? read(core, call as ContentCall<ResourceEntry>)
    : get(core, call as ContentCall<PromptEntry>);
}

/** An upstream that has no completion gives none. */
export function completeFromUpstream(
  core: Core,
  call: ContentCall,
  argument: JsonObject,
  others: JsonObject,
): Promise<ContentResult> {
  const { entry } = call;
  const ref: JsonObject =
    entry.kind === 'prompt'
      ? { type: 'ref/prompt', name: providerOf(call).remoteName }
      : { type: 'ref/resource', uri: entry.uri };
  return visit(core, call, async ({ ask }) => {
    const params = { ref, argument, context: { arguments: others } };
    const { completion } = await ask('completion/complete', params).catch((failure: Failure): JsonObject => {
      const { rpcCode } = failure.options;
      if (rpcCode !== METHOD_NOT_FOUND && rpcCode !== INVALID_PARAMS) throw failure;
      return { completion: { values: [] } };
    });
    const { values, total, hasMore } = isObject(completion) ? completion : ({} as JsonObject);
    const texts = listIn(values, 'values').filter((value) => typeof value === 'string');
    const counts = { ...(Number.isInteger(total) && { total }), ...(hasMore === true && { hasMore }) };
    return { content: [], structuredContent: { values: texts, ...counts } as JsonObject };
  });
}

async function read(core: Core, call: ContentCall<ResourceEntry>): Promise<ContentResult> {
  const { entry } = call;
  const uri = uriOfCall(call);
  if (!isPassable(call.view.catalog, entry, uri)) throw notFound(uri);
  return visit(core, call, async ({ ask }) => {
    const { contents } = await ask('resources/read', { uri }).catch((failure: Failure) => {
      const { rpcCode } = failure.options;
      throw rpcCode === RESOURCE_NOT_FOUND || rpcCode === INVALID_PARAMS ? notFound(uri) : failure;
    });
    const content = listIn(contents, 'contents').map((part) => {
      const given = isObject(part) ? part : {};
      const resource = defined({ ...given, _meta: passableMeta(given._meta) ?? entry._meta }) as JsonObject;
      return readBlock({ type: 'resource', resource });
    });
    return { content };
  });
}

function get(core: Core, call: ContentCall<PromptEntry>): Promise<ContentResult> {
  return visit(core, call, async ({ ask }) => {
    const params = { name: providerOf(call).remoteName, arguments: call.input };
    const answer = await ask('prompts/get', params).catch((failure: Failure) => {
      throw failure.options.rpcCode === INVALID_PARAMS ? new Failure('invalid_argument', failure.message) : failure;
    });
    const messages = listIn(answer.messages, 'messages').flatMap((message) => {
      const role = valueAt(message, ['role']);
      if (role !== 'user' && role !== 'assistant') throw notValid('a message has no role');
      // Some servers give a message several blocks, which MCP does not allow.
      return [valueAt(message, ['content']) ?? null].flat().map((block) => ({ role, content: readBlock(block) }));
    });
    const description = typeof answer.description === 'string' ? answer.description : call.entry.description;
    return { content: [], structuredContent: { description, messages: messages as unknown as Json } };
  });
}

async function list(core: Core, call: ContentCall<ResourceEntry>): Promise<ContentResult> {
  const { entry, view } = call;
  const { upstream } = providerOf(call);
  const lists = listsFor(view);
  const reading = lists.get(upstream) ?? visit(core, call, ({ list }) => list('resources'));
  lists.set(upstream, reading);
  const resources = (await reading).flatMap((listed) => {
    const { uri, name } = listed;
    if (typeof uri !== 'string' || !isPassable(view.catalog, entry, uri)) return [];
    // A link has the members of a listed resource.
    const link = readBlock({ ...listed, name: typeof name === 'string' ? name : uri, type: 'resource_link' });
    const { type: _type, ...resource } = link;
    return resource as JsonObject;
  });
  return { content: [], structuredContent: { resources } };
}

function providerOf({ entry }: ContentCall): UpstreamProvider {
  return entry.provider as UpstreamProvider;
}

function visit<Result>(core: Core, call: ContentCall, work: (visit: Visit) => Promise<Result>): Promise<Result> {
  const { upstream } = providerOf(call);
  return upstreamsOf(core).use(
    call.view,
    upstream,
    (pool, credentials, recipient) => pool.visit(call, upstream, { credentials, recipient }, work),
    call,
  );
}

function listIn(value: Json | undefined, name: string): Json[] {
  if (!Array.isArray(value)) throw notValid(`it has no list of ${name}`);
  return value;
}

function notValid(reason: string): Failure {
  return new Failure('result_unknown', `sent a result that is not valid MCP: ${reason}`);
}
