import { configureDeviceCommand } from '../../../../runtime/node/device-command.js';
import { createProgram, runProgram } from '../../../../runtime/node/program.js';
import type { DeviceRegistry } from '../../../../runtime/shared/registry.js';
import { mapStackTraces } from './stack-traces.js';

export function run(id: string, load: () => Promise<{ device: DeviceRegistry }>): Promise<void> {
  mapStackTraces();
  const program = createProgram(`node ${id}.mjs`, '');
  configureDeviceCommand(program, { id, open: async () => (await load()).device });
  return runProgram(program);
}
