import { type Command, Option } from 'commander';
import { DEFAULT_LIMITS, type Limits } from '../call/limits.js';
import { addAuditCommand } from './audit-command.js';
import { collect, wholeNumber } from './flags.js';
import { addKeysCommand } from './keys-command.js';
import { addMigrateCommand } from './migrate-command.js';
import { addMountCommands } from './mount-commands.js';
import { withExample } from './program.js';
import type { RegistrySource } from './registry-source.js';
import type { ServeOptions } from './serve.js';
import { storeOption } from './store-option.js';
import type { VerifyOptions } from './verify.js';

const LIMIT_DESCRIPTIONS: Readonly<Record<keyof Limits, string>> = {
  maxBodyBytes: 'the largest request body',
  maxArgumentDepth: 'the deepest nesting in arguments',
  maxConcurrentCalls: 'the most running calls of one key',
  maxStreams: 'the most open streams of notices; 0 offers none',
  maxPendingOperations: 'the most unfinished operations of one device',
  maxResponseBytes: 'the largest resource, or reply from an upstream or an HTTP endpoint',
  elicitationSeconds: "the time to answer a tool's question",
  pickupSeconds: 'the time that a device has to pick up a call whose caller waits',
  stopSeconds: 'the time that a stop waits for running calls',
};

const seconds = (least: number): ((text: string) => number) => wholeNumber(least, 86_400);

/** The commands that both `toolwright` and `dist/server.mjs` offer. */
export function addGatewayCommands(program: Command, source: RegistrySource): void {
  addServeCommand(program, source);
  addKeysCommand(program, source);
  addMountCommands(program, source);
  addAuditCommand(program);
  addMigrateCommand(program);
  addVerifyCommand(program, source);
  program.hook('preSubcommand', async (_program, command) => {
    const words = program.args.slice(1);
    const host = ['serve', 'verify'].includes(command.name()) && (await source.host?.(words));
    if (host) (await import('./host-flags.js')).addHostFlags(command, host, words);
  });
}

function addVerifyCommand(program: Command, source: RegistrySource): void {
  const command = program
    .command('verify')
    .description('load every handler, and check variables, the store and upstreams; calls no tool')
    .addOption(storeOption())
    .option('--json', 'print the result as JSON');
  source.addOptions?.(command);
  withExample(command, `${program.name()} verify`).action(async () =>
    (await import('./verify.js')).verify(source, command.opts<VerifyOptions>()),
  );
}

function addServeCommand(program: Command, source: RegistrySource): void {
  const httpOnly = ['port', 'host', 'base', 'allowHost', 'allowOrigin', 'drainSeconds', 'keepAliveSeconds'];
  const command = program
    .command('serve')
    .description('serve the tools over MCP and plain HTTP')
    .addOption(new Option('--stdio', 'speak MCP on stdin and stdout, as a local account').conflicts(httpOnly))
    .option('--port <number>', 'the port; 0 picks a free one', wholeNumber(0, 65_535), 8787)
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option('--base <path>', 'put every route under this path')
    .option('--allow-host <name>', 'answer to this host name too (repeatable)', collect)
    .option('--allow-origin <origin>', 'let pages of this origin call (repeatable)', collect)
    .option('--drain-seconds <number>', 'go on serving this long after SIGTERM, while /~ready says 503', seconds(0), 0)
    // Longer than the idle time of common proxies, which would otherwise reuse a connection just as it closes.
    .option(
      '--keep-alive-seconds <number>',
      "keep an idle connection this long; set it above a proxy's",
      seconds(1),
      65,
    )
    .option('--metrics-port <number>', 'serve Prometheus metrics at /metrics on this port', wholeNumber(0, 65_535))
    .option('--metrics-host <address>', 'the address of the metrics, which need no key', '127.0.0.1')
    .option('--no-auth', 'need no key and act as a local account; loopback only')
    .option('--permission <name>', 'a permission of the local account (repeatable)', collect)
    .addOption(storeOption());
  source.addOptions?.(command);
  for (const [name, description] of Object.entries(LIMIT_DESCRIPTIONS)) {
    const flag = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    const option = new Option(`--${flag} <number>`, description).default(DEFAULT_LIMITS[name as keyof Limits]);
    command.addOption(option.argParser(wholeNumber(name === 'maxStreams' ? 0 : 1)).helpGroup('Limits:'));
  }
  const name = program.name();
  withExample(command, `${name} serve --no-auth`, `${name} serve --host 0.0.0.0 --allow-host tools.example.com`).action(
    async () => (await import('./serve.js')).serve(name, source, command.opts<ServeOptions>()),
  );
}
