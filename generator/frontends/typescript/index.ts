import { sep } from 'node:path';
import type { HostInterface } from '../../../runtime/shared/registry.js';
import type { Finding } from '../../diagnostics/finding.js';
import type { Definition, HandlerRequest } from '../../model/definition.js';
import { readSource } from '../../source/read-source.js';
import type { Found, FrontEnd, FrontEndContext, SourceFile } from '../frontend.js';
import { Evaluator } from './evaluate/evaluator.js';
import { type FileDefinitions, findDefinitions } from './find-definitions.js';
import { readHost } from './host/read-host.js';
import { closure, dependants, emptyGraph, type ImportGraph } from './import-graph.js';
import { withHandler, withoutHandler } from './manifest-handler.js';
import { isSelfContained } from './node-types.js';
import { Programs, syntaxFindings } from './program.js';
import { readProjectSettings } from './tsconfig.js';

/** One source file, or one manifest's definition with a handler: the grain at which results are kept between builds. */
interface Unit {
  readonly key: string | Definition;
  readonly path: string;
  readonly mount?: string;
}

interface UnitResult {
  readonly path: string;
  readonly definitions: ReadonlyMap<unknown, Definition | undefined>;
  readonly doubts?: FileDefinitions['doubts'];
  readonly host?: HostInterface;
  readonly findings: readonly Finding[];
}

/** What a front end in another process needs in order to go on from here. */
export interface Memory {
  readonly settings: string;
  readonly graph: ImportGraph;
  readonly globalFiles: readonly string[];
  readonly results: readonly (readonly [Unit['key'], UnitResult])[];
}

/** The key of the host module's unit. That of any other file has a colon. */
const HOST = 'host';

/** Reads TypeScript definitions. Across builds, it reads again only the files that a change can have reached. */
export class TypeScriptFrontEnd implements FrontEnd {
  #referencedTsconfig: string | undefined;
  readonly #results = new Map<Unit['key'], UnitResult>();
  #programs: Programs | undefined;
  #graph = emptyGraph();
  #settings = '';
  #ambientFiles: readonly string[] = [];
  /** The graph's global files that the last build reached. */
  #globalFiles: readonly string[] = [];

