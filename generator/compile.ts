import { join } from 'node:path';
import { checkConflicts } from './check/conflicts.js';
import { checkListPortability, checkToolPortability } from './check/portability.js';
import { resolveFindings } from './check/resolve.js';
import { type Collected, Collector } from './collect.js';
import type { Config } from './config/config.js';
import { loadConfig } from './config/load.js';
import { type ProjectOptions, resolveRoot } from './config/project.js';
import { hasErrors, type Summary, type Verdict } from './diagnostics/diagnostic.js';
import type { Finding, Report } from './diagnostics/finding.js';
import { oneOf, quoted } from './diagnostics/wording.js';
import { expectValidators } from './emit/validator-thread.js';
import { sortFiles } from './frontends/sort-files.js';
import { type Lowered, lower } from './lower/lower.js';
import type { Definition } from './model/definition.js';
import { MAX_TOOLS } from './model/limits.js';
import type { Tool } from './model/tool.js';
import { portablePath } from './source/paths.js';
import { compareText, Workspace } from './source/workspace.js';

export interface Compilation extends Verdict, Pick<Collected, 'tsconfig'> {
  /** Absent if the configuration cannot be used. */
  readonly config?: Config;
  /** Sorted by path. */
  readonly tools: readonly Tool[];
  /** By their path under `out`. Empty if there are errors, or if only a check was asked for. */
  readonly files: ReadonlyMap<string, string>;
}

interface Checked extends Lowered {
  readonly findings: readonly Finding[];
  readonly sizes: readonly { path: string; bytes: number }[];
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
  collector: Collector = new Collector();
  #checked = new WeakMap<Definition, Checked>();
  #hasRun = false;

  constructor(private readonly options: ProjectOptions) {
    this.root = resolveRoot(options.root);
  }

  /** Looks at the disk again, and says whether any input has changed. */
  refresh(mayHaveChanged?: (path: string) => boolean): boolean {
    const changes = this.workspace.refresh(mayHaveChanged);
    // A file that an import looked for in vain, or a new configuration, can change what anything means.
    const isFarReaching = changes.some(([question, path]) =>
      question === 'read' ? /(toolwright\.config\.\w+|package\.json)$/.test(path) : question !== 'list',
    );
    if (isFarReaching) {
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
    const diagnose = (): Verdict['diagnostics'] => resolveFindings(findings, { root, workspace, rules: config?.rules });
    if (!config) return { root, tools: [], files: new Map(), summary: NOTHING, diagnostics: diagnose() };
    workspace.hidden.clear();
    workspace.hidden.add(config.out).add(join(root, 'dist'));

    const context = { config, workspace, report };
    const sources = sortFiles(context);
    if (goal === 'emit' && !this.#hasRun) expectValidators(sources.manifests.length + sources.scripts.length);
    this.#hasRun = true;
    const collected = await this.collector.collect(sources, context);
    if (!hasErrors({ diagnostics: diagnose() })) checkSomethingWasFound(collected, config, report);
    const checked = this.#checkEach(collected.definitions, config, report);
    const tools = checked.flatMap((result) => result.tools).sort(byPathThenPlace);
    checkConflicts(tools, report);
    checkListPortability(tools, config, report);

    const { tsconfig } = collected;
    const verdict = { root, config, tsconfig, tools, summary: summarise(checked, collected), diagnostics: diagnose() };
    if (goal === 'check' || hasErrors(verdict)) return { ...verdict, files: new Map() };
    const reported = findings.length;
    const files = await (await import('./emit/emit.js')).emit(tools, config, report);
    return findings.length === reported
      ? { ...verdict, files }
      : { ...verdict, diagnostics: diagnose(), files: new Map() };
  }

  #checkEach(definitions: readonly Definition[], config: Config, report: Report): Checked[] {
    const results: Checked[] = [];
    let count = 0;
    for (const definition of definitions) {
      const result = this.#checked.get(definition) ?? lowerAndCheck(definition, config);
      this.#checked.set(definition, result);
      count += result.tools.length;
      if (count > MAX_TOOLS) {
        report({
          code: 'limit-exceeded',
          message: 'The project is past the limit of 20,000 tools.',
          span: definition.span,
        });
        return [];
      }
      results.push(result);
    }
    for (const { findings } of results) findings.forEach(report);
    return results;
  }
}

function lowerAndCheck(definition: Definition, config: Config): Checked {
  const findings: Finding[] = [];
  const report: Report = (finding) => void findings.push(finding);
  const lowered = lower(definition, config, report);
  // A `type` or `$ref` that was refused has been left out, and its absence is no second problem.
  const hasRefusals = findings.some(({ code }) => code === 'schema-invalid');
  const reportPortability: Report = (finding) => {
    if (!hasRefusals || finding.code !== 'client-untyped-property') report(finding);
  };
  for (const tool of lowered.tools) checkToolPortability(tool, config, reportPortability);
  const sizes = lowered.tools.map(
    ({ path, wireName: name, title, description, inputSchema, outputSchema, annotations }) => {
      const listing = JSON.stringify({ name, title, description, inputSchema, outputSchema, annotations });
      return { path, bytes: Buffer.byteLength(listing) };
    },
  );
  return { ...lowered, findings, sizes };
}

function checkSomethingWasFound({ definitions, unbridged, skipped }: Collected, config: Config, report: Report): void {
  if (definitions.length + unbridged + skipped > 0) return;
  const places = config.sources.map(({ path }) => quoted(portablePath(config.root, path) || '.'));
  report({ code: 'no-tools', message: `No tool definition was found in ${oneOf(places) || 'an empty `sources`'}.` });
}

function byPathThenPlace(left: Tool, right: Tool): number {
  const [first, second] = [left.definition.span, right.definition.span];
  return compareText(left.path, right.path) || compareText(first.file, second.file) || first.start - second.start;
}

function summarise(checked: readonly Checked[], { unbridged }: Collected): Summary {
  const sizes = checked.flatMap((result) => result.sizes);
  return {
    tools: sizes.length,
    disabled: checked.reduce((sum, { disabled }) => sum + disabled, 0),
    unbridged,
    listBytes: sizes.reduce((sum, { bytes }) => sum + bytes, 0),
    largest: sizes.reduce((largest, size) => (largest && largest.bytes >= size.bytes ? largest : size), sizes[0]),
  };
}
