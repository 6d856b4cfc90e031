import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { UsageError } from '../../../runtime/shared/errors.js';
import { valueAt } from '../../../runtime/shared/json.js';
import type { Upstream } from '../../../runtime/shared/registry.js';
import { unsetVariables } from '../../../runtime/shared/variables.js';
import { Compiler } from '../../compile.js';
import type { Config, Source } from '../../config/config.js';
import { idProblem } from '../../config/ids.js';
import { loadConfig } from '../../config/load.js';
import { count } from '../../diagnostics/count.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import { quoted } from '../../diagnostics/wording.js';
import type { Kind } from '../../model/definition.js';
import { writeAtomically } from '../../output/atomic.js';
import { isInside, portablePath } from '../../source/paths.js';
import { Workspace } from '../../source/workspace.js';
import { formatVerdict } from '../report/index.js';
import { findDrift } from './drift.js';
import { type Inventory, takeInventory } from './inventory.js';
import { allocateFileName } from './names.js';
import { type Compared, isDrift, type Outcome } from './outcome.js';
import { choicesForNewTools, planImport, type Step } from './plan.js';
import { listRemote } from './remote.js';
import type { ImportReport } from './summary.js';

export interface ImportOptions {
  readonly root: string;
  readonly upstream: string;
  readonly out?: string;
  readonly prefix?: string;
  readonly permission?: readonly string[];
  readonly prune?: boolean;
  /** The kinds to import beside tools. */
  readonly with?: readonly string[];
  readonly check?: boolean;
  readonly ignore?: readonly Compared[];
}

// Leaves room in an id for a name, and for the hash that may tell two names apart.
const MAX_PREFIX_LENGTH = 40;

export async function runImport(options: ImportOptions): Promise<ImportReport> {
  const { root, upstream: name } = options;
  checkOptions(options);
  if (!options.check) createFirstSource(root, name);
  const { config, entries, diagnostics, summary } = await new Compiler({ root }).run('check');
  // A file that cannot be read hides its tools, which would then look new.
  const fatal = diagnostics.filter(({ code }) => !config || code === 'syntax-error');
  if (!config || fatal.length > 0) {
    const verdict = formatVerdict({ root, diagnostics: fatal, summary }, 'pretty');
    throw new UsageError(`The project cannot be read. Correct it first.\n\n${verdict.trimEnd()}`);
  }
  const upstream = findUpstream(config, name);
  const { target, isCompiled } = findTarget(config, options);
  const inventoryOf = takeInventory(config, entries, name, target);
  const kinds = kindsToImport(options, inventoryOf('tool'));
  const remote = await listRemote(upstream, kinds, root);
  const report = (outcomesOf: (kind: Kind) => readonly Outcome[], notes: readonly string[]): ImportReport => {
    const lists = kinds.map((kind) => [`${kind}s`, [...outcomesOf(kind), ...remote[kind].skipped]]);
    return { upstream: name, ...Object.fromEntries(lists), notes };
  };

  if (options.check) {
    const drift = new Map(
      kinds.map((kind) => [kind, findDrift(remote[kind].items, inventoryOf(kind), options.ignore ?? [])]),
    );
    const advice = `Run \`toolwright import ${name}\` to bring untouched manifests up to date.`;
    // Import leaves plugins and edited manifests alone.
    const wouldHelp = [...drift].some(([kind, outcomes]) => {
      const { known } = inventoryOf(kind);
      return outcomes
        .filter(isDrift)
        .some((outcome) => known.get(outcome.name)?.some(({ untouched }) => untouched) ?? true);
    });
    return report((kind) => drift.get(kind) ?? [], wouldHelp ? [advice] : []);
  }
  const planOptions = { ...options, target, fileNames: namesIn(target.path) };
  const plans = new Map(kinds.map((kind) => [kind, planImport(remote[kind].items, inventoryOf(kind), planOptions)]));
  const steps = [...plans.values()].flat();
  for (const step of steps) apply(step, root);
  const notes: string[] = [];
  const created = kinds.filter((kind) => plans.get(kind)?.some(({ status }) => status === 'created'));
  if (created.length > 0 && !isCompiled)
    notes.push(`Add ${portablePath(root, target.path)} to \`sources\`, or it will not be compiled.`);
  const open = created.filter((kind) => !choicesForNewTools(inventoryOf(kind), options).permission);
  if (open.length > 0)
    notes.push(
      `The new ${open.map((kind) => `${kind}s`).join(' and ')} need no permission. To require one, add --permission NAME.`,
    );
  const left = remote.offered.filter((plural) => !kinds.some((kind) => `${kind}s` === plural));
  if (left.length > 0)
    notes.push(
      `The upstream also has ${left.join(' and ')}. To import them, add ${left.map((each) => `--with ${each}`).join(' ')}.`,
    );
  if (steps.some(({ text }) => text !== undefined)) notes.push(...(await buildNotes(root)));
  return report((kind) => plans.get(kind)?.map(({ text, ...outcome }) => outcome) ?? [], notes);
}

