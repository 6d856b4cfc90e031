import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { DeviceSource, RegistrySource } from '../../../runtime/node/registry-source.js';
import type { BuildReport } from '../../../runtime/shared/build-report.js';
import { messageOf, UsageError } from '../../../runtime/shared/errors.js';
import type { DeviceRegistry, Registry } from '../../../runtime/shared/registry.js';
import { hasErrors } from '../../diagnostics/diagnostic.js';
import { didYouMean } from '../../diagnostics/suggest.js';
import { listOutput } from '../../output/plan.js';
import { HOST_FILES } from '../../source/discover.js';
import { type Generation, generate } from '../generate.js';
import { formatVerdict } from '../report/index.js';
import { addProjectOption, projectRoot } from './project.js';
import { printVerdict } from './verdict.js';

/** The output folder, unless the build failed. The verdict goes to stderr, since on stdio the protocol owns stdout. */
function outputOf(generation: Generation): string | undefined {
  const exitCode = printVerdict(generation, {}, process.stderr);
  if (exitCode === 2) throw new UsageError('The configuration cannot be used.');
  return exitCode === 0 ? generation.out : undefined;
}

type Follow = (files: readonly string[]) => void;

async function load<Module>({ root, tsconfig }: Generation, file: string, onInputs?: Follow): Promise<Module> {
  return (await import('../build/live.js')).importGenerated<Module>(root, file, tsconfig, onInputs);
}

async function loadRegistry(generation: Generation, follow?: Follow): Promise<Registry | undefined> {
  const out = outputOf(generation);
  return out ? (await load<{ registry: Registry }>(generation, join(out, 'registry.ts'), follow)).registry : undefined;
}

function reportOn(generation: Generation, isServed: boolean): BuildReport {
  const warnings = generation.diagnostics.filter(({ severity }) => severity === 'warning').length;
  return { id: randomUUID(), isServed, warnings, text: formatVerdict(generation, 'pretty', { color: false }) };
}

export const compiledRegistry: RegistrySource = {
  addOptions(command) {
    addProjectOption(command);
    if (command.name() === 'serve')
      command.option('--watch', 'serve each good edit at once; a broken one leaves the last good registry');
  },

  projectFolders: (options) => [projectRoot(options)],

  names: async () => (await import('./entry-names.js')).entryNames(projectRoot({})),

  async host(words) {
    const { values } = parseArgs({
      args: [...words],
      options: { project: { type: 'string' }, help: { type: 'boolean', short: 'h' } },
      strict: false,
    });
    const root = typeof values.project === 'string' ? values.project : '.';
    if (!HOST_FILES.some((name) => existsSync(join(root, name)))) return undefined;
    const generation = await generate({ root, check: !!values.help });
    // Otherwise a mistake in the options would show as an unknown flag.
    if (!values.help && hasErrors(generation) && !outputOf(generation))
      throw new Error('The project cannot be served.');
    return generation.host;
  },

  async open(options, onChange) {
    const root = projectRoot(options);
    if (!options.watch) {
      const registry = await loadRegistry(await generate({ root }));
      return registry && { registry, directory: root, close: async () => {} };
    }
    const { watch } = await import('../watch/watch.js');
    let current: Registry | undefined;
    let report: BuildReport | undefined;
    const onError = (error: unknown): undefined => {
      const text = `error: ${messageOf(error)}\n`;
      process.stderr.write(text);
      report = { id: randomUUID(), isServed: false, warnings: 0, text };
    };
    const watcher = await watch({
      root,
      onError,
      async onBuild(generation, follow) {
        const earlier = report;
        const loading = loadRegistry(generation, follow).then(async (loaded) => {
          if (current && loaded) await onChange(loaded);
          return loaded;
        });
        const registry = await (current ? loading.catch(onError) : loading);
        if (current)
          process.stderr.write(registry ? 'serving the new registry\n' : 'still serving the last good registry\n');
        current = registry ?? current;
        // The diagnostics say more than an error that only sums them up.
        if (report === earlier || hasErrors(generation)) report = reportOn(generation, registry !== undefined);
      },
    });
    if (current) return { registry: current, directory: root, lastBuild: () => report, close: watcher.close };
    await watcher.close();
    return undefined;
  },
};

export function compiledDevice(options: () => { project?: string }): DeviceSource {
  return {
    async open(id) {
      const generation = await generate({ root: projectRoot(options()) });
      const out = outputOf(generation);
      if (!out) return undefined;
      const ids = listOutput(out).flatMap((name) => /^devices\/(.+)\.ts$/.exec(name)?.[1] ?? []);
      if (ids.includes(id))
        return (await load<{ device: DeviceRegistry }>(generation, join(out, `devices/${id}.ts`))).device;
      const hint =
        didYouMean(id, ids) ?? (ids.length > 0 ? `The devices are: ${ids.join(', ')}.` : 'No tool has a `device`.');
      throw new UsageError(`No tool runs on the device ${id}. ${hint}`);
    },
  };
}
