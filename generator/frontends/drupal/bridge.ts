import { join } from 'node:path';
import { count } from '../../diagnostics/count.js';
import type { Report } from '../../diagnostics/finding.js';
import { didYouMean, nearest } from '../../diagnostics/suggest.js';
import { quoted } from '../../diagnostics/wording.js';
import type { Definition } from '../../model/definition.js';
import { placeOf, type Span, setMember } from '../../model/places.js';
import { filesUnder } from '../../source/discover.js';
import type { SourceFile } from '../frontend.js';
import { readAccess } from './access.js';
import { type BridgeConfig, findBridgeFiles, isOfFirstRelease, readBridgeConfig } from './bridge-configs.js';
import { Draft } from './draft.js';
import { pluginKind, TOOL_API_DIRECTORY, TOOL_OPERATION } from './drupal-api.js';
import { respell, turningOn } from './fixes.js';
import { deriverFinding } from './native.js';
import { invalid, PhpObject, Unknown } from './php/values.js';
import { type Discovery, type Plugin, withArguments } from './plugins.js';
import type { Site } from './site.js';
import { reportValue } from './to-json.js';
import { setToolApiSchemas } from './tool-api-schemas.js';

interface Bridged {
  readonly definitions: Definition[];
  /** The path under which each bridged plugin is served. */
  readonly paths: ReadonlyMap<Plugin, string>;
  readonly unbridged: number;
  readonly skipped: number;
}

/** Joins the bridge's config files with the Tool API tools that they name. */
export function readBridge({ plugins, unreadable }: Discovery, files: readonly SourceFile[], site: Site): Bridged {
  const own = plugins.filter(({ kind }) => kind === 'toolApi');
  const ownById = indexById(own);
  let othersById: Index | undefined;
  const bridged = new Set<Plugin>();
  const paths = new Map<Plugin, string>();
  const bridgeFiles = findBridgeFiles(files, site);
  const withheld = withheldFiles(bridgeFiles, site);
  const lenient: Site = { ...site, report: (finding) => site.report({ ...finding, severity: 'warning' }) };
  const definitions = bridgeFiles.flatMap((file): Definition | Definition[] => {
    const reader = withheld.includes(file) ? lenient : site;
    const config = readBridgeConfig(file, reader);
    if (!config) return [];
    let tools = lookUp(ownById, config.toolId);
    if (!tools) {
      if (unreadable.some((path) => site.workspace.read(path)?.includes(config.toolId))) return [];
      // In 1.x a config may name a native plugin too.
      if (isOfFirstRelease(file) && plugins.some(({ args }) => args.get('id')?.value === config.toolId)) return [];
      othersById ??= indexById(otherTools(site));
      tools = lookUp(othersById, config.toolId);
      if (!tools) reportDangling(config, own, [...ownById.keys(), ...othersById.keys()], reader);
      // Another module's tool belongs to the build only if its config file does.
      if (!tools || !config.source) return [];
    }
    if (reader === lenient) return [];
    const [tool] = tools;
    const draft = startDraft(config, tool, site);
    bridged.add(tool);
    if (draft.path) paths.set(tool, draft.path);
    reportDuplicates(tools, draft.report);
    return bridge(config, tool, draft, site) ?? [];
  });
  for (const tools of ownById.values()) if (!bridged.has(tools[0])) reportDuplicates(tools, lenient.report);
  const misplaced = own.filter(({ isDiscovered }) => !isDiscovered);
  const unbridged = own.filter((tool) => tool.isDiscovered && !bridged.has(tool));
  return {
    definitions,
    paths,
    unbridged: unbridged.length,
    skipped: misplaced.length + bridgeFiles.length - definitions.length,
  };
}

/** The configs that are checked but not served. A configured project serves those of 1.x only when it says so. */
function withheldFiles<File extends { path: string }>(files: readonly File[], { config, report }: Site): File[] {
  const withheld =
    config.drupal.bridgeConfig || Object.keys(config.written).length === 0 ? [] : files.filter(isOfFirstRelease);
  if (withheld[0]) {
    const message = `The tools of ${count(withheld.length, 'bridge config')} for \`mcp_server\` 1.x are not served.`;
    report({ code: 'bridge-not-served', message, span: { file: withheld[0].path, start: 0, end: 0 } });
  }
  return withheld;
}

/** Drupal keeps one tool for each id. */
type Index = ReadonlyMap<string, readonly [Plugin, ...Plugin[]]>;

function indexById(tools: readonly Plugin[]): Index {
  const byId = new Map<string, [Plugin, ...Plugin[]]>();
  for (const tool of tools) {
    const id = tool.args.get('id')?.value;
    if (typeof id === 'string' && !byId.get(id)?.push(tool)) byId.set(id, [tool]);
  }
  return byId;
}

function reportDuplicates([first, ...others]: readonly [Plugin, ...Plugin[]], report: Report): void {
  for (const tool of others) {
    report({
      code: 'name-duplicate',
      message: `Two Tool API tools have the id ${quoted(String(tool.args.get('id')?.value))}.`,
      hint: 'Rename one of them.',
      span: idSpan(tool),
      related: [{ message: 'first used here', span: idSpan(first) }],
    });
  }
}

