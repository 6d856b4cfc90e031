import { setFlagsFromString } from 'node:v8';
import type { Command } from 'commander';

const SHORT_RUNS = ['build', 'check', 'generate'];

/**
 * Node 20 optimises a function so early that a run of a few seconds spends a quarter of its processor time on code that
 * it hardly uses again. Later versions of V8 do not have this flag.
 */
export function optimiseLateInShortRuns(program: Command): void {
  if (!process.versions.v8.startsWith('11.')) return;
  program.hook('preAction', (_program, command) => {
    if (SHORT_RUNS.includes(command.name()) && !command.opts().watch) setFlagsFromString('--interrupt-budget=1500000');
  });
}
