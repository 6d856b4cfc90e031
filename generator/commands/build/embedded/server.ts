// The files in this folder are bundled into dist/.
import { dirname } from 'node:path';
import { addGatewayCommands } from '../../../../runtime/node/gateway-commands.js';
import { createProgram, runProgram } from '../../../../runtime/node/program.js';
import type { Registry } from '../../../../runtime/shared/registry.js';
import { builtInRegistry } from './built-in-registry.js';
import { mapStackTraces } from './stack-traces.js';

const WAYS_TO_START = `
To start it, give one of these commands:
  node server.mjs serve --stdio      for an MCP client that starts the server itself
  node server.mjs serve --no-auth    to try the tools on this machine, at http://127.0.0.1:8787/~ui
  node server.mjs serve              for callers with a key; make one with \`keys create\``;

export function run(name: string, load: () => Promise<{ registry: Registry }>): Promise<void> {
  mapStackTraces();
  const program = createProgram('node server.mjs', `The gateway of ${name}.`).addHelpText('after', WAYS_TO_START);
  // The bundle is in dist/ of its project, unless it has been copied elsewhere.
  addGatewayCommands(
    program,
    builtInRegistry(async () => (await load()).registry, [__dirname, dirname(__dirname)]),
  );
  return runProgram(program);
}
