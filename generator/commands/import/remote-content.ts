// A live server's resources and prompts, in a manifest's words.
import type { Listed } from '../../../runtime/providers/remote/listing.js';
import { appUriOf } from '../../../runtime/providers/remote/lists.js';
import type { Secrets } from '../../../runtime/providers/remote/secrets.js';
import { isDeeperThan, isObject, type JsonObject } from '../../../runtime/shared/json.js';
import { wellFormedDetails } from '../../config/resource-details.js';
import { UriIndex } from '../../config/uri-overlap.js';
import { parseUriTemplate } from '../../config/uri-template.js';
import { APP_TYPE } from '../../kinds/resource/resource.js';
import { MAX_NESTING } from '../../model/limits.js';
import { compareText } from '../../source/workspace.js';
import type { Outcome } from './outcome.js';
import { type Listing, readIcons, readListing, readMeta, textIn } from './remote-tools.js';

interface Common {
  readonly name: string;
  readonly label?: string;
  readonly description: string;
  readonly icons?: JsonObject[];
  readonly _meta?: JsonObject;
  readonly note?: string;
}

/** Its `name` is its URI or its template, since that is what a request names. */
export interface RemoteResource extends Common {
  readonly kind: 'resource';
  /** What its id is made from. */
  readonly stem: string;
  readonly mimeType?: string;
  readonly size?: number;
  readonly annotations?: JsonObject;
  readonly upstreamList?: true;
}

export interface RemotePrompt extends Common {
  readonly kind: 'prompt';
  readonly arguments?: JsonObject[];
}

export function readPrompts({ prompts, secrets }: Listed): Listing<RemotePrompt> {
  return readListing(prompts, (name, entry) => {
    const named = [entry.arguments ?? []]
      .flat()
      .filter(isObject)
      .filter((each) => typeof each.name === 'string' && each.name !== '');
    const listed = named
      .filter((each, at) => named.findIndex((other) => other.name === each.name) === at)
      .map((each) => ({
        name: each.name,
        title: textIn(each, secrets, 'title'),
        description: textIn(each, secrets, 'description'),
        required: each.required === true || undefined,
      }));
    return {
      kind: 'prompt',
      ...readCommon(name, entry, secrets, `The prompt ${JSON.stringify(name)}.`),
      arguments: listed.length > 0 ? JSON.parse(JSON.stringify(listed)) : undefined,
    };
  });
}

/** A listed resource that fits a template gets no manifest, since such a list changes with the server's data. */
export function readResources({ resources, resourceTemplates, tools, secrets }: Listed): Listing<RemoteResource> {
  // A server need not list its Apps.
  const apps = new Set(tools.flatMap((tool) => appUriOf(tool) ?? []));
  const unlisted = [...apps]
    .filter((app) => !resources.some(({ uri }) => uri === app))
    .map((uri) => ({ uri, mimeType: APP_TYPE }));
  const entries: JsonObject[] = [
    ...resourceTemplates.map((entry) => ({ ...entry, uri: entry.uriTemplate ?? null })),
    ...resources,
    ...unlisted,
  ];
  const items = new Map<string, RemoteResource>();
  const templates = new UriIndex<string>();
  const skipped: Outcome[] = [];
  for (const entry of entries) {
    const uri = typeof entry.uri === 'string' ? entry.uri : '';
    const flaw = flawOf(uri, entry, secrets);
    const skip = (note: string): void =>
      void skipped.push({ name: secrets.redactDistinctive(uri), status: 'skipped', note });
    if (flaw) skip(flaw);
    else if (items.has(uri)) skip('the upstream lists this URI twice, and the first is used');
    else {
      const covering = templates.templateOver(uri)?.owner;
      const isTemplate = uri.includes('{');
      if (covering === undefined || apps.has(uri)) items.set(uri, readResource(uri, entry, secrets));
      else if (isTemplate) skip(`it overlaps ${covering}, which the upstream lists first`);
      else items.set(covering, { ...(items.get(covering) as RemoteResource), upstreamList: true });
      if (isTemplate && covering === undefined) templates.add(uri, uri);
    }
  }
  return { items: [...items.values()].sort((left, right) => compareText(left.name, right.name)), skipped };
}

/** The reason why the resource cannot be imported, if there is one. */
function flawOf(uri: string, entry: JsonObject, secrets: Secrets): string | undefined {
  if (uri === '') return 'it has no URI';
  if (isDeeperThan(entry, MAX_NESTING)) return `it is past the limit of ${MAX_NESTING} levels of nesting`;
  if (secrets.redactDistinctive(uri) !== uri) return "its URI holds a value of the upstream's variables";
  const parsed = parseUriTemplate(uri);
  return 'parts' in parsed ? undefined : parsed.message;
}

function readResource(uri: string, entry: JsonObject, secrets: Secrets): RemoteResource {
  const name = textIn(entry, secrets, 'name');
  return {
    kind: 'resource',
    stem: name ?? uri,
    // The gateway lists a resource under its wire name, so the server's own name is kept as the title.
    ...readCommon(uri, { ...entry, title: textIn(entry, secrets, 'title') ?? name ?? null }, secrets, `Reads ${uri}.`),
    ...wellFormedDetails(entry),
  };
}

function readCommon(name: string, entry: JsonObject, secrets: Secrets, fallback: string): Common {
  const label = textIn(entry, secrets, 'title');
  return {
    name,
    label,
    description: textIn(entry, secrets, 'description') ?? label ?? fallback,
    icons: readIcons(entry.icons, secrets),
    _meta: readMeta(entry._meta, secrets),
  };
}
