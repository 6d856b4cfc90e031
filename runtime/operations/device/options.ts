import type { Log } from '../../shared/log.js';
import type { DeviceRegistry } from '../../shared/registry.js';

export interface DeviceOptions {
  /** The `device` that `generated/devices/<id>.ts` exports. */
  device: DeviceRegistry;
  /** The gateway, with its `--base`. The `~mcp` URL will do. */
  url: string;
  /** The secret of a key made with `--device`. */
  key: string;
  /** @default `.toolwright/devices/<id>.journal` */
  journal?: string;
  /** How many commands run at once. @default 8 */
  concurrency?: number;
  /** Aborting it stops the device gracefully. */
  signal?: AbortSignal;
  /** @default JSON lines on stderr */
  log?: Log;
}
