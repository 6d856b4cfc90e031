// The program of an npm package or a desktop bundle. Without a command, it serves stdio.
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Command } from 'commander';
import { addGatewayCommands } from '../../../../runtime/node/gateway-commands.js';
import { createProgram, runProgram } from '../../../../runtime/node/program.js';
import { UsageError } from '../../../../runtime/shared/errors.js';
import type { Registry } from '../../../../runtime/shared/registry.js';
import { builtInRegistry } from './built-in-registry.js';
import { withOptionVariables } from './option-variables.js';
import { mapStackTraces } from './stack-traces.js';

export interface LocalSettings {
  /** What a user types to start it. */
  readonly command: string;
  readonly packageName: string;
  readonly hasStore: boolean;
  /** Each permission, by the variable that grants it. */
  readonly desktop?: { readonly permissions: Readonly<Record<string, string>> };
}

/** A desktop app leaves this in place of a setting that has no value. */
const PLACEHOLDER = /^\$\{user_config\.\w+\}$/;

export function run(settings: LocalSettings, load: () => Promise<{ registry: Registry }>): Promise<void> {
  mapStackTraces();
  const { command, packageName, hasStore, desktop } = settings;
  const { env } = process;
  // The package's own folder is a cache, which the next version replaces.
  if (hasStore && !env.TOOLWRIGHT_STORE_FILE)
    env.TOOLWRIGHT_STORE ||= join(homedir(), '.toolwright', packageName, 'store.db');
  const program = createProgram(
    command,
    `The MCP server ${packageName}. Without a command, it runs \`serve --stdio\`.`,
  );
  const source = builtInRegistry(async () => withOptionVariables((await load()).registry), [__dirname]);
  addGatewayCommands(program, { ...source, hasNoStore: !hasStore });
  const words = desktop ? desktopWords(desktop.permissions) : process.argv.slice(2);
  const commands = hasStore ? program.commands.map((each) => each.name()) : ['serve', 'verify'];
  const isBare = !commands.includes(words[0] ?? '');
  const serve = program.commands.find((each) => each.name() === 'serve') as Command;
  if (isBare) describeBareStart(serve, settings);
  if (!hasStore) serve.hook('preAction', refuseHttp);
  if (words.length === 0 && process.stdin.isTTY)
    process.stderr.write(
      `This server is waiting for an MCP client on stdin. For its options, run: ${command} --help\n`,
    );
  return runProgram(program, isBare ? ['serve', '--stdio', ...words] : words);
}

/** The help of `serve`, with only what the user of a package sets. The host module's options are added later. */
function describeBareStart(serve: Command, { command, packageName }: LocalSettings): void {
  for (const option of serve.options) option.hideHelp(option.long !== '--permission');
  // The examples are about HTTP.
  (serve as unknown as NodeJS.EventEmitter).removeAllListeners('afterHelp');
  serve
    .description(`The MCP server ${packageName}. An MCP client starts it, and talks to it on stdin and stdout.`)
    .configureHelp({ commandUsage: () => `${command} ${serve.usage()}` });
}

function refuseHttp(serve: Command): void {
  if (!serve.opts().stdio) throw new UsageError('This package serves only stdio. Start it without `serve`.');
}

function desktopWords(permissions: Readonly<Record<string, string>>): string[] {
  const { env, argv } = process;
  for (const [name, value = ''] of Object.entries(env)) if (PLACEHOLDER.test(value)) delete env[name];
  const granted = Object.keys(permissions).filter((variable) => env[variable] === 'true');
  return [
    ...granted.map((variable) => `--permission=${permissions[variable]}`),
    ...argv.slice(2).filter((word) => word !== '' && !PLACEHOLDER.test(word)),
  ];
}
