import { UsageError } from '../../../runtime/shared/errors.js';
import { isObject, type JsonObject, valueAt } from '../../../runtime/shared/json.js';
import type { Config, Source } from '../../config/config.js';
import { UriIndex } from '../../config/uri-overlap.js';
import { asText } from '../../helpers.js';
import { type Prompt, promptsOf } from '../../kinds/prompt/prompt.js';
import { type Resource, resourcesOf } from '../../kinds/resource/resource.js';
import { type Tool, toolsOf } from '../../kinds/tool/tool.js';
import type { Kind } from '../../model/definition.js';
import type { Entry } from '../../model/entry.js';
import { encodeWireName, pathOf } from '../../model/names.js';
import { readDataFile } from '../../source/data-file.js';
import { filesUnder, isManifest, manifestKind } from '../../source/discover.js';
import { portablePath } from '../../source/paths.js';
import { Workspace } from '../../source/workspace.js';
import { isImported, isUntouched, type Placement } from './manifest-text.js';

/** A definition in the project that stands for one of the upstream's entries. */
export interface Known {
  readonly kind: Kind;
  /** For a resource, its URI. */
  readonly name: string;
  /** Relative to the project. */
  readonly file: string;
  readonly path: string;
  /** Absent where it is not compiled: it is disabled, has a bad id, or lies outside the sources. */
  readonly entry?: Tool | Resource | Prompt;
  /** Whether `import` wrote its manifest, edited since or not. */
  readonly isImported?: boolean;
  readonly isDisabled?: boolean;
  /** A Drupal plugin whose source names no upstream, and which is therefore matched by its name alone. */
  readonly lacksUpstream?: boolean;
  /** Set for a manifest that is still as `import` wrote it. */
  readonly untouched?: Placement & { readonly text: string };
}

export interface Inventory {
  readonly config: Config;
  /** Those of one kind, by the name on the upstream. */
  readonly known: ReadonlyMap<string, readonly Known[]>;
  /** Those of every kind. */
  readonly all: readonly Known[];
  /** The paths and wire names of all the project's entries, disabled manifests included. Planning adds to it. */
  readonly taken: Set<string>;
  /** The paths of the resources that do not come from this upstream, whose URIs a new one must leave alone. */
  readonly otherResources: UriIndex<string>;
}

interface Manifest {
  readonly file: string;
  readonly path: string;
  readonly text: string;
  readonly written: JsonObject;
}

/** `target` is where new manifests go, which may be outside the sources. */
export function takeInventory(
  config: Config,
  entries: readonly Entry[],
  upstream: string,
  target: Source,
): (kind: Kind) => Inventory {
  const taken = new Set(entries.flatMap(({ path, wireName }) => [path, wireName]));
  const found = new Map<string, Known>();
  const add = (known: Known): void => {
    const key = JSON.stringify([known.file, known.name, known.path]);
    found.set(key, { ...found.get(key), ...known });
  };
  for (const { file, path, text, written } of readManifests(config, target)) {
    taken.add(path).add(encodeWireName(path, config));
    const isDisabled = valueAt(written, ['defaultConfiguration', 'enabled']) === false;
    // The names of derivatives are the compiler's to work out.
    if (written.upstream !== upstream || (written.derivatives && !isDisabled)) continue;
    const permission = written.permission === undefined ? undefined : ([written.permission].flat() as string[]);
    const untouched = isUntouched(text) ? { id: asText(written.id), upstream, permission, text } : undefined;
    const kind = manifestKind(file);
    const name = asText(kind === 'resource' ? written.uri : (written.upstreamName ?? written.id));
    add({ kind, name, file, path, isDisabled, untouched, isImported: isImported(text) });
  }
  for (const entry of [...toolsOf(entries), ...resourcesOf(entries), ...promptsOf(entries)]) {
    const { kind, provider, definition, path } = entry;
    if (provider.kind !== 'upstream') continue;
    const lacksUpstream = provider.upstream === undefined && definition.form.startsWith('drupal');
    if (provider.upstream !== upstream && !lacksUpstream) continue;
    add({
      kind,
      name: 'uri' in entry ? entry.uri : provider.remoteName,
      file: portablePath(config.root, definition.span.file),
      path,
      entry,
      lacksUpstream,
    });
  }
  const all = [...found.values()];
  const otherResources = new UriIndex<string>();
  for (const { provider, uri, path } of resourcesOf(entries)) {
    if (provider.kind !== 'upstream' || provider.upstream !== upstream) otherResources.add(uri, path);
  }
  return (kind) => {
    const known = new Map<string, Known[]>();
    for (const each of all) if (each.kind === kind) known.set(each.name, [...(known.get(each.name) ?? []), each]);
    return { config, known, all, taken, otherResources };
  };
}

/** Read afresh, because the compiler says nothing of a disabled manifest, and import must not bring it back. */
function readManifests(config: Config, target: Source): Manifest[] {
  const workspace = new Workspace();
  const mounts = new Map<string, string | undefined>();
  for (const source of [target, ...config.sources]) {
    for (const file of filesUnder(workspace, source.path, [config.out])) {
      if (isManifest(workspace, file) && !mounts.has(file)) mounts.set(file, source.mount);
    }
  }
  return [...mounts].flatMap(([absolute, mount]) => {
    const file = portablePath(config.root, absolute);
    const documents = readDataFile(workspace, absolute, () => {});
    if (!documents) {
      throw new UsageError(`${file} cannot be read, so its tools might be imported twice. Run \`toolwright check\`.`);
    }
    const text = workspace.read(absolute) ?? '';
    const definitions = documents.flatMap(({ value }) => value).filter(isObject);
    return definitions.map((written) => ({ file, text, written, path: pathOf(mount, asText(written.id)) }));
  });
}
