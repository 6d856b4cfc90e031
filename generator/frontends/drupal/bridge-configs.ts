import { basename, dirname, join } from 'node:path';
import { isObject, type JsonObject } from '../../../runtime/shared/json.js';
import type { Source } from '../../config/config.js';
import type { Report } from '../../diagnostics/finding.js';
import { freeKey } from '../../diagnostics/fixes.js';
import { didYouMean, onlyNearest } from '../../diagnostics/suggest.js';
import { describeValue, quoted } from '../../diagnostics/wording.js';
import { asText } from '../../helpers.js';
import { placeOf, type Span } from '../../model/places.js';
import { readDataFile } from '../../source/data-file.js';
import type { SourceFile } from '../frontend.js';
import { type Fix, replace, safe, turningOn } from './fixes.js';
import type { Site } from './site.js';

const FILE_NAME = /^mcp_server(?:_tool_bridge)?\.mcp_tool_config\.(.+)\.yml$/;
const FIRST_PREFIX = 'mcp_server.mcp_tool_config';
const SHIPPED_FOLDERS = ['config/install', 'config/optional'];
const MAX_NAME_LENGTH = 64;
const WORDS = new Map([
  ...['yes', 'on', 'true'].map((word) => [word, 'true'] as const),
  ...['no', 'off', 'false'].map((word) => [word, 'false'] as const),
]);
const OPTIONAL_KEYS = ['description', 'status'];

interface BridgeFile {
  readonly path: string;
  /** Set for a file under the sources. */
  readonly source?: Source;
  /** Found in a folder that the user did not name, so it may be about modules that are not being checked. */
  readonly isGuessed?: boolean;
}

export interface BridgeConfig extends BridgeFile {
  /** What the site calls the tool. Undefined once the reason why it cannot be used has been reported. */
  readonly name?: string;
  readonly toolId: string;
  readonly values: JsonObject;
  spanOf(key: string): Span;
}

/** Whether the file has the name that `mcp_server` 1.x, which holds the bridge itself, gives its configs. */
export function isOfFirstRelease({ path }: Pick<BridgeFile, 'path'>): boolean {
  return basename(path).startsWith(`${FIRST_PREFIX}.`);
}

/** Where the site's configuration is, or may be, exported. */
export function exportedFolders({ config, modules }: Site): string[] {
  if (config.drupal.configDirectory) return [config.drupal.configDirectory];
  const roots =
    modules.own.length === 0 ? [] : [config.root, ...modules.siteRoots.flatMap((root) => [dirname(root), root])];
  return [...new Set(roots)].map((root) => join(root, 'config/sync'));
}

/** One file for each config name: the site's exported configuration wins over what a module ships. */
export function findBridgeFiles(files: readonly SourceFile[], site: Site): BridgeFile[] {
  const { config, workspace, modules, composer } = site;
  const sources = new Map(files.map(({ path, source }) => [path, source]));
  const inFolder = (folder: string, isGuessed = false): BridgeFile[] =>
    workspace.list(folder).map(({ name }) => {
      const path = join(folder, name);
      return { path, source: sources.get(path), isGuessed: isGuessed && !sources.has(path) };
    });
  const { configDirectory, bridgeConfig } = config.drupal;
  const exported = exportedFolders(site).flatMap((folder) => inFolder(folder, !configDirectory));
  const shipped = modules.own.flatMap(({ directory }) =>
    SHIPPED_FOLDERS.flatMap((name) => inFolder(join(directory, name))),
  );
  const shippedPaths = new Set(shipped.map(({ path }) => path));
  // A file in `language/` only translates the one of the same name.
  const loose = files.filter(({ path }) => !shippedPaths.has(path) && basename(dirname(dirname(path))) !== 'language');
  const byName = new Map<string, BridgeFile>();
  for (const file of [...exported, ...loose, ...shipped]) {
    const name = basename(file.path);
    if (!FILE_NAME.test(name) || byName.has(name)) continue;
    // A site that has been upgraded may still hold the older files, which it ignores.
    const isFirst = (): boolean =>
      bridgeConfig ? bridgeConfig === FIRST_PREFIX : composer.release(dirname(file.path)).isFirst;
    if (!isOfFirstRelease(file) || isFirst()) byName.set(name, file);
  }
  return [...byName.values()];
}

