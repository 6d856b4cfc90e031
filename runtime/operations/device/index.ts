import type { DeviceOptions } from './options.js';

/**
 * Runs a device's commands for a gateway, reconnecting for as long as it takes. Resolves after `signal` has stopped
 * it. Rejects if the gateway refuses the key, or if the journal is damaged or cannot be written.
 */
export async function runDevice(options: DeviceOptions): Promise<void> {
  return (await import('./run-device.js')).runUntilStopped(options);
}
