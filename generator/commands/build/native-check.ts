// TypeScript 7 checks a project about five times as fast as the compiler that reads the definitions. It is asked only
// whether all is well. Every error is left to that compiler, so a project that 7 cannot handle still builds.
import { execFile } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import ts from '../../frontends/typescript/compiler.js';
import { attempt } from '../../helpers.js';
import { stateDirectory } from '../../output/cache.js';
import { OWN_ENTRY_POINTS, packageRoot, requireDependency } from '../../package-files.js';

export interface Subject {
  readonly root: string;
  readonly files: readonly string[];
  readonly options: ts.CompilerOptions;
}

// TypeScript has this function, but does not declare it.
const { serializeCompilerOptions } = ts as unknown as {
  serializeCompilerOptions(options: ts.CompilerOptions): Map<string, unknown>;
};

/** TypeScript 7 takes some forms of JSDoc for `any`, so it would miss a wrong call of such a file's functions. */
const JAVASCRIPT_FILE = /\.[cm]?jsx?$/m;

/** False also where there is no binary for this platform, the project cannot be written to, or it has JavaScript. */
export async function passesNatively(subject: Subject): Promise<boolean> {
  let tsconfig: string | undefined;
  try {
    const manifest = requireDependency.resolve(
      `@typescript/typescript-${process.platform}-${process.arch}/package.json`,
    );
    const binary = join(dirname(manifest), 'lib', process.platform === 'win32' ? 'tsc.exe' : 'tsc');
    tsconfig = join(stateDirectory(subject.root), `tsconfig-${process.pid}.json`);
    writeFileSync(tsconfig, JSON.stringify({ compilerOptions: optionsOf(subject), files: subject.files }));
    // Each checker repeats some of the others' work, and the bundler needs a core too.
    const checkers = Math.min(4, Math.ceil(availableParallelism() / 2));
    const args = ['--project', tsconfig, '--checkers', String(checkers), '--listFiles'];
    const env = { ...process.env, GOGC: '400' };
    const { stdout } = await promisify(execFile)(binary, args, { env, windowsHide: true, maxBuffer: Infinity });
    return !JAVASCRIPT_FILE.test(stdout);
  } catch {
    return false;
  } finally {
    attempt(() => tsconfig && rmSync(tsconfig));
  }
}

/** The options as a tsconfig in another folder must give them. */
function optionsOf({ root, options }: Subject): object {
  const { rootDir, outDir, declarationDir, tsBuildInfoFile, configFilePath, pathsBasePath, paths, ...rest } = options;
  const base = options.baseUrl ?? String(pathsBasePath ?? root);
  const given = Object.entries(paths ?? {}).map(([name, targets]) => [name, targets.map((to) => resolve(base, to))]);
  // A project that has not installed Toolwright gets the copy that is running.
  const isInstalled = ts.resolveModuleName('toolwright', join(root, 'index.ts'), options, ts.sys).resolvedModule;
  const own = isInstalled
    ? []
    : [...OWN_ENTRY_POINTS].map(([name, file]) => [name, [join(packageRoot, `${file}.d.ts`)]]);
  return {
    // The two versions differ in their default, which also chooses the standard library.
    ...Object.fromEntries(serializeCompilerOptions({ ...rest, target: rest.target ?? ts.ScriptTarget.LatestStandard })),
    paths: Object.fromEntries([...own, ...given]),
    declaration: options.isolatedDeclarations,
    declarationMap: undefined,
    emitDeclarationOnly: undefined,
  };
}