function idSpan({ args, attribute }: Plugin): Span {
  return args.get('id')?.place?.value ?? attribute.span;
}

/** A derivative's id is its base's, a colon, and more. */
function lookUp(byId: Index, id: string): ReturnType<Index['get']> {
  const bases = [...id.matchAll(/:/g)].map(({ index }) => byId.get(id.slice(0, index)));
  return byId.get(id) ?? bases.find((base) => base && deriverFinding(base[0]));
}

/** The tools that Drupal would find in the modules around the sources, and in the parts of theirs that are outside. */
function otherTools(site: Site): Plugin[] {
  const { modules, workspace, classes } = site;
  return [...modules.own, ...modules.others].flatMap((module) => {
    const path = join(module.directory, TOOL_API_DIRECTORY);
    return filesUnder(workspace, path)
      .filter((file) => file.endsWith('.php'))
      .flatMap((file) => classes.inFile(file).classes)
      .flatMap((declaration) => {
        const attribute = declaration.attributes.find(({ name }) => pluginKind('attribute', name) === 'toolApi');
        if (!attribute || !declaration.isConcrete) return [];
        return withArguments(
          { kind: 'toolApi', declaration, attribute, module, source: { path }, isDiscovered: true },
          site,
        );
      });
  });
}

function reportDangling(config: BridgeConfig, own: readonly Plugin[], ids: string[], site: Site): void {
  // A tool whose id cannot be evaluated may be the one that is meant.
  const unknownIds = own.map(({ args }) => args.get('id')?.value).filter((id) => id instanceof Unknown);
  for (const id of unknownIds) reportValue(id, site.report);
  if (unknownIds.length > 0) return;
  const hint = didYouMean(config.toolId, ids);
  // Without the Tool API module, the site's contributed modules are evidently not on this disk.
  const isUncertain = config.isGuessed && !hint && !site.modules.named('tool');
  const [meant, span] = [nearest(config.toolId, ids), config.spanOf('tool_id')];
  const edit = meant && respell(site.workspace.read(span.file) ?? '', span, config.toolId, meant);
  site.report({
    ...(edit && turningOn(edit)),
    code: 'bridge-tool-missing',
    message: `No Tool API tool${isUncertain ? ' that was found' : ''} has the id ${quoted(config.toolId)}.`,
    hint,
    span,
    severity: isUncertain ? 'warning' : undefined,
  });
}

function startDraft({ name, source, spanOf }: BridgeConfig, plugin: Plugin, site: Site): Draft {
  // The tool's source says where it is served; a folder of config files seldom does.
  const isOwn = site.config.sources.includes(plugin.source);
  const draft = new Draft(isOwn ? plugin.source : (source ?? plugin.source), spanOf('id'), site.report);
  if (name === undefined) draft.reported.add('id');
  else setMember(draft.fields, 'id', name, { value: spanOf('id') });
  setMember(draft.fields, 'enabled', true, { value: spanOf('status') });
  return draft;
}

function bridge(config: BridgeConfig, plugin: Plugin, draft: Draft, site: Site): Definition | undefined {
  const { args, written } = plugin;
  if (written.rest) draft.report(written.rest.finding);
  const dynamic = deriverFinding(plugin);
  if (dynamic) draft.report({ ...dynamic, span: config.spanOf('tool_id') });
  if (dynamic || !plugin.isDiscovered) return undefined;
  const { description } = config.values;
  if (description) setMember(draft.fields, 'description', description, placeOf(config.values, 'description'));
  for (const field of description ? ['label'] : ['label', 'description']) {
    const entry = args.get(field);
    // Any other value is a flaw of the attribute.
    if (typeof entry?.value === 'string' || entry?.value instanceof Unknown) draft.set(field, entry);
    else draft.reported.add(field);
  }
  setHints(plugin, draft);
  setToolApiSchemas(args, plugin.attribute.span, draft, site);
  readAccess(plugin, site, draft, args.get('permission'));
  return draft.finish('drupal-bridge', [{ from: config.spanOf('tool_id'), to: idSpan(plugin) }]);
}

function setHints({ attribute, args, written }: Plugin, draft: Draft): void {
  const { value, place } = args.get('operation') ?? {};
  draft.set('destructive', args.get('destructive') ?? { value: false });
  if (value instanceof PhpObject && value.className === TOOL_OPERATION) {
    const name = value.members.entries.get('name')?.value;
    const onlyReads = name !== 'Write' && name !== 'Trigger';
    for (const hint of ['readOnly', 'idempotent']) setMember(draft.fields, hint, onlyReads, place);
    return;
  }
  const hint = 'Write `operation: ToolOperation::Read`, or `Explain`, `Transform`, `Write` or `Trigger`.';
  const missing = invalid(place?.value ?? attribute.span, 'This tool has no `ToolOperation`.', hint);
  if (value !== undefined || !written.rest) reportValue(value instanceof Unknown ? value : missing, draft.report);
  draft.reported.add('readOnly');
}
