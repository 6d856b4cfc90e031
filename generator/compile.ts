import { join } from 'node:path';
import { checkGrants, checkHostHooks } from './check/auth.js';
import { checkConflicts } from './check/conflicts.js';
import { Ignores } from './check/ignores.js';
import { leaveOutIfUnfit } from './check/leave-out.js';
import { checkRateLimits } from './check/rate-limits.js';
import { resolveFindings } from './check/resolve.js';
import type { Config } from './config/config.js';
import { CONFIG_FILES, loadConfig } from './config/load.js';
import { type ProjectOptions, resolveRoot } from './config/project.js';
import { catalogue } from './diagnostics/catalogue/index.js';
import { hasErrors, type Summary, type Verdict } from './diagnostics/diagnostic.js';
import type { Finding, Report } from './diagnostics/finding.js';
import { oneOf, quoted } from './diagnostics/wording.js';
import type { KeptTexts } from './emit/kept-texts.js';
import { expectValidators, isThreadWaiting } from './emit/validators/thread.js';
import { Collector, claimFiles } from './frontends/collect.js';
import { commentsIn } from './frontends/comments.js';
import type { Found } from './frontends/frontend.js';
import { waysToRead } from './frontends/in-place.js';
import { FRONT_ENDS } from './frontends/index.js';
import { remember } from './helpers.js';
import { KINDS } from './kinds/index.js';
import { appUris } from './kinds/resource/resource.js';
import { attachApps } from './kinds/tool/app.js';
import { summariseTools } from './kinds/tool/index.js';
import { type Lowered, lower } from './lower/lower.js';
import type { Definition } from './model/definition.js';
import type { Entry } from './model/entry.js';
import { MAX_ENTRIES } from './model/limits.js';
import { portablePath } from './source/paths.js';
import { compareText, type Observation, Workspace } from './source/workspace.js';

export interface Compilation extends Verdict, Pick<Found, 'tsconfig' | 'host'> {
  /** Absent if the configuration cannot be used. */
  readonly config?: Config;
  /** Sorted by path. */
  readonly entries: readonly Entry[];
  /** By their path under `out`. Empty if there are errors, or if only a check was asked for. */
  readonly files: ReadonlyMap<string, string>;
}

interface Read {
  readonly found: Found;
  readonly claimed: ReturnType<typeof claimFiles>;
}

interface Checked extends Lowered {
  readonly findings: readonly Finding[];
}

const NOTHING: Summary = { tools: 0, disabled: 0, unbridged: 0, listBytes: 0 };

/** Runs the phases in order, and writes nothing. */
export function compile(options: ProjectOptions = {}): Promise<Compilation> {
  return new Compiler(options).run('emit');
}

/** A compiler that remembers, so that a second run costs only as much as what changed. */
export class Compiler {
  readonly root: string;
  readonly workspace: Workspace = new Workspace();
  readonly ignores: Ignores = new Ignores(this.workspace, commentsIn);
  collector: Collector = new Collector();
  #checked = new WeakMap<Definition, Checked>();
  #hasRun = false;

  constructor(
    private readonly options: ProjectOptions,
    readonly keptTexts?: KeptTexts,
  ) {
    this.root = resolveRoot(options.root);
  }

  /** Looks at the disk again, and says whether any input has changed. */
  refresh(mayHaveChanged?: (path: string) => boolean): boolean {
    const changes = this.workspace.refresh(mayHaveChanged);
    if (changes.some(isFarReaching)) {
      this.collector = new Collector();
      this.#checked = new WeakMap();
    }
    this.collector.invalidate(changes.map(([, path]) => path));
    return changes.length > 0;
  }

  async run(goal: 'check' | 'emit'): Promise<Compilation> {
    const { root, workspace } = this;
    const findings: Finding[] = [];
    const report: Report = (finding) => void findings.push(finding);
    const config = loadConfig({ ...this.options, root, workspace, report });
    const diagnose = (all = findings): Verdict['diagnostics'] => {
      const relevant = all.filter(({ isAboutServing }) => goal === 'emit' || !isAboutServing);
      return resolveFindings(relevant, { root, workspace, rules: config?.rules });
    };
    if (!config) return { root, entries: [], files: new Map(), summary: NOTHING, diagnostics: diagnose() };
    workspace.hidden.clear();
    workspace.hidden.add(config.out).add(join(root, 'dist'));

    const { found, claimed } = await this.#find(config, goal, report);
    if (!hasErrors({ diagnostics: diagnose() })) checkSomethingWasFound(found, config, report);
    const checked = this.#checkEach(found.definitions, config, report);
    const lowered = checked.flatMap((result) => result.entries);
    // The given paths may leave out a tool's App.
    const entries = attachApps(lowered, appUris(lowered), this.options.paths?.length ? () => {} : report);
    const disabled = checked.reduce((sum, result) => sum + result.disabled, 0);
    const summary = summariseTools(entries, { ...countOtherKinds(entries), disabled, unbridged: found.unbridged });
    checkConflicts(entries.sort(byPathThenPlace), report);
    const kinds = Object.entries(KINDS);
    const ofKind = (name: string): Entry[] => entries.filter(({ kind }) => kind === name);
    for (const [name, kind] of kinds) await kind.checkAll(ofKind(name), config, report, workspace);
    // A glob may be about entries that the given paths leave out, or that a core error has kept out.
    if (!this.options.paths?.length && !findings.some(({ code }) => catalogue[code].fixed)) {
      checkGrants(config, entries, report);
      checkHostHooks(config, found.host, report);
      checkRateLimits(config, entries, report);
    }

    // A comment in the configuration may be about tools that the given paths leave out.
    const configFiles = this.options.paths?.length ? [] : CONFIG_FILES.map((name) => join(root, name));
    const sourceFiles = [...claimed.values()].flat().map(({ path }) => path);
    const kept = await this.ignores.apply(findings, [
      ...configFiles,
      ...sourceFiles,
      ...(found.hostFile ? [found.hostFile] : []),
    ]);
    const verdict = {
      root,
      config,
      tsconfig: found.tsconfig,
      host: found.host,
      entries,
      summary,
      diagnostics: diagnose(kept),
    };
    if (goal === 'check' || hasErrors(verdict)) return { ...verdict, files: new Map() };
    const reported = findings.length;
    const emissions = await Promise.all(
      kinds.map(([name, kind]) => kind.emit(ofKind(name), config, report, this.keptTexts)),
    );
    const files = (await import('./emit/emit.js')).emit(emissions, config, found);
    return findings.length === reported
      ? { ...verdict, files }
      : { ...verdict, diagnostics: diagnose([...kept, ...findings.slice(reported)]), files: new Map() };
  }

