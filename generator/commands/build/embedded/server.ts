// The files in this folder never run in the compiler: they are bundled into dist/.
import { dirname } from 'node:path';
import { addGatewayCommands } from '../../../../runtime/node/gateway-commands.js';
import { createProgram, runProgram } from '../../../../runtime/node/program.js';
import type { Registry } from '../../../../runtime/shared/registry.js';
import { mapStackTraces } from './stack-traces.js';

export function run(name: string, load: () => Promise<{ registry: Registry }>): Promise<void> {
  mapStackTraces();
  const program = createProgram('node server.mjs', `The gateway of ${name}.`);
  addGatewayCommands(program, {
    // The bundle is in dist/ of its project, unless it has been copied elsewhere.
    projectFolders: () => [__dirname, dirname(__dirname)],
    names: () =>
      load().then(({ registry: { tools, resources = [], prompts = [] } }) => [...tools, ...resources, ...prompts]),
    host: async () => (await load()).registry.host,
    open: async () => ({ registry: (await load()).registry, directory: process.cwd(), close: async () => {} }),
  });
  return runProgram(program);
}
