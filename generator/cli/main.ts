#!/usr/bin/env node
// The bin. It stays outside commands/, because scripts run it by this path.
import { addClientCommands } from '../../runtime/node/client-commands.js';
import { configureDeviceCommand } from '../../runtime/node/device-command.js';
import { addGatewayCommands } from '../../runtime/node/gateway-commands.js';
import { createProgram, runProgram } from '../../runtime/node/program.js';
import { addBuildCommand } from '../commands/cli/build-command.js';
import { addCompileCommands } from '../commands/cli/compile-commands.js';
import { addDiffCommand } from '../commands/cli/diff-command.js';
import { addExplainCommand } from '../commands/cli/explain-command.js';
import { addImportCommand } from '../commands/cli/import-command.js';
import { addInitCommand } from '../commands/cli/init-command.js';
import { addLspCommand } from '../commands/cli/lsp-command.js';
import { addNewCommand } from '../commands/cli/new-command.js';
import { addProjectOption } from '../commands/cli/project.js';
import { compiledDevice, compiledRegistry } from '../commands/cli/sources.js';
import { readPackageFile } from '../package-files.js';
import { optimiseLateInShortRuns } from './late-optimising.js';

const { description, version } = JSON.parse(readPackageFile('package.json'));
const program = createProgram('toolwright', description).version(version);

addInitCommand(program);
addNewCommand(program);
addCompileCommands(program);
addBuildCommand(program);
addGatewayCommands(program, compiledRegistry);
addClientCommands(program);
const device = addProjectOption(program.command('device'));
configureDeviceCommand(
  device,
  compiledDevice(() => device.opts()),
);
addImportCommand(program);
addDiffCommand(program);
addExplainCommand(program);
addLspCommand(program);
optimiseLateInShortRuns(program);

await runProgram(program);