  async #find(written: Config, goal: 'check' | 'emit', report: Report): Promise<Read> {
    const { workspace } = this;
    const ways = this.options.paths?.length ? waysToRead({ config: written, workspace }) : [written];
    let result: (Read & { findings: Finding[] }) | undefined;
    for (const config of ways) {
      const findings: Finding[] = [];
      const context = { config, workspace, report: (finding: Finding) => void findings.push(finding) };
      const claimed = claimFiles(context);
      const ownFiles = [FRONT_ENDS.manifest, FRONT_ENDS.typescript].flatMap((row) => claimed.get(row) ?? []);
      if (goal === 'emit' && !this.#hasRun) expectValidators(ownFiles.length);
      this.#hasRun = true;
      const foresee = isThreadWaiting() ? this.#foreseer(written) : undefined;
      const found = await this.collector.collect(claimed, { ...context, foresee });
      if (config === written || !isEmpty(found)) result = { found, claimed, findings };
      if (!isEmpty(found)) break;
    }
    result?.findings.forEach(report);
    return result as Read;
  }

  #foreseer(config: Config): (definition: Definition) => void {
    let count = 0;
    return (definition) => {
      const entries = count > MAX_ENTRIES ? [] : this.#check(definition, config).entries;
      count += entries.length;
      for (const entry of entries) KINDS[definition.kind].foresee?.(entry);
    };
  }

  #check(definition: Definition, config: Config): Checked {
    return remember(this.#checked, definition, () => lowerAndCheck(definition, config));
  }

  #checkEach(definitions: readonly Definition[], config: Config, report: Report): Checked[] {
    const results: Checked[] = [];
    let count = 0;
    for (const definition of definitions) {
      const result = this.#check(definition, config);
      count += result.entries.length;
      if (count > MAX_ENTRIES) {
        const message = 'The project is past the limit of 20,000 tools, resources and prompts.';
        report({ code: 'limit-exceeded', message, span: definition.span });
        return [];
      }
      results.push(result);
    }
    for (const { findings } of results) findings.forEach(report);
    return results;
  }
}

/** A file that an import looked for in vain, a new package of types or a new configuration can change what anything means. */
export function isFarReaching([question, path]: Observation): boolean {
  if (question === 'read') return /(toolwright\.config\.\w+|package\.json)$/.test(path);
  return question === 'list' ? /[\\/]@?(types|typings)$/.test(path) : question === 'kind' || question === 'real';
}

function lowerAndCheck(definition: Definition, config: Config): Checked {
  const kind = KINDS[definition.kind];
  const earlier: Finding[] = [];
  const lowered = lower(definition, kind, config, (finding) => earlier.push(finding));
  const findings = [...earlier];
  for (const entry of lowered.entries) kind.check(entry, config, (finding) => findings.push(finding), earlier);
  return leaveOutIfUnfit(definition, { ...lowered, findings }, config);
}

function countOtherKinds(entries: readonly Entry[]): Pick<Summary, 'resources' | 'prompts'> {
  const [resources, prompts] = ['resource', 'prompt'].map((name) => entries.filter(({ kind }) => kind === name).length);
  return { ...(resources ? { resources } : {}), ...(prompts ? { prompts } : {}) };
}

function isEmpty({ definitions, unbridged, skipped }: Found): boolean {
  return definitions.length + unbridged + skipped === 0;
}

function checkSomethingWasFound(found: Found, config: Config, report: Report): void {
  if (!isEmpty(found)) return;
  const places = config.sources.map(({ path }) => quoted(portablePath(config.root, path) || '.'));
  report({ code: 'no-tools', message: `No tool definition was found in ${oneOf(places) || 'an empty `sources`'}.` });
}

export function byPathThenPlace(left: Entry, right: Entry): number {
  const [first, second] = [left.definition.span, right.definition.span];
  return compareText(left.path, right.path) || compareText(first.file, second.file) || first.start - second.start;
}
