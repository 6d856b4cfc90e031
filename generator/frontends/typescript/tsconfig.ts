import { matchFiles } from '#typescript';
import { isInside } from '../../source/paths.js';
import type { FrontEndContext } from '../frontend.js';
import ts from './compiler.js';

interface ProjectSettings {
  readonly options: ts.CompilerOptions;
  /** The tsconfig's files that declare globals, which a tool may use without importing them. */
  readonly ambientFiles: readonly string[];
  /** The tsconfig, if it was reached through `references`, which esbuild does not follow. */
  readonly referenced?: string;
}

const WITHOUT_TSCONFIG: ts.CompilerOptions = {
  target: ts.ScriptTarget.ES2023,
  lib: ['lib.es2023.d.ts'],
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  strict: true,
};

// Errors that leave options unknown: syntax, and an `extends` that cannot be followed. Others are tsc's to report.
const isFatal = ({ code }: ts.Diagnostic): boolean => code < 2000 || [5083, 5092, 6053, 18000].includes(code);

export function readProjectSettings(context: FrontEndContext): ProjectSettings {
  const { config, workspace } = context;
  const nearestTo = (path: string): string | undefined =>
    ts.findConfigFile(path, (candidate) => workspace.kindOf(candidate) === 'file');
  // One program reads all the sources, so their own tsconfig applies only where they share it.
  const code = config.sources.filter(({ reads }) => reads !== 'openapi');
  const [shared, ...others] = new Set(code.map(({ path }) => nearestTo(path)));
  const file = (others.length === 0 ? shared : undefined) ?? nearestTo(config.root);
  const parsed = file === undefined ? undefined : owningProject(file, context);
  const owner = parsed?.options.configFilePath as string | undefined;
  const declaresGlobals = (path: string): boolean =>
    /\.d\.[cm]?ts$/.test(path) || /^declare (global|module)\b/m.test(workspace.read(path) ?? '');
  return {
    options: parsed?.options ?? WITHOUT_TSCONFIG,
    ambientFiles: (parsed?.fileNames ?? []).filter(declaresGlobals),
    referenced: owner === file ? undefined : owner,
  };
}

/** As in an editor: a tsconfig that holds none of the sources gives way to the first of its `references` that does. */
function owningProject(file: string, context: FrontEndContext): ts.ParsedCommandLine | undefined {
  const isInSources = (name: string): boolean => context.config.sources.some(({ path }) => isInside(path, name));
  let outermost: ts.ParsedCommandLine | undefined;
  const candidates = new Set([file]);
  for (const candidate of candidates) {
    const parsed = parseTsconfig(candidate, context);
    if (parsed?.fileNames.some(isInSources)) return parsed;
    outermost ??= parsed;
    for (const reference of parsed?.projectReferences ?? []) candidates.add(ts.resolveProjectReferencePath(reference));
  }
  return outermost;
}

function parseTsconfig(file: string, { config, workspace, report }: FrontEndContext): ts.ParsedCommandLine | undefined {
  const entriesOf = (directory: string) => {
    const named = (kind: string): string[] =>
      workspace.list(directory).flatMap((entry) => (entry.kind === kind ? [entry.name] : []));
    return { files: named('file'), directories: named('directory') };
  };
  const parsed = ts.getParsedCommandLineOfConfigFile(file, undefined, {
    useCaseSensitiveFileNames: true,
    fileExists: (path) => workspace.kindOf(path) === 'file',
    readFile: (path) => workspace.read(path),
    getCurrentDirectory: () => config.root,
    onUnRecoverableConfigFileDiagnostic: () => {},
    readDirectory: (directory, extensions, excludes = [], includes, depth) =>
      matchFiles(
        directory,
        extensions,
        [...excludes, '**/vendor'],
        includes,
        true,
        config.root,
        depth,
        entriesOf,
        (path) => workspace.realPath(path),
        (path) => workspace.kindOf(path) === 'directory',
      ),
  });
  for (const error of parsed ? ts.getConfigFileParsingDiagnostics(parsed).filter(isFatal) : []) {
    const start = error.start ?? 0;
    report({
      code: 'config-invalid',
      message: ts.flattenDiagnosticMessageText(error.messageText, ' ').replaceAll(`${config.root}/`, ''),
      hint: 'Correct the tsconfig, so that `tsc` can read it too.',
      span: { file: error.file?.fileName ?? file, start, end: start + (error.length ?? 0) },
    });
  }
  return parsed;
}
