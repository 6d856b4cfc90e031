import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Compiler } from '../../compile.js';
import type { Config } from '../../config/config.js';
import type { Finding } from '../../diagnostics/finding.js';
import { FRONT_ENDS } from '../../frontends/index.js';
import ts from '../../frontends/typescript/compiler.js';
import type { Programs } from '../../frontends/typescript/program.js';
import { attempt } from '../../helpers.js';
import type { Entry } from '../../model/entry.js';
import type { Span } from '../../model/places.js';
import { requireDependency } from '../../package-files.js';
import { isInside } from '../../source/paths.js';
import { passesNatively } from './native-check.js';

interface TypeCheck {
  readonly compiler: Compiler;
  readonly config: Config;
  readonly entries: readonly Entry[];
  readonly roots: readonly string[];
  /** Runs beside the native check, and before the workspace reads any generated file. */
  readonly meanwhile: () => void;
  readonly onFile: (done: number, total: number) => void;
}

// A file outside `rootDir` or `include` matters only to what `tsc` would emit.
const LAYOUT_ERRORS = new Set([6059, 6307]);

/** Checks `roots` and the project's files that they import, under the project's own options. */
export async function typeCheck(check: TypeCheck): Promise<Finding[]> {
  const { compiler, config, roots } = check;
  const { workspace } = compiler;
  const frontEnd = await compiler.collector.frontEnd(FRONT_ENDS.typescript);
  // A tsconfig that cannot be read has failed the compilation already, if any tool is written in TypeScript.
  const { programs, files } = frontEnd.forTypeCheck(roots, { config, workspace, report: (): void => {} });
  const { options } = programs;
  const from = String(options.configFilePath ?? join(config.root, 'tsconfig.json'));
  const nodeTypes = attempt(() => nodeTypesFrom(createRequire(from))) ?? nodeTypesFrom(requireDependency);
  check.onFile(0, 1);
  const passes = passesNatively({ root: config.root, options, files: [...files, nodeTypes] });
  check.meanwhile();
  if (await passes) return [];

  // What was known of `out` dates from before it was written.
  workspace.refresh((path) => isInside(config.out, path) || isInside(path, config.out));
  const program = withNodeTypes(programs, files);
  const own = program
    .getSourceFiles()
    .filter((file) => !file.isDeclarationFile && !file.fileName.includes('/node_modules/'));
  return own.flatMap((file, index) => {
    check.onFile(index, own.length);
    return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)]
      .filter(({ category, code }) => category === ts.DiagnosticCategory.Error && !LAYOUT_ERRORS.has(code))
      .map((diagnostic) => toFinding(diagnostic, file, check));
  });
}

function withNodeTypes(programs: Programs, files: readonly string[]): ts.Program {
  const program = programs.create(files);
  const hasThem = program.getSourceFiles().some(({ fileName }) => fileName.includes('/@types/node/'));
  return hasThem ? program : programs.create([...files, nodeTypesFrom(requireDependency)]);
}

/** The bundle runs on Node, whether or not the project has installed its types. */
function nodeTypesFrom(require: NodeJS.Require): string {
  return join(require.resolve('@types/node/package.json'), '../index.d.ts');
}

function toFinding(diagnostic: ts.Diagnostic, file: ts.SourceFile, { roots, entries, config }: TypeCheck): Finding {
  const describe = ({ messageText }: ts.DiagnosticRelatedInformation, separator: string): string =>
    ts.flattenDiagnosticMessageText(messageText, separator).replaceAll(`${config.root}/`, '');
  const [message, ...reasons] = describe(diagnostic, '\n').split('\n');
  const span = spanOf(file, diagnostic);
  const path = roots.includes(join(file.fileName)) ? entryPathAt(file, span.start) : undefined;
  const entry = entries.find((candidate) => candidate.path === path);
  if (entry) {
    const cause = (reasons.length > 0 ? reasons.slice(-2) : [message]).map((line) => line?.trim()).join(' ');
    return {
      code: 'type-error',
      message: `The handler of \`${path}\` does not fit its definition. ${cause} (TS${diagnostic.code})`,
      hint: `Make the handler's types and the ${entry.kind}'s schemas agree.`,
      span: entry.definition.span,
    };
  }
  return {
    code: 'type-error',
    message: `${[message, ...reasons.slice(-1)].map((line) => line?.trim()).join(' ')} (TS${diagnostic.code})`,
    span,
    related: (diagnostic.relatedInformation ?? []).flatMap((other) =>
      other.file && !other.file.isDeclarationFile
        ? [{ message: describe(other, ' '), span: spanOf(other.file, other) }]
        : [],
    ),
  };
}

function spanOf(file: ts.SourceFile, { start = 0, length = 0 }: ts.DiagnosticRelatedInformation): Span {
  return { file: file.fileName, start, end: start + length };
}

/** In a generated file, each entry is one statement that starts with its path. */
function entryPathAt(file: ts.SourceFile, position: number): string | undefined {
  const statement = file.statements.find(({ end }) => position < end);
  return /^ {2}path: '(.+)',$/m.exec(statement?.getText(file) ?? '')?.[1];
}
