import type { Command } from 'commander';
import type { DeviceSource } from './registry-source.js';

/** Makes `command` run a device: the `device` subcommand of `toolwright`, or the whole of `dist/devices/<id>.mjs`. */
export function configureDeviceCommand(_command: Command, _source: DeviceSource): void {}
