import { join } from 'node:path';
import type { Finding } from '../../diagnostics/finding.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import { quoted } from '../../diagnostics/wording.js';
import type { Definition } from '../../model/definition.js';
import { placeOf, type Span, setMember } from '../../model/places.js';
import { filesUnder } from '../../source/discover.js';
import type { SourceFile } from '../frontend.js';
import { readAccess } from './access.js';
import type { Arguments } from './arguments.js';
import { type BridgeConfig, findBridgeFiles, readBridgeConfig } from './bridge-configs.js';
import { Draft } from './draft.js';
import { pluginKind, TOOL_API_DIRECTORY, TOOL_OPERATION } from './drupal-api.js';
import { deriverFinding } from './native.js';
import { invalid, PhpObject, Unknown } from './php/values.js';
import { attributeArguments, type Discovery, type Plugin } from './plugins.js';
import type { Site } from './site.js';
import { reportValue } from './to-json.js';
import { setToolApiSchemas } from './tool-api-schemas.js';

interface ApiTool {
  readonly plugin: Plugin;
  readonly args: Arguments;
  /** What is wrong with its arguments, which matters only if it is bridged. */
  readonly findings: Finding[];
}

interface Bridged {
  readonly definitions: Definition[];
  readonly unbridged: number;
  readonly skipped: number;
}

/** Joins the bridge's config files with the Tool API tools that they name. */
export function readBridge({ plugins, unreadable }: Discovery, files: readonly SourceFile[], site: Site): Bridged {
  const own = plugins.filter(({ kind }) => kind === 'toolApi').map((plugin) => evaluateTool(plugin, site));
  const ownById = indexById(own);
  let othersById: Map<string, ApiTool> | undefined;
  const bridged = new Set<ApiTool>();
  const bridgeFiles = findBridgeFiles(files, site);
  const definitions = bridgeFiles.flatMap((file): Definition | Definition[] => {
    const config = readBridgeConfig(file, site);
    if (!config) return [];
    let tool = lookUp(ownById, config.toolId);
    if (!tool) {
      if (unreadable.some((path) => site.workspace.read(path)?.includes(config.toolId))) return [];
      othersById ??= indexById(otherTools(site));
      tool = lookUp(othersById, config.toolId);
      if (!tool) reportDangling(config, own, [...ownById.keys(), ...othersById.keys()], site);
      // Another module's tool belongs to the build only if its config file does.
      if (!tool || !config.source) return [];
    }
    bridged.add(tool);
    return bridge(config, tool, site) ?? [];
  });
  const misplaced = own.filter(({ plugin }) => !plugin.isDiscovered);
  const unbridged = own.filter((tool) => tool.plugin.isDiscovered && !bridged.has(tool));
  return {
    definitions,
    unbridged: unbridged.length,
    skipped: misplaced.length + bridgeFiles.length - definitions.length,
  };
}

function evaluateTool(plugin: Plugin, site: Site): ApiTool {
  const findings: Finding[] = [];
  return { plugin, args: attributeArguments(plugin, site, (finding) => findings.push(finding)), findings };
}

function indexById(tools: readonly ApiTool[]): Map<string, ApiTool> {
  const byId = new Map<string, ApiTool>();
  for (const tool of tools) {
    const id = tool.args.get('id')?.value;
    if (typeof id !== 'string') continue;
    const first = byId.get(id);
    if (!first) byId.set(id, tool);
    else {
      first.findings.push({
        code: 'name-duplicate',
        message: `Two Tool API tools have the id ${quoted(id)}.`,
        hint: 'Rename one of them.',
        span: idSpan(tool),
        related: [{ message: 'first used here', span: idSpan(first) }],
      });
    }
  }
  return byId;
}

function idSpan({ args, plugin }: ApiTool): Span {
  return args.get('id')?.place?.value ?? plugin.attribute.span;
}

/** A derivative's id is its base's, a colon, and more. */
function lookUp(byId: ReadonlyMap<string, ApiTool>, id: string): ApiTool | undefined {
  const bases = [...id.matchAll(/:/g)].map(({ index }) => byId.get(id.slice(0, index)));
  return byId.get(id) ?? bases.find((base) => base && deriverFinding(base.plugin, base.args));
}

