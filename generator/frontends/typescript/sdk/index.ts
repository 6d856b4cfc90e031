import { sep } from 'node:path';
import type { Source } from '../../../config/config.js';
import type { Finding, Report } from '../../../diagnostics/finding.js';
import { quoted } from '../../../diagnostics/wording.js';
import { isInside, portablePath } from '../../../source/paths.js';
import type { Found, FrontEndContext, SourceFile } from '../../frontend.js';
import { Evaluator } from '../evaluate/evaluator.js';
import type { Unknown } from '../evaluate/values.js';
import { closure } from '../import-graph.js';
import { syntaxFindings } from '../program.js';
import { isForeign } from '../syntax.js';
import { readProjectSettings } from '../tsconfig.js';
import { Callers } from './callers.js';
import { defineContent } from './content.js';
import { placeContent } from './content-ids.js';
import { define, LEFT_OUT } from './definition.js';
import { ServerPrograms, sdksIn } from './packages.js';
import { ArgumentReader } from './registration.js';
import { type Registered, settle } from './repeats.js';
import { valueUnknown } from './schema.js';
import { findSites } from './sites.js';
import { Unfolder } from './unfold.js';

/** What lies beside a server's code. Such a file is read only if the server imports it. */
const BESIDE =
  /(^|\/)(tests?|specs?|e2e|evals?|__\w+__|mocks?|fixtures?|examples?|samples?|demos?|docs|bench(marks?)?|dist|build|out|coverage)\/|[.-](test|spec|bench|e2e|example|mock|stories)\.\w+$/;

/** Reads what servers register with an MCP SDK or with fastmcp, from their code as it is. */
export async function readServers(
  files: readonly SourceFile[],
  context: FrontEndContext,
  found: Found,
): Promise<Found> {
  const registered: Registered[] = [];
  let { skipped } = found;
  for (const source of new Set(files.map((file) => file.source))) {
    const own = files.filter((file) => file.source === source && !BESIDE.test(portablePath(source.path, file.path)));
    const roots = own.map(({ path }) => path.replaceAll(sep, '/'));
    skipped += await readServer(roots, source, context, registered);
  }
  const settled = settle(registered, context.report);
  const others = [...found.definitions, ...settled.filter(({ kind }) => kind === 'tool')];
  const content = placeContent(
    settled.filter(({ kind }) => kind !== 'tool'),
    others,
    context.config,
    context.report,
  );
  return { ...found, skipped, definitions: [...others, ...content] };
}

/** Adds to `registered`, and gives the number of calls that it found. */
async function readServer(
  roots: readonly string[],
  source: Source,
  context: FrontEndContext,
  registered: Registered[],
): Promise<number> {
  const { config, workspace, report } = context;
  // A tsconfig may extend a package that is not installed. Its faults are for the server's own build to report.
  const { options } = readProjectSettings({ workspace, config: { ...config, sources: [source] }, report() {} });
  const programs = new ServerPrograms(config.root, options, workspace);
  const program = programs.create(roots);
  const checker = program.getTypeChecker();
  const isOfAnotherSource = (path: string): boolean =>
    !roots.includes(path) && config.sources.some((other) => other !== source && isInside(other.path, path));
  const files = [...closure(programs.graph, roots)]
    .flatMap((path) => program.getSourceFile(path) ?? [])
    .filter((file) => !file.isDeclarationFile && !isForeign(file) && !isOfAnotherSource(file.fileName));
  const server = { checker, programs, sdks: files.flatMap(({ text }) => sdksIn(text)) };
  const evaluator = new Evaluator(program, programs);
  const unfolder = new Unfolder(new Callers(files, checker), evaluator, checker);
  let count = 0;
  for (const file of files) {
    const sites = findSites(file, server);
    count += sites.length;
    const broken = sites.length > 0 ? syntaxFindings(program, file) : [];
    broken.forEach(report);
    if (sites.length === 0 || broken.length > 0) continue;
    const { tools, findings } = await evaluator.read(file, () => {
      const findings: Finding[] = [];
      const tools = sites.flatMap((site) => {
        const gaps: Unknown[] = [];
        const readings = unfolder.unfold(
          site.call,
          (bindings) => new ArgumentReader(site, bindings, { evaluator, checker, unfolder }).read(),
          gaps,
        );
        findings.push(...gaps.map((gap) => valueUnknown(gap, site.call.expression, LEFT_OUT)));
        const reader = { checker, evaluator, report: (finding: Finding) => void findings.push(finding) };
        return readings.flatMap(([{ registrations }, bindings]) =>
          registrations.flatMap((registration) => {
            const definition =
              site.kind === 'tool'
                ? define(registration, site.advertiser, source, reader)
                : defineContent(registration, site, source, reader);
            return definition ? { definition, site, bindings } : [];
          }),
        );
      });
      return { tools, findings };
    });
    registered.push(...tools);
    findings.forEach(report);
  }
  if (count > 0) reportBorrowed(programs, report);
  return count;
}

function reportBorrowed({ borrowed }: ServerPrograms, report: Report): void {
  for (const name of borrowed) {
    report({
      code: 'value-unknown',
      message: `${quoted(name)} is not installed, so the schemas were read with Toolwright's own copy, and may differ in details.`,
      hint: "Install the server's dependencies first.",
    });
  }
}