/** Undefined for one that is disabled, and for one that has been reported as unusable. */
export function readBridgeConfig(file: BridgeFile, { workspace, report }: Site): BridgeConfig | undefined {
  const documents = readDataFile(workspace, file.path, report);
  if (!documents) return undefined;
  const values = isObject(documents[0]?.value) ? documents[0].value : {};
  const spanOf = (key: string): Span => placeOf(values, key)?.value ?? { file: file.path, start: 0, end: 0 };
  const refuse = (key: string, needed: string, hint: string, fix?: Fix): undefined => {
    const value = values[key];
    const message =
      value === undefined
        ? `This bridge config has no \`${key}\`.`
        : `\`${key}\` must be ${needed}, but it is ${describeValue(value)}.`;
    report({ code: 'definition-invalid', message, hint, span: spanOf(key), ...fix });
  };
  reportMisspeltKeys(values, report);
  const { id, tool_id: toolId, status = true } = values;
  // `no` and `off` are text in YAML 1.2, and PHP takes text for TRUE.
  if (typeof status !== 'boolean' && status !== 0 && status !== 1) {
    const meant = WORDS.get(asText(status).toLowerCase());
    const fix = meant && (meant === 'true' ? turningOn : safe)(replace(spanOf('status'), meant));
    refuse('status', '`true` or `false`', 'Write `status: true` or `status: false`.', fix);
  }
  if (status === false || status === 0) return undefined;
  if (typeof toolId !== 'string') return refuse('tool_id', 'text', "Give the `id` of the tool's `#[Tool]` attribute.");
  const isFirst = isOfFirstRelease(file);
  // 1.x names its own plugin for the Tool API first, and then the tool, with `___` for each colon.
  const plain =
    isFirst && toolId.startsWith('tool_api:') ? toolId.slice('tool_api:'.length).replaceAll('___', ':') : toolId;
  const config = { ...file, toolId: plain, values, spanOf };
  const named = FILE_NAME.exec(basename(file.path))?.[1] ?? '';
  if (typeof id !== 'string' && typeof id !== 'number')
    return { ...config, name: refuse('id', 'text', `Write \`id: ${named}\`.`) };
  return { ...config, name: nameOf(String(id), named, isFirst ? '' : 'tool_api__', spanOf('id'), report) };
}

/** Only the optional keys, since a missing `id` or `tool_id` is an error of its own. Drupal adds keys that are not read. */
function reportMisspeltKeys(values: JsonObject, report: Report): void {
  const absent = OPTIONAL_KEYS.filter((key) => values[key] === undefined);
  for (const key of Object.keys(values)) {
    const hint = /^(?:en|dis)abled?$/.test(key) ? 'Write `status: true` or `status: false`.' : didYouMean(key, absent);
    if (!hint) continue;
    const message = `A bridge config has no key ${quoted(key)}.`;
    const span = placeOf(values, key)?.key;
    const meant = freeKey(values, key, (name) => (/^enabled?$/.test(name) ? 'status' : onlyNearest(name, absent)));
    report({ code: 'bridge-key-unknown', message, hint, span, ...(span && meant && safe(replace(span, meant))) });
  }
}

function nameOf(id: string, named: string, prefix: string, span: Span, report: Report): string | undefined {
  const refuse = (problem: string, hint: string): undefined => {
    report({ code: 'name-invalid', message: `The bridge id ${quoted(id)} ${problem}.`, hint, span });
  };
  if (!/^[a-z0-9_]+$/.test(id)) {
    return refuse('must consist of `a-z`, `0-9` and `_`', "Change it here and in the file's name.");
  }
  const limit = MAX_NAME_LENGTH - prefix.length;
  if (id.length > limit) {
    const hint = `Shorten it here and in the file's name: ${prefix && `with \`${prefix}\` in front, `}it has to fit in 64 characters.`;
    return refuse(`has ${id.length} characters, and the site drops a tool with more than ${limit}`, hint);
  }
  return id === named
    ? prefix + id
    : refuse(`differs from the ${quoted(named)} in its file's name`, 'Make the two the same.');
}
