// How a Worker's code is bundled, and what in it would need Node.
import { builtinModules } from 'node:module';
import type { BuildOptions } from 'esbuild';
import type { Finding } from '../../../diagnostics/finding.js';
import { quoted } from '../../../diagnostics/wording.js';
import { packageAround, packageNameOf } from '../installed.js';
import type { Input, ProjectCode } from '../project-code.js';
import { isOurs, MODULE_FILE, readModule, spanOfImport } from '../suspects.js';

/** The rest of Node's modules are missing from a Worker, or are there only to throw. `fs` holds none of the project. */
const WORKING_MODULES = new Set(
  `assert async_hooks buffer console constants crypto diagnostics_channel dns events http https module net os path
  perf_hooks process punycode querystring stream string_decoder timers tls url util zlib`.split(/\s+/),
);

const CODE_CHECKS = [
  {
    pattern: /\bimport\.meta\.(url|dirname|filename|resolve)\b|\b__(dirname|filename)\b/,
    problem: 'a Worker has no files, and its modules have no location',
    hint: 'Import the data as a module or as JSON, or serve it as a `file` resource.',
  },
  {
    pattern: /\bnew Function\b|(?<![.\w$])eval(?=\()/,
    problem: 'a Worker cannot evaluate a string as code',
    hint: 'Write the code out, or build for `docker`.',
  },
];

/** In place of those for Node. The conditions are the ones that Cloudflare's own tools resolve packages with. */
export const WORKER_OPTIONS = {
  platform: 'browser',
  target: 'es2024',
  conditions: ['workerd', 'worker', 'browser'],
  external: [...builtinModules, 'node:*', 'cloudflare:*'],
  define: { 'process.env.NODE_ENV': '"production"' },
  banner: {
    js: `// Built by Toolwright. Do not edit: change the source, and run \`toolwright build --target worker\`.
import { createRequire as __toolwrightRequire } from 'node:module';
var require = __toolwrightRequire('/');`,
  },
} satisfies BuildOptions;

export function nodeOnlyCode({ inputs, imports }: ProjectCode, out: string): Finding[] {
  const used = inputs.filter(({ file, isUsed }) => isUsed && MODULE_FILE.test(file) && !isOurs(file, out));
  return used.flatMap(({ file, externals }): Finding[] => {
    const missing = [...new Set(externals)].filter(
      (specifier) => imports.includes(specifier) && !isInWorker(specifier),
    );
    const via = packageAround(file) && importerOf(file, inputs);
    if (!via) return [...missing.map((specifier) => ownImport(file, specifier)), ...ownCode(file)];
    return missing.map((specifier) => ({
      code: 'node-only',
      message: `${quoted(via.specifier)} brings in ${quoted(specifier)}, which does not work in a Worker.`,
      hint: 'Use a package that runs on Workers. If your calls never reach that part of it, add the comment `// toolwright-ignore node-only: REASON`.',
      span: spanOfImport(via.file, via.specifier),
    }));
  });
}

function isInWorker(specifier: string): boolean {
  if (!specifier.startsWith('node:') && !builtinModules.includes(specifier)) return true;
  return WORKING_MODULES.has(packageNameOf(specifier.replace(/^node:/, '')) ?? '');
}

function ownImport(file: string, specifier: string): Finding {
  const message = `${quoted(specifier)} does not work in a Worker.`;
  return { code: 'node-only', message, span: spanOfImport(file, specifier) };
}

/** Packages are left out, since they often test for these things before they use them. */
function ownCode(file: string): Finding[] {
  const code = readModule(file).replace(/^[ \t]*(\/\/|\/?\*).*/gm, (comment) => ' '.repeat(comment.length));
  return CODE_CHECKS.flatMap(({ pattern, problem, hint }): Finding[] => {
    const found = pattern.exec(code);
    if (!found) return [];
    const span = { file, start: found.index, end: found.index + found[0].length };
    return [{ code: 'node-only', message: `${quoted(found[0])} does not work, since ${problem}.`, hint, span }];
  });
}

/** The nearest import in the project's own code that leads to a package's file. */
function importerOf(target: string, inputs: readonly Input[]): { file: string; specifier: string } | undefined {
  const reached = new Set([target]);
  for (const imported of reached) {
    for (const { file, imports } of inputs) {
      const edge = imports.find((each) => each.file === imported);
      if (edge && !packageAround(file)) return { file, specifier: edge.specifier };
      if (edge) reached.add(file);
    }
  }
  return undefined;
}