/** A kind other than tools is imported only once it has been asked for, so that no pipeline exposes more than it did. */
function kindsToImport(options: ImportOptions, { all }: Inventory): Kind[] {
  const isWanted = (kind: Kind): boolean =>
    options.with?.includes(`${kind}s`) || all.some((known) => known.kind === kind && known.isImported);
  return ['tool', ...(['resource', 'prompt'] as const).filter(isWanted)];
}

function checkOptions({ prefix, permission, check, ignore, with: kinds }: ImportOptions): void {
  const unknown = kinds?.find((kind) => kind !== 'resources' && kind !== 'prompts');
  if (unknown !== undefined) throw new UsageError(`--with takes \`resources\` or \`prompts\`, not ${quoted(unknown)}.`);
  if (ignore && !check) throw new UsageError('--ignore applies only to --check.');
  if (permission?.some((each) => each.trim() === '')) throw new UsageError('--permission needs a name.');
  if (prefix === undefined) return;
  const problem = prefix.length > MAX_PREFIX_LENGTH ? `is over ${MAX_PREFIX_LENGTH} characters` : idProblem(prefix);
  if (problem) throw new UsageError(`--prefix ${problem}. Write it like an id: \`files\` or \`eu/site\`.`);
}

/** A source that does not exist is an error, but a new project's first source is the very folder to be filled. */
function createFirstSource(root: string, upstream: string): void {
  const workspace = new Workspace();
  // Given paths of its own, the loader does not look for the sources.
  const config = loadConfig({ root, paths: ['.'], workspace, report: () => {} });
  if (!config?.upstreams.some(({ name }) => name === upstream)) return;
  const first = valueAt(config.written, ['sources', 0, 'path']) ?? valueAt(config.written, ['sources', 0]);
  if (typeof first !== 'string' || first.includes('*') || workspace.kindOf(resolve(root, first))) return;
  mkdirSync(resolve(root, first), { recursive: true });
}

function findUpstream(config: Config, name: string): Upstream {
  const upstream = config.upstreams.find((each) => each.name === name);
  if (!upstream) {
    const names = config.upstreams.map((each) => each.name);
    const example = 'upstreams:\n  site: { url: "https://example.com/mcp" }\n  local: { command: [node, server.js] }';
    const choices = names.length > 0 ? `It has ${names.map(quoted).join(', ')}.` : `Add one:\n\n${example}`;
    const hint = didYouMean(name, names) ?? choices;
    throw new UsageError(`There is no upstream ${quoted(name)} in toolwright.config.yml. ${hint}`);
  }
  const unset = unsetVariables(upstream, process.env);
  if (unset.length > 0) throw new UsageError(`Set ${unset.join(', ')} in the environment: ${quoted(name)} needs it.`);
  return upstream;
}

function findTarget(config: Config, { out, upstream }: ImportOptions): { target: Source; isCompiled: boolean } {
  const workspace = new Workspace();
  const folder = config.sources.find((source) => workspace.kindOf(source.path) !== 'file');
  const inSource = folder && join(folder.path, allocateFileName(upstream, '', new Set()));
  const path = out === undefined ? inSource : resolve(config.root, out);
  if (path === undefined) throw new UsageError('No source is a folder. Choose one with --out DIR.');
  if (workspace.kindOf(path) === 'file') {
    throw new UsageError(`${portablePath(config.root, path)} is a file. Choose a folder with --out DIR.`);
  }
  const source = config.sources.find((each) => isInside(each.path, path));
  return { target: { path, mount: source?.mount }, isCompiled: source !== undefined };
}

/** Broken links too, which a workspace does not list. */
function namesIn(folder: string): string[] {
  return new Workspace().kindOf(folder) ? readdirSync(folder) : [];
}

function apply({ status, file, text }: Step, root: string): void {
  if (file === undefined) return;
  const path = resolve(root, file);
  if (status === 'deleted') rmSync(path);
  if (text === undefined) return;
  mkdirSync(dirname(path), { recursive: true });
  // Half a manifest would pass for an edited one, and never be mended.
  writeAtomically(path, text);
}

async function buildNotes(root: string): Promise<string[]> {
  const { diagnostics } = await new Compiler({ root }).run('check');
  const errors = diagnostics.filter(({ severity, code }) => severity === 'error' && code !== 'no-tools').length;
  return errors === 0 ? [] : [`The project now has ${count(errors, 'error')}. Run \`toolwright check\` for details.`];
}