  /** Forgets what these files, whose content has changed, may have had a part in. */
  invalidate(changed: readonly string[]): void {
    const { globalFiles, codeFiles } = this.#graph;
    const reached = dependants(this.#graph, changed.map(compilerPath));
    const reachesAll = [...reached].some((path) => globalFiles.has(path) || codeFiles.has(path));
    for (const [key, { path }] of this.#results) if (reachesAll || reached.has(path)) this.#results.delete(key);
  }

  memory(): Memory {
    // A manifest's definition is known by its identity, which no other process has.
    const results = [...this.#results].filter(([key]) => typeof key === 'string');
    return { settings: this.#settings, graph: this.#graph, globalFiles: this.#globalFiles, results };
  }

  /** Follow it with `invalidate`. */
  restore({ settings, graph, globalFiles, results }: Memory): void {
    this.#settings = settings;
    this.#graph = graph;
    this.#globalFiles = globalFiles;
    for (const [key, result] of results) this.#results.set(key, result);
  }

  async read(files: readonly SourceFile[], context: FrontEndContext, found: Found): Promise<Found> {
    const isDeclaration = ({ path }: SourceFile): boolean => /\.d\.[cm]?ts$/.test(path);
    const programs = this.#configure(files.filter(isDeclaration), context);
    const usable = (path: string): boolean => readSource(context.workspace, path, context.report) !== undefined;
    const units: Unit[] = [
      ...(found.hostFile && usable(found.hostFile) ? [{ key: HOST, path: compilerPath(found.hostFile) }] : []),
      ...files
        .filter((file) => !isDeclaration(file) && usable(file.path))
        .map(({ path, source: { mount } }) => ({ key: `${mount}:${path}`, path: compilerPath(path), mount })),
      ...found.definitions.flatMap((key) =>
        key.handlerRequest && usable(key.handlerRequest.file)
          ? { key, path: compilerPath(key.handlerRequest.file) }
          : [],
      ),
    ];
    const current = new Set(units.map(({ key }) => key));
    for (const key of this.#results.keys()) if (!current.has(key)) this.#results.delete(key);
    const stale = units.filter(({ key }) => !this.#results.has(key));
    const isComplete = stale.length === units.length;
    await this.#analyse(programs, stale, isComplete ? [] : this.#globalFiles, context.foresee);
    const globalFiles = [
      ...closure(
        this.#graph,
        units.map(({ path }) => path),
      ),
    ]
      .filter((path) => this.#graph.globalFiles.has(path))
      .sort();
    if (!isComplete && String(globalFiles) !== String(this.#globalFiles)) await this.#analyse(programs, units, []);
    this.#globalFiles = globalFiles;
    const results = units.map(({ key }) => this.#results.get(key) as UnitResult);
    for (const { findings } of results) findings.forEach(context.report);
    const complete = found.definitions.filter(({ handlerRequest }) => !handlerRequest);
    const unique = withoutReExports(results);
    for (const { finding, identities } of results.flatMap(({ doubts }) => doubts ?? []))
      if (identities.length === 0 || !identities.every((identity) => unique.has(identity))) context.report(finding);
    const own = [...unique.values()].filter((definition) => definition !== undefined);
    return {
      ...found,
      definitions: [...complete, ...own],
      tsconfig: this.#referencedTsconfig,
      host: this.#results.get(HOST)?.host,
    };
  }

  /** What a type check of `roots` needs, so that it has the project's own options and does not parse everything again. */
  forTypeCheck(roots: readonly string[], context: FrontEndContext): { programs: Programs; files: string[] } {
    const programs = this.#programs ?? this.#configure([], context);
    return { programs, files: [...this.#ambientFiles, ...roots.map(compilerPath)] };
  }

  #configure(declarations: readonly SourceFile[], context: FrontEndContext): Programs {
    const { options, ambientFiles, referenced } = readProjectSettings(context);
    this.#referencedTsconfig = referenced;
    this.#ambientFiles = [...new Set([...ambientFiles, ...declarations.map(({ path }) => compilerPath(path))])];
    const settings = JSON.stringify([options, this.#ambientFiles]);
    if (settings !== this.#settings) {
      this.#programs = undefined;
      this.#graph = emptyGraph();
      this.#results.clear();
    }
    this.#settings = settings;
    this.#programs ??= new Programs(context.config.root, options, context.workspace, this.#graph);
    return this.#programs;
  }

  async #analyse(
    programs: Programs,
    units: readonly Unit[],
    globalFiles: readonly string[],
    foresee?: FrontEndContext['foresee'],
  ): Promise<void> {
    if (units.length === 0) return;
    // Without strict null checks, `string | null` would be read as `string`.
    const roots = [...this.#ambientFiles, ...globalFiles, ...units.map(({ path }) => path)];
    const lean = programs.addsOnlyNodeTypes() && programs.createStable(roots, { strictNullChecks: true, types: [] });
    const program = lean && isSelfContained(lean) ? lean : programs.createStable(roots, { strictNullChecks: true });
    const checker = program.getTypeChecker();
    const evaluator = new Evaluator(program, programs);
    for (const { key, path, mount } of units) {
      const findings = [...closure(this.#graph, [path])].flatMap((name) =>
        syntaxFindings(program, program.getSourceFile(name)),
      );
      const file = program.getSourceFile(path);
      // What is read from broken syntax gives only echoes of that one mistake.
      if (!file || findings.length > 0) {
        const definitions = new Map(typeof key === 'string' ? [] : [[key, withoutHandler(key)]]);
        this.#results.set(key, { path, definitions, findings });
        continue;
      }
      const result = await evaluator.read(file, (): UnitResult => {
        const findings: Finding[] = [];
        const reader = { checker, evaluator, report: (finding: Finding) => void findings.push(finding) };
        if (key === HOST) return { path, findings, definitions: new Map(), host: readHost(file, reader) };
        if (typeof key === 'string') return { path, findings, ...findDefinitions(file, mount, reader) };
        const definition = withHandler(key, key.handlerRequest as HandlerRequest, file, reader);
        return { path, findings, definitions: new Map([[key, definition]]) };
      });
      this.#results.set(key, result);
      for (const definition of result.definitions.values()) if (definition) foresee?.(definition);
    }
  }
}

function compilerPath(path: string): string {
  return path.replaceAll(sep, '/');
}

/**
 * A tool that a barrel file or a list exports again is one tool. An export of its own, from its own file, is preferred,
 * so that it loads by itself.
 */
function withoutReExports(results: readonly UnitResult[]): Map<unknown, Definition | undefined> {
  const unique = new Map<unknown, Definition | undefined>();
  const merit = (definition: Definition | undefined): number => {
    const provider = definition?.provider;
    if (provider?.kind !== 'handler') return 0;
    return 1 + Number(provider.file === definition?.span.file) + (provider.index === undefined ? 2 : 0);
  };
  for (const [identity, definition] of results.flatMap(({ definitions }) => [...definitions])) {
    if (!unique.has(identity) || merit(definition) > merit(unique.get(identity))) unique.set(identity, definition);
  }
  return unique;
}
