import { relative } from 'node:path';
import { Argument, type Command } from 'commander';
import { print, printJson, remark } from '../../../runtime/node/output.js';
import { withExample } from '../../../runtime/node/program.js';
import { SCAFFOLDS, type ScaffoldKind } from '../new/scaffolds.js';
import { formatVerdict } from '../report/index.js';
import { addProjectOption, projectRoot } from './project.js';

interface Flags {
  readonly project?: string;
  readonly drupal?: string;
  readonly json?: boolean;
}

export function addNewCommand(program: Command): void {
  withExample(addProjectOption(program.command('new')), 'toolwright new tool weather/forecast')
    .description('write a definition that passes `check`; no file is overwritten')
    .addArgument(new Argument('<kind>', 'what to define').choices(Object.keys(SCAFFOLDS)))
    .argument('<id>', 'its id')
    .option('--drupal <module>', 'write a plugin in this module, in place of TypeScript')
    .option('--json', 'print JSON')
    .action(run);
}

async function run(kind: ScaffoldKind, id: string, flags: Flags): Promise<void> {
  const { createDefinitionFile } = await import('../new/new.js');
  const { file, path, verdict } = await createDefinitionFile({
    root: projectRoot(flags),
    kind,
    id,
    module: flags.drupal,
  });
  if (verdict.diagnostics.length > 0) remark(formatVerdict(verdict, 'pretty').trimEnd());
  if (flags.json) printJson({ file: relative('.', file), path });
  else print(`created ${relative('.', file)}, which defines ${path}`);
}
