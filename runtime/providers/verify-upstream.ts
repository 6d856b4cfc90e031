import { UriTemplate } from '@modelcontextprotocol/sdk/shared/uriTemplate.js';
import { type JsonObject, valueAt } from '../shared/json.js';
import type { Registry, RegistryTool, Upstream, UpstreamProvider } from '../shared/registry.js';
import type { RegistryPrompt, RegistryResource } from '../shared/registry-kinds.js';
import { type ListingOptions, type Lists, listOnce } from './remote/listing.js';
import { appUriOf, type ListName } from './remote/lists.js';

const TIMEOUT_MS = 30_000;
const FIX = 'Run `toolwright import` again, or correct the manifest.';

/** Reads an upstream's lists, and gives what would make a request for one of these entries fail. */
export async function verifyUpstream(
  upstream: Upstream,
  { tools, resources, prompts }: Required<Pick<Registry, 'tools' | 'resources' | 'prompts'>>,
  options: Omit<ListingOptions, 'timeoutMs'>,
  needsCaller: boolean,
): Promise<string[]> {
  const names: ListName[] = ['tools'];
  if (resources.length > 0) names.push('resources', 'resourceTemplates');
  if (prompts.length > 0) names.push('prompts');
  const listed = await listOnce(upstream, names, { ...options, timeoutMs: TIMEOUT_MS });
  // With no caller at hand, a 401 is all that such an upstream can show of being there.
  if ('failure' in listed) return needsCaller && listed.isUnauthorized ? [] : [listed.failure.join('\n')];
  return [
    ...compareByName(tools, listed.tools, compareTool),
    ...compareResources(resources, listed, listed.offered.includes('resources')),
    ...compareByName(prompts, listed.prompts, comparePrompt),
  ].map((problem) => listed.secrets.redactDistinctive(problem));
}

function compareByName<Own extends RegistryTool | RegistryPrompt>(
  entries: readonly Own[],
  listed: readonly JsonObject[],
  compare: (entry: Own, name: string, remote: JsonObject | undefined) => string[],
): string[] {
  const byName = new Map(listed.map((remote) => [remote.name, remote]));
  return entries.flatMap((entry) => {
    const { remoteName } = entry.provider as UpstreamProvider;
    return compare(entry, remoteName, byName.get(remoteName));
  });
}

/** A server need not list its Apps, what its templates match, or what a session makes as it goes. */
function compareResources(resources: readonly RegistryResource[], lists: Lists, isOffered: boolean): string[] {
  const templates = lists.resourceTemplates.map(({ uriTemplate }) => String(uriTemplate));
  const named = new Set([...lists.resources.map(({ uri }) => uri), ...templates, ...lists.tools.map(appUriOf)]);
  const isServed = ({ uri, matcher, provider }: RegistryResource): boolean =>
    named.has(uri) ||
    (matcher && isOffered && 'lists' in provider && provider.lists) ||
    templates.some((template) => matches(template, uri));
  return resources
    .filter((resource) => !isServed(resource))
    .map(({ uri, path }) => `It does not list "${uri}", which the resource "${path}" reads. ${FIX}`);
}

function matches(template: string, uri: string): boolean {
  try {
    return new UriTemplate(template).match(uri) !== null;
  } catch {
    return false;
  }
}

function comparePrompt(
  { path, arguments: own }: RegistryPrompt,
  name: string,
  remote: JsonObject | undefined,
): string[] {
  if (!remote) return [`It does not list "${name}", which the prompt "${path}" gets. ${FIX}`];
  return [remote.arguments ?? []]
    .flat()
    .flatMap((argument) => (valueAt(argument, ['required']) === true ? [valueAt(argument, ['name'])] : []))
    .filter((key) => !own.some((argument) => argument.name === key))
    .map((key) => `Its "${name}" requires the argument ${JSON.stringify(key)}, which "${path}" lacks. ${FIX}`);
}

function compareTool({ path, inputSchema }: RegistryTool, name: string, remote: JsonObject | undefined): string[] {
  if (!remote) return [`It does not list "${name}", which the tool "${path}" calls. ${FIX}`];
  const required = valueAt(remote, ['inputSchema', 'required']);
  const { properties, additionalProperties } = inputSchema;
  if (!Array.isArray(required) || (additionalProperties !== false && !properties)) return [];
  return required
    .filter((key) => !Object.hasOwn(properties ?? {}, String(key)))
    .map((key) => `Its "${name}" requires the argument ${JSON.stringify(key)}, which "${path}" lacks. ${FIX}`);
}
