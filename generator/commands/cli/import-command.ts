import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { collect } from '../../../runtime/node/flags.js';
import { withExample } from '../../../runtime/node/program.js';
import { COMPARED, isDrift } from '../import/outcome.js';
import type { ImportOptions } from '../import/run.js';
import { addProjectOption, projectRoot } from './project.js';

interface Flags extends Omit<ImportOptions, 'root' | 'upstream'> {
  readonly project?: string;
  readonly json?: boolean;
}

export function addImportCommand(program: Command): void {
  const check = new Option('--check', 'write nothing, and exit with 1 if the server and the project differ');
  const command = program
    .command('import')
    .description("write a manifest for each of a live server's tools, resources and prompts")
    .argument('<upstream>', 'a name under `upstreams` in the configuration')
    .option('--out <dir>', 'the folder for new manifests (default: <first source>/<upstream>)')
    .option('--prefix <path>', 'put new ids under this path')
    .option('--permission <name>', 'a permission that the tools need (repeatable)', collect)
    .option('--with <kind>', 'also import `resources` or `prompts`, now and from now on (repeatable)', collect)
    .option('--prune', 'delete untouched manifests of what the server no longer lists')
    .addOption(check.conflicts(['prefix', 'permission', 'prune']))
    .addOption(new Option('--ignore <parts...>', 'with --check, what not to compare').choices(COMPARED))
    .option('--json', 'print the report as JSON')
    .action(importAction);
  addProjectOption(command);
  withExample(
    command,
    'toolwright import drupal --prefix site --permission "use site tools"',
    'toolwright import drupal --check',
  );
}

async function importAction(upstream: string, flags: Flags): Promise<void> {
  const { runImport } = await import('../import/run.js');
  const { formatReport, formatReportAsJson, outcomesOf } = await import('../import/summary.js');
  const report = await runImport({
    ...flags,
    upstream,
    root: projectRoot(flags),
    out: flags.out && resolve(flags.out),
  });
  process.stdout.write(flags.json ? formatReportAsJson(report) : formatReport(report));
  if (flags.check && outcomesOf(report).some(isDrift)) process.exitCode = 1;
}
