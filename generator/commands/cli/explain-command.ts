import type { Command } from 'commander';
import { withExample } from '../../../runtime/node/program.js';

export function addExplainCommand(program: Command): void {
  const command = program
    .command('explain')
    .description("print a diagnostic's reference entry")
    .argument('[code]', 'the code in brackets after "error" or "warning"; without it, all codes are listed')
    .option('--json', 'print JSON')
    .action(async (code: string | undefined, options: { json?: boolean }) => {
      const { explain } = await import('../report/reference.js');
      process.stdout.write(`${explain(code, options.json ?? false)}\n`);
    });
  withExample(command, 'toolwright explain enabled-missing');
}
