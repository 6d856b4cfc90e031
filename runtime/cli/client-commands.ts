import type { Command } from 'commander';

/** `tree`, `describe`, `call` and `operations`: clients of a running gateway. */
export function addClientCommands(_program: Command): void {}
