import { type JsonObject, valueAt } from '../shared/json.js';
import type { RegistryTool, Upstream } from '../shared/registry.js';
import { type ListingOptions, listOnce } from './remote/listing.js';

const TIMEOUT_MS = 30_000;

/** Reads an upstream's list, and gives what would make a call to one of these tools fail. */
export async function verifyUpstream(
  upstream: Upstream,
  tools: readonly (readonly [tool: RegistryTool, remoteName: string])[],
  options: Omit<ListingOptions, 'timeoutMs'>,
  needsCaller: boolean,
): Promise<string[]> {
  const listed = await listOnce(upstream, { ...options, timeoutMs: TIMEOUT_MS });
  // With no caller at hand, a 401 is all that such an upstream can show of being there.
  if ('failure' in listed) return needsCaller && listed.isUnauthorized ? [] : [listed.failure.join('\n')];
  const byName = new Map(listed.tools.map((entry) => [entry.name, entry]));
  const problems = tools.flatMap(([tool, name]) => compare(tool, name, byName.get(name)));
  return problems.map((problem) => listed.secrets.redactDistinctive(problem));
}

function compare({ path, inputSchema }: RegistryTool, name: string, remote: JsonObject | undefined): string[] {
  const fix = 'Run `toolwright import` again, or correct the manifest.';
  if (!remote) return [`It does not list "${name}", which the tool "${path}" calls. ${fix}`];
  const required = valueAt(remote, ['inputSchema', 'required']);
  const { properties, additionalProperties } = inputSchema;
  if (!Array.isArray(required) || (additionalProperties !== false && !properties)) return [];
  return required
    .filter((key) => !Object.hasOwn(properties ?? {}, String(key)))
    .map((key) => `Its "${name}" requires the argument ${JSON.stringify(key)}, which "${path}" lacks. ${fix}`);
}
