#!/usr/bin/env node
import { addClientCommands } from '../../runtime/cli/client-commands.js';
import { configureDeviceCommand } from '../../runtime/cli/device-command.js';
import { addGatewayCommands } from '../../runtime/cli/gateway-commands.js';
import { createProgram, runProgram } from '../../runtime/cli/program.js';
import { readPackageFile } from '../package-files.js';
import { addBuildCommand } from './build-command.js';
import { addCompileCommands } from './compile-commands.js';
import { addDiffCommand } from './diff-command.js';
import { addExplainCommand } from './explain-command.js';
import { addImportCommand } from './import-command.js';
import { addInitCommand } from './init-command.js';
import { addProjectOption } from './project.js';
import { compiledDevice, compiledRegistry } from './sources.js';

const { description, version } = JSON.parse(readPackageFile('package.json'));
const program = createProgram('toolwright', description).version(version);

addInitCommand(program);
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

await runProgram(program);
