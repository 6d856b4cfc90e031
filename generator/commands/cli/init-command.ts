import { relative } from 'node:path';
import type { Command } from 'commander';
import { print, printJson } from '../../../runtime/node/output.js';
import { withExample } from '../../../runtime/node/program.js';

export function addInitCommand(program: Command): void {
  withExample(program.command('init'), 'toolwright init my-tools')
    .description('write a starter project; no file is overwritten')
    .argument('[dir]', "the project's folder", '.')
    .option('--json', 'print JSON')
    .action(run);
}

async function run(directory: string, { json }: { json?: boolean }): Promise<void> {
  const { init, shellWord } = await import('../init/init.js');
  const outcome = init(directory);
  if (json) return printJson(outcome);
  for (const file of outcome.created) print(`created ${file}`);
  for (const { file, reason } of outcome.skipped) print(`skipped ${file}: ${reason}`);
  if (outcome.skipped.some(({ file }) => file === '.gitignore')) print('\nLet git ignore node_modules/ and dist/.');
  const hasScripts = outcome.created.includes('package.json');
  const steps = [
    ...(relative('.', directory) ? [`cd ${shellWord(directory)}`] : []),
    ...(outcome.install ? [outcome.install] : []),
    `${hasScripts ? 'npm run dev' : 'npx toolwright serve --watch --no-auth'}  # serves tools/, and follows your edits`,
    `${hasScripts ? 'npm run build' : 'npx toolwright build'}  # bundles them to dist/`,
  ];
  print(`\nNext:\n${steps.map((step) => `  ${step}`).join('\n')}`);
}
