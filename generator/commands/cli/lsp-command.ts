import { type Command, Option } from 'commander';
import { withExample } from '../../../runtime/node/program.js';

export function addLspCommand(program: Command): void {
  const command = program
    .command('lsp')
    .description('run the language server, which an editor starts')
    .option('--stdio', 'talk on stdin and stdout, which is the default')
    // The protocol's library reads this flag itself, and exits when that process has ended.
    .addOption(new Option('--clientProcessId <pid>').hideHelp())
    .action(async () => (await import('../lsp/server.js')).serveOnStdio());
  withExample(command, 'toolwright lsp --stdio');
}
