import { basename, join } from 'node:path';
import { remember } from '../../helpers.js';
import { OWN_ENTRY_POINTS, packageRoot, requireDependency } from '../../package-files.js';
import type { Workspace } from '../../source/workspace.js';
import ts from './compiler.cjs';

const { getLibFiles }: typeof import('@ts-morph/common') = requireDependency('@ts-morph/common');

// ts-morph carries the standard library in memory; this folder exists only in the compiler's eyes.
const LIB_DIRECTORY = '/node_modules/typescript/lib';
const libraries = new Map(getLibFiles().map(({ fileName, text }) => [fileName, text]));

/** Makes programs that share their parsed files and resolved imports, so that a later one pays only for what changed. */
export class Programs {
  readonly #parsed = new Map<string, ts.SourceFile>();
  readonly #imports = new WeakMap<ts.SourceFile, string[]>();
  readonly #options: ts.CompilerOptions;
  readonly #host: ts.CompilerHost;

  constructor(root: string, options: ts.CompilerOptions, workspace: Workspace) {
    this.#options = {
      types: ['*'],
      ...options,
      noEmit: true,
      skipLibCheck: true,
      allowJs: true,
      resolveJsonModule: true,
      allowImportingTsExtensions: true,
      libReplacement: false,
      composite: false,
      incremental: false,
    };
    const resolutions = ts.createModuleResolutionCache(root, (name) => name, this.#options);
    const read = (path: string): string | undefined =>
      path.startsWith(`${LIB_DIRECTORY}/`) ? libraries.get(basename(path)) : workspace.read(path);
    this.#host = {
      jsDocParsingMode: ts.JSDocParsingMode.ParseForTypeErrors,
      getSourceFile: (path, parseOptions) => this.#parse(path, read(path), parseOptions),
      getDefaultLibLocation: () => LIB_DIRECTORY,
      getDefaultLibFileName: (target) => `${LIB_DIRECTORY}/${ts.getDefaultLibFileName(target)}`,
      getCurrentDirectory: () => root,
      getCanonicalFileName: (name) => name,
      useCaseSensitiveFileNames: () => true,
      getNewLine: () => '\n',
      writeFile: () => {},
      readFile: read,
      fileExists: (path) => workspace.kindOf(path) === 'file',
      directoryExists: (path) => workspace.kindOf(path) === 'directory',
      getDirectories: (path) => workspace.list(path).flatMap(({ name, kind }) => (kind === 'directory' ? [name] : [])),
      realpath: (path) => workspace.realPath(path),
      getModuleResolutionCache: () => resolutions,
      resolveModuleNameLiterals: (literals, from, _reference, _options, file) => {
        const resolved = literals.map((literal) => {
          const mode = ts.getModeForUsageLocation(file, literal, this.#options);
          const resolve = (importer: string): ts.ResolvedModuleWithFailedLookupLocations =>
            ts.resolveModuleName(literal.text, importer, this.#options, this.#host, resolutions, undefined, mode);
          const found = resolve(from);
          return found.resolvedModule ? found : (ownEntryPoint(literal.text) ?? found);
        });
        this.#imports.set(
          file,
          resolved.flatMap(({ resolvedModule }) => resolvedModule?.resolvedFileName ?? []),
        );
        return resolved;
      },
    };
  }

  create(rootNames: readonly string[], overrides: ts.CompilerOptions = {}): ts.Program {
    return ts.createProgram({ rootNames, options: { ...this.#options, ...overrides }, host: this.#host });
  }

  /** The file as it was last parsed. */
  parsed(path: string): ts.SourceFile | undefined {
    return this.#parsed.get(path);
  }

  /** `roots` and every file that they import, directly or not, as last parsed. */
  closure(roots: Iterable<string>): Set<string> {
    const reached = new Set(roots);
    for (const path of reached) for (const imported of this.#importsOf(path)) reached.add(imported);
    return reached;
  }

  /** `changed` and every file that imports one of them, directly or not. */
  dependants(changed: Iterable<string>): Set<string> {
    const importers = new Map<string, string[]>();
    for (const path of this.#parsed.keys()) {
      for (const imported of this.#importsOf(path)) remember(importers, imported, () => []).push(path);
    }
    const reached = new Set(changed);
    for (const path of reached) for (const importer of importers.get(path) ?? []) reached.add(importer);
    return reached;
  }

  #importsOf(path: string): readonly string[] {
    const file = this.#parsed.get(path);
    return (file && this.#imports.get(file)) ?? [];
  }

  #parse(
    path: string,
    text: string | undefined,
    options: ts.ScriptTarget | ts.CreateSourceFileOptions,
  ): ts.SourceFile | undefined {
    if (text === undefined) {
      this.#parsed.delete(path);
      return undefined;
    }
    if (this.#parsed.get(path)?.text !== text) this.#parsed.set(path, parseOrMark(path, text, options));
    return this.#parsed.get(path);
  }
}

const tooDeep = new WeakSet<ts.SourceFile>();

/** Whether the file nests so deeply that the parser ran out of stack, and it was read as empty. */
export function isTooDeep(file: ts.SourceFile): boolean {
  return tooDeep.has(file);
}

function parseOrMark(path: string, text: string, options: ts.ScriptTarget | ts.CreateSourceFileOptions): ts.SourceFile {
  try {
    return ts.createSourceFile(path, text, options);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    const empty = ts.createSourceFile(path, 'export {};', options);
    tooDeep.add(empty);
    return empty;
  }
}

/** A project that has not installed Toolwright, such as a Drupal site, gets the copy that is running. */
function ownEntryPoint(specifier: string): ts.ResolvedModuleWithFailedLookupLocations | undefined {
  const file = OWN_ENTRY_POINTS.get(specifier);
  if (!file) return undefined;
  const resolvedFileName = join(packageRoot, `${file}.d.ts`);
  return { resolvedModule: { resolvedFileName, extension: ts.Extension.Dts, isExternalLibraryImport: true } };
}
