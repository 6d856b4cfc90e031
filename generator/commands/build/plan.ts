import { join } from 'node:path';
import type { Compilation } from '../../compile.js';
import type { Config } from '../../config/config.js';
import { allocateNames, type Names } from '../../emit/identifiers.js';
import { render } from '../../emit/templates.js';
import type { CommonEntry } from '../../kinds/common-entry.js';
import { promptsOf } from '../../kinds/prompt/prompt.js';
import { resourcesOf } from '../../kinds/resource/resource.js';
import type { Tool } from '../../kinds/tool/tool.js';
import { portablePath } from '../../source/paths.js';

/** What to bundle, as plain data, since it crosses to another thread. */
export interface BundlePlan {
  readonly root: string;
  readonly out: string;
  readonly tsconfig?: string;
  readonly external: readonly string[];
  /** The runtime's optional modules that no tool can reach, by their path under `runtime/`. */
  readonly unused: readonly string[];
  readonly validators: readonly Names[];
  /** Replaces the generated folders.mjs. */
  readonly folders?: string;
  readonly programs: readonly Program[];
  /** The platforms given with `--platform`, apart from this machine's. */
  readonly otherPlatforms: readonly string[];
}

export interface Program {
  /** A script is a module of the project's that its code starts as a thread or a process. */
  readonly kind: 'server' | 'local-server' | 'worker' | 'device' | 'script';
  /** Relative to dist/. */
  readonly file: string;
  /** The module that it runs. Absolute. */
  readonly module: string;
  /** The source of its entry point. A script is its own. */
  readonly entry?: string;
}

export const OPTIONAL_MODULES = [
  'providers/upstream.js',
  'providers/verify-upstream.js',
  'core/forwarding.js',
  'providers/http.js',
  'features/content/served.js',
  'features/content/upstream.js',
  'features/content/resources/following.js',
  'features/content/prompts/template.js',
  'features/discovery/search.js',
  'features/host/hosting.js',
  'node/host-flags.js',
  'features/sign-in/sign-in.js',
  'providers/credentials/keyring.js',
] as const;

export function planBundle(
  config: Config,
  tools: readonly Tool[],
  { tsconfig, host, entries }: Pick<Compilation, 'tsconfig' | 'host' | 'entries'>,
  otherPlatforms: readonly string[],
): BundlePlan {
  const { root, out } = config;
  const program = (kind: Program['kind'], name: string, file: string, generated: string): Program => {
    const module = join(out, generated);
    return { kind, file, module, entry: entryOf(root, module, name) };
  };
  const providers = new Set(
    [...tools, ...resourcesOf(entries), ...promptsOf(entries)].map(({ provider }) => provider.kind),
  );
  const devices = new Set(tools.flatMap(({ device }) => device ?? []));
  // The mailbox always stays: the store may hold operations of device tools that have since been removed.
  const isUsed: Record<(typeof OPTIONAL_MODULES)[number], boolean> = {
    'providers/upstream.js': providers.has('upstream'),
    'providers/verify-upstream.js': providers.has('upstream'),
    'core/forwarding.js': config.upstreams.some(({ forward }) => forward?.length),
    'providers/http.js': providers.has('http'),
    'features/content/served.js': entries.some(({ kind }) => kind !== 'tool'),
    'features/content/prompts/template.js': promptsOf(entries).some(({ provider }) => provider.kind === 'template'),
    'features/content/upstream.js': [...resourcesOf(entries), ...promptsOf(entries)].some(isRemote),
    'features/content/resources/following.js': resourcesOf(entries).some(isRemote),
    'features/discovery/search.js': config.search,
    'features/host/hosting.js': host !== undefined,
    'node/host-flags.js': host !== undefined,
    'features/sign-in/sign-in.js': config.auth !== undefined,
    'providers/credentials/keyring.js': Boolean(
      host || config.credentials || config.upstreams.some(({ auth }) => auth),
    ),
  };
  return {
    root,
    out,
    tsconfig,
    otherPlatforms,
    external: config.build.external,
    unused: OPTIONAL_MODULES.filter((module) => !isUsed[module]),
    validators: [...allocateNames(tools), ...validated(resourcesOf(entries)), ...validated(promptsOf(entries))],
    programs: [
      program('server', config.name, 'server.mjs', 'registry.ts'),
      ...Array.from(devices, (id) => program('device', id, `devices/${id}.mjs`, `devices/${id}.ts`)),
    ],
  };
}

function isRemote({ provider }: { provider: { kind: string } }): boolean {
  return provider.kind === 'upstream';
}

/** The same plan, with another of the programs in embedded/ around the registry. That program's `run` gets `settings`. */
export function withRuntime(plan: BundlePlan, kind: 'local-server' | 'worker', settings: unknown): BundlePlan {
  const isWorker = kind === 'worker';
  const programs = plan.programs.map((program) => {
    if (program.kind !== 'server') return program;
    const entry = entryOf(plan.root, program.module, settings, isWorker);
    return { ...program, kind, file: isWorker ? 'worker.mjs' : program.file, entry };
  });
  return { ...plan, programs };
}

function entryOf(root: string, module: string, settings: unknown, isExported = false): string {
  return render('bundle-entry', { settings, isExported, module: `./${portablePath(root, module)}` });
}

function validated(entries: readonly CommonEntry[]): Names[] {
  return allocateNames(entries).filter((_, index) => entries[index]?.inputSchema);
}
