import { Command, CommanderError } from 'commander';
import { messageOf, UsageError } from '../shared/errors.js';

export function createProgram(name: string, description: string): Command {
  // Subcommands inherit these, so that every usage error leaves through `runProgram`.
  return new Command(name).description(description).exitOverride().showHelpAfterError('(add --help for usage)');
}

export function withExample(command: Command, ...examples: string[]): Command {
  const heading = examples.length > 1 ? 'Examples' : 'Example';
  return command.addHelpText('after', `\n${heading}:\n${examples.map((example) => `  ${example}`).join('\n')}`);
}

/** Exit codes: 0 is fine, 1 is findings or a failed call (commands set it themselves), 2 is bad usage or configuration. */
export async function runProgram(program: Command, words?: readonly string[]): Promise<void> {
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` has seen all that it wants.
    if (error.code === 'EPIPE') return;
    process.stderr.write(`error: Cannot write the output: ${error.message}\n`);
    process.exitCode = 1;
  });
  try {
    await program.parseAsync(words, words && { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : 2;
      return;
    }
    process.stderr.write(`error: ${messageOf(error)}\n`);
    if (process.env.TOOLWRIGHT_DEBUG) console.error(error);
    process.exitCode = error instanceof UsageError ? 2 : 1;
  }
}
