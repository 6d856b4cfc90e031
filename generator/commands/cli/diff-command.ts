import { type Command, Option } from 'commander';
import { withExample } from '../../../runtime/node/program.js';
import type { DiffFormat } from '../diff/format.js';

const FORMATS: DiffFormat[] = ['text', 'json', 'markdown'];

export function addDiffCommand(program: Command): void {
  const command = program
    .command('diff')
    .description('compare two catalogs, and exit with 1 if a change may break a caller')
    .argument('<old>', 'the catalog.json that callers know')
    .argument('<new>', 'the catalog.json to release')
    .addOption(new Option('--format <format>', 'how to print the changes').choices(FORMATS).default('text'))
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
    .action(async (oldFile: string, newFile: string, options: { format: DiffFormat }) => {
      const { readCatalog } = await import('../diff/catalog.js');
      const { diffCatalogs } = await import('../diff/diff.js');
      const { formatDiff } = await import('../diff/format.js');
      const diff = diffCatalogs(await readCatalog(oldFile), await readCatalog(newFile));
      process.stdout.write(`${formatDiff(diff, options.format)}\n`);
      if (!diff.compatible) process.exitCode = 1;
    });
  withExample(
    command,
    'git show origin/main:./generated/catalog.json > old.json',
    'toolwright diff old.json generated/catalog.json',
  );
}
