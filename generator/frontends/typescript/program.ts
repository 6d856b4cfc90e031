import { basename, join } from 'node:path';
import { getLibFiles } from '#typescript';
import type { Finding } from '../../diagnostics/finding.js';
import { OWN_ENTRY_POINTS, packageRoot } from '../../package-files.js';
import { portablePath } from '../../source/paths.js';
import { compareText, type Workspace } from '../../source/workspace.js';
import ts from './compiler.js';
import { emptyGraph, type ImportGraph, noteParsed } from './import-graph.js';
import { isForeign } from './syntax.js';

// ts-morph carries the standard library in memory; this folder exists only in the compiler's eyes.
const LIB_DIRECTORY = '/node_modules/typescript/lib';
const libraries = new Map(getLibFiles().map(({ fileName, text }) => [fileName, text]));

/** Makes programs that share their parsed files and resolved imports, so that a later one pays only for what changed. */
export class Programs {
  readonly #parsed = new Map<string, ts.SourceFile | undefined>();
  readonly #code = new Map<string, ts.SourceFile>();
  readonly options: ts.CompilerOptions;
  readonly #host: ts.CompilerHost;
  readonly #codeOptions: ts.CompilerOptions;
  readonly #codeResolutions: ts.ModuleResolutionCache;

  constructor(
    root: string,
    options: ts.CompilerOptions,
    workspace: Workspace,
    readonly graph: ImportGraph = emptyGraph(),
  ) {
    this.options = {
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
    const resolutions = ts.createModuleResolutionCache(root, (name) => name, this.options);
    this.#codeOptions = {
      ...this.options,
      module: ts.ModuleKind.Preserve,
      moduleResolution: ts.ModuleResolutionKind.Bundler,
      customConditions: ['node', ...(options.customConditions ?? [])],
      // Internal to TypeScript, which finds a declaration's source with it.
      noDtsResolution: true,
    };
    this.#codeResolutions = ts.createModuleResolutionCache(root, (name) => name, this.#codeOptions);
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
          const mode = ts.getModeForUsageLocation(file, literal, this.options);
          const resolve = (importer: string): ts.ResolvedModuleWithFailedLookupLocations =>
            ts.resolveModuleName(literal.text, importer, this.options, this.#host, resolutions, undefined, mode);
          const found = resolve(from);
          return found.resolvedModule ? found : (ownEntryPoint(literal.text) ?? found);
        });
        graph.imports.set(
          file.fileName,
          resolved.flatMap(({ resolvedModule }) => resolvedModule?.resolvedFileName ?? []),
        );
        return resolved;
      },
    };
  }

  create(rootNames: readonly string[], overrides: ts.CompilerOptions = {}): ts.Program {
    return ts.createProgram({ rootNames, options: { ...this.options, ...overrides }, host: this.#host });
  }

  /**
   * A program in which a type's members have one order, whatever else is compiled with it. TypeScript would order them
   * as it came upon them, so reading only the files that changed would give other schemas than reading them all.
   */
  createStable(rootNames: readonly string[], overrides: ts.CompilerOptions): ts.Program {
    const program = this.create(rootNames, { ...overrides, stableTypeOrdering: true });
    // That option goes by the order of this list. Libraries of globals keep theirs, which says whose declaration wins.
    const files = program.getSourceFiles() as ts.SourceFile[];
    const keyOf = ({ fileName, isDeclarationFile }: ts.SourceFile): string =>
      isDeclarationFile && this.graph.globalFiles.has(fileName)
        ? ''
        : portablePath(program.getCurrentDirectory(), fileName);
    const keys = new Map(files.map((file) => [file, keyOf(file)]));
    files.sort((left, right) => compareText(keys.get(left) as string, keys.get(right) as string));
    return program;
  }

  /** Whether Node's are the only types that the options add to every program. */
  addsOnlyNodeTypes(): boolean {
    return String(ts.getAutomaticTypeDirectiveNames(this.options, this.#host)) === 'node';
  }

  /** The file whose code an import runs, which for a compiled package is not the one that gives its types. */
  resolveCode(specifier: string, from: string): string | undefined {
    const found = ts.resolveModuleName(specifier, from, this.#codeOptions, this.#host, this.#codeResolutions);
    return found.resolvedModule?.resolvedFileName;
  }

  readCode(path: string): string | undefined {
    this.graph.codeFiles.add(path);
    return this.#host.readFile(path);
  }

  /** For a file that is no part of the program. */
  parseCode(path: string): ts.SourceFile | undefined {
    const text = this.readCode(path);
    if (text === undefined) return undefined;
    if (this.#code.get(path)?.text !== text)
      this.#code.set(path, parseOrMark(path, text, ts.ScriptTarget.Latest, true));
    return this.#code.get(path);
  }

  #parse(
    path: string,
    text: string | undefined,
    options: ts.ScriptTarget | ts.CreateSourceFileOptions,
  ): ts.SourceFile | undefined {
    if (this.#parsed.get(path)?.text === text && text !== undefined) return this.#parsed.get(path);
    const file = text === undefined ? undefined : parseOrMark(path, text, options);
    this.#parsed.set(path, file);
    noteParsed(this.graph, path, file);
    return file;
  }
}

const tooDeep = new WeakSet<ts.SourceFile>();

/** Whether the file nests so deeply that the parser ran out of stack, and it was read as empty. */
function isTooDeep(file: ts.SourceFile): boolean {
  return tooDeep.has(file);
}

export function syntaxFindings(program: ts.Program, file: ts.SourceFile | undefined): Finding[] {
  if (!file || isForeign(file) || file.isDeclarationFile) return [];
  if (isTooDeep(file)) {
    return [
      {
        code: 'limit-exceeded',
        message: 'This file is nested too deeply to be read.',
        span: { file: file.fileName, start: 0, end: 0 },
      },
    ];
  }
  // The parser's later errors in a file are mostly echoes of its first.
  return program
    .getSyntacticDiagnostics(file)
    .slice(0, 1)
    .map(({ messageText, start, length }) => ({
      code: 'syntax-error',
      message: ts.flattenDiagnosticMessageText(messageText, ' '),
      span: { file: file.fileName, start, end: start + length },
    }));
}

function parseOrMark(
  path: string,
  text: string,
  options: ts.ScriptTarget | ts.CreateSourceFileOptions,
  withParents = false,
): ts.SourceFile {
  try {
    return ts.createSourceFile(path, text, options, withParents);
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
