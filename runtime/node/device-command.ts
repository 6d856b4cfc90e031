import { type Command, Option } from 'commander';
import { runDevice } from '../operations/device/index.js';
import { handlerCheck } from '../providers/handler-check.js';
import type { Check } from '../shared/check.js';
import { UsageError } from '../shared/errors.js';
import { readSecret } from '../shared/variables.js';
import { flushSpans, SIGNALS, surviveStrayErrors } from './process.js';
import { withExample } from './program.js';
import type { DeviceSource } from './registry-source.js';
import { verifyAndExit } from './verify-checks.js';

interface DeviceFlags {
  url?: string;
  journal?: string;
  concurrency?: number;
  verify?: boolean;
}

/** Makes `command` run a device: the `device` subcommand of `toolwright`, or the whole of `dist/devices/<id>.mjs`. */
export function configureDeviceCommand(command: Command, source: DeviceSource): void {
  const invocation = source.id ? `node dist/devices/${source.id}.mjs` : 'toolwright device lobby';
  withExample(command, `TOOLWRIGHT_KEY=twk_… ${invocation} --url https://tools.example.com`)
    .description("run a device's commands for a gateway, with the key in TOOLWRIGHT_KEY")
    .argument(source.id ? '[id]' : '<id>', "the device, as its tools' `device` field names it", source.id)
    .addOption(new Option('--url <url>', 'the gateway').env('TOOLWRIGHT_URL'))
    .option('--journal <file>', 'what survives a crash (default: .toolwright/devices/<id>.journal)')
    .option(
      '--concurrency <number>',
      'how many commands run at once; 1 keeps queued ones in order (default: 8)',
      Number,
    )
    .option('--verify', 'only load every handler, and exit')
    .action((id: string, flags: DeviceFlags) => run(source, id, flags));
}

async function run(source: DeviceSource, id: string, flags: DeviceFlags): Promise<void> {
  const { url, journal, concurrency } = flags;
  if (source.id && id !== source.id) throw new UsageError(`This bundle holds the device ${source.id}, not ${id}.`);
  if (flags.verify) {
    const open = async (): Promise<Check[] | undefined> =>
      (await source.open(id))?.commands.map((command) => handlerCheck(command.path, command));
    return verifyAndExit(open);
  }
  const key = readSecret(process.env, 'TOOLWRIGHT_KEY');
  if (!url) throw new UsageError('Name the gateway with --url or TOOLWRIGHT_URL.');
  if (!key) {
    throw new UsageError(
      `Set TOOLWRIGHT_KEY to a key made on the gateway with: toolwright keys create NAME --device ${id}`,
    );
  }
  const device = await source.open(id);
  if (!device) {
    process.exitCode = 1;
    return;
  }

  const stopping = new AbortController();
  // A second signal of the same kind ends the process at once, which the journal makes safe.
  for (const name of SIGNALS) process.once(name, () => stopping.abort());
  surviveStrayErrors();
  try {
    await runDevice({ device, url, key, journal, concurrency, signal: stopping.signal });
  } finally {
    await flushSpans();
    // Handlers may have left timers or connections open.
    setTimeout(() => process.exit(), 100).unref();
  }
}
