import type { Command } from 'commander';
import type { RegistrySource } from './registry-source.js';

/** `serve`, `keys`, `mount` and `unmount`: what both `toolwright` and `dist/server.mjs` offer. */
export function addGatewayCommands(_program: Command, _source: RegistrySource): void {}
