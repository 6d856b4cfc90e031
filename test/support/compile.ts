import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { compile } from '../../generator/compile.js';
import { validatorSupport } from '../../runtime/validation/support/index.js';
import { createProject, repository, runNode } from './project.js';

export const IMPORTS = "import { defineTool, Tool, ToolPluginBase, type ClientGateway } from 'toolwright';\n";
/** The fields that every tool needs, to compile with no warning. */
export const BASICS = "description: 'A tool.', enabled: true, permission: []";
export const MANIFEST = { description: 'A tool.', defaultConfiguration: { enabled: true }, permission: [] };

/** A quick tsconfig: without Node's types, the compiler starts in a fraction of the time. */
export const LEAN = { 'tsconfig.json': { compilerOptions: { module: 'nodenext', lib: ['es2023'], types: [] } } };

/** Compiles in this process. `tool(path)` finds a tool, and `problems(file)` lists a file's diagnostics. */
export async function compileFiles(files) {
  const project = createProject({ ...LEAN, ...files });
  const compilation = await compile({ root: project.root });
  const excerpt = ({ file, line, column, endLine, endColumn }) => {
    const text =
      file &&
      project
        .read(file)
        .replace(/^\ufeff/, '')
        .split(/\r?\n/)[line - 1];
    return text?.slice(column - 1, endLine === line ? endColumn - 1 : undefined);
  };
  return {
    ...compilation,
    project,
    tools: compilation.entries,
    tool: (path) => compilation.entries.find((tool) => tool.path === path),
    problems: (file) =>
      compilation.diagnostics
        .filter((diagnostic) => file === undefined || diagnostic.file === file)
        .map((diagnostic) => ({ ...diagnostic, at: excerpt(diagnostic) })),
  };
}

/** Runs `tsc --strict` on files of a project, and returns what it prints. */
export async function typecheck(project, include = ['generated'], compilerOptions = {}) {
  project.write({
    'tsconfig.check.json': {
      compilerOptions: {
        module: 'nodenext',
        target: 'es2023',
        lib: ['es2023'],
        types: ['node'],
        strict: true,
        noEmit: true,
        skipLibCheck: true,
        resolveJsonModule: true,
        ...compilerOptions,
      },
      include,
    },
  });
  const tsc = join(repository, 'node_modules/typescript/bin/tsc');
  const { code, stdout, stderr } = await runNode([tsc, '-p', 'tsconfig.check.json'], { cwd: project.root });
  return code === 0 ? '' : stdout + stderr;
}

/** The generated validators of one tool, run from the text that a compilation gives. */
export async function validatorsOf(compilation, wireName) {
  const [, code] = [...compilation.files].find(([name]) =>
    new RegExp(`^validators/${wireName}(-\\w+)?\\.mjs$`).test(name),
  );
  return (await import(`data:text/javascript,${encodeURIComponent(code)}`)).default(validatorSupport);
}

export async function importRegistry(project) {
  const { importGenerated } = await import(
    pathToFileURL(join(repository, 'lib/generator/commands/build/live.js')).href
  );
  return (await importGenerated(project.root, join(project.root, 'generated/registry.ts'))).registry;
}
