import { configureDeviceCommand } from '../../../../runtime/cli/device-command.js';
import { createProgram, runProgram } from '../../../../runtime/cli/program.js';
import type { DeviceRegistry } from '../../../../runtime/shared/registry.js';
import { mapStackTraces } from './stack-traces.js';

export function run(id: string, load: () => Promise<{ device: DeviceRegistry }>): Promise<void> {
  mapStackTraces();
  const program = createProgram(`node ${id}.mjs`, '');
  configureDeviceCommand(program, { id, open: async () => (await load()).device });
  return runProgram(program);
}