/** The tools that Drupal would find in the modules around the sources, and in the parts of theirs that are outside. */
function otherTools(site: Site): ApiTool[] {
  const { modules, workspace, classes } = site;
  return [...modules.own, ...modules.others].flatMap((module) => {
    const path = join(module.directory, TOOL_API_DIRECTORY);
    return filesUnder(workspace, path)
      .filter((file) => file.endsWith('.php'))
      .flatMap((file) => classes.inFile(file).classes)
      .flatMap((declaration) => {
        const attribute = declaration.attributes.find(({ name }) => pluginKind('attribute', name) === 'toolApi');
        if (!attribute || !declaration.isConcrete) return [];
        return evaluateTool(
          { kind: 'toolApi', declaration, attribute, module, source: { path }, isDiscovered: true },
          site,
        );
      });
  });
}

function reportDangling(config: BridgeConfig, own: readonly ApiTool[], ids: string[], site: Site): void {
  // A tool whose id cannot be evaluated may be the one that is meant.
  const unknownIds = own.map(({ args }) => args.get('id')?.value).filter((id) => id instanceof Unknown);
  for (const id of unknownIds) reportValue(id, site.report);
  if (unknownIds.length > 0) return;
  const hint = didYouMean(config.toolId, ids);
  // Without the Tool API module, the site's contributed modules are evidently not on this disk.
  const isUncertain = config.isGuessed && !hint && !site.modules.named('tool');
  site.report({
    code: 'bridge-tool-missing',
    message: `No Tool API tool${isUncertain ? ' that was found' : ''} has the id ${quoted(config.toolId)}.`,
    hint,
    span: config.spanOf('tool_id'),
    severity: isUncertain ? 'warning' : undefined,
  });
}

function startDraft({ id, source, spanOf }: BridgeConfig, { plugin }: ApiTool, site: Site): Draft {
  // The tool's source says where it is served; a folder of config files seldom does.
  const isOwn = site.config.sources.includes(plugin.source);
  const draft = new Draft(isOwn ? plugin.source : (source ?? plugin.source), spanOf('id'), site.report);
  if (id === undefined) draft.reported.add('id');
  else setMember(draft.fields, 'id', `tool_api__${id}`, { value: spanOf('id') });
  setMember(draft.fields, 'enabled', true, { value: spanOf('status') });
  return draft;
}

function bridge(config: BridgeConfig, tool: ApiTool, site: Site): Definition | undefined {
  const { plugin, args, findings } = tool;
  const draft = startDraft(config, tool, site);
  for (const finding of findings) draft.report(finding);
  const dynamic = deriverFinding(plugin, args);
  if (dynamic) draft.report({ ...dynamic, span: config.spanOf('tool_id') });
  if (dynamic || !plugin.isDiscovered) return undefined;
  draft.set('label', args.get('label'));
  const { description } = config.values;
  if (description) setMember(draft.fields, 'description', description, placeOf(config.values, 'description'));
  else draft.set('description', args.get('description'));
  setHints(tool, draft);
  setToolApiSchemas(args, plugin.attribute.span, draft);
  readAccess(plugin, site, draft, args.get('permission'));
  return draft.finish('drupal-bridge');
}

function setHints({ plugin, args }: ApiTool, draft: Draft): void {
  const { value, place } = args.get('operation') ?? {};
  draft.set('destructive', args.get('destructive') ?? { value: false });
  if (value instanceof PhpObject && value.className === TOOL_OPERATION) {
    const name = value.members.entries.get('name')?.value;
    const onlyReads = name !== 'Write' && name !== 'Trigger';
    for (const hint of ['readOnly', 'idempotent']) setMember(draft.fields, hint, onlyReads, place);
    return;
  }
  const hint = 'Write `operation: ToolOperation::Read`, or `Explain`, `Transform`, `Write` or `Trigger`.';
  const missing = invalid(place?.value ?? plugin.attribute.span, 'This tool has no `ToolOperation`.', hint);
  reportValue(value instanceof Unknown ? value : missing, draft.report);
  draft.reported.add('readOnly');
}
