import { join } from 'node:path';
import { CONTRACT } from '../../runtime/shared/contract.js';
import type { HostInterface } from '../../runtime/shared/registry.js';
import { type Config, schemaSubsetOf } from '../config/config.js';
import { portablePath } from '../source/paths.js';
import type { Names } from './identifiers.js';
import { render } from './templates.js';

type File = readonly [name: string, text: string];

/** What one kind adds to the output. */
export interface Emission {
  /** Its part of the view that the shared templates see. */
  readonly view: object;
  /** The types that its part of the registry imports from the runtime. */
  readonly runtimeTypes?: readonly string[];
  readonly unwrapsDefault?: boolean;
  /** Those of its entries that have a validator among `files`. */
  readonly validators?: readonly Names[];
  readonly assets?: readonly Asset[];
  /** Its own files: those that import nothing, and those that import types.ts. */
  readonly files?: readonly File[];
  readonly typedFiles?: readonly File[];
}

/** An export of assets.mjs: the loader of a generated `file`, or the URL of one of the project's folders. */
export interface Asset {
  readonly identifier: string;
  readonly type: string;
  readonly file: string;
  /** Relative to assets.mjs. */
  readonly folder?: string;
}

/** A file comes after those that it imports. */
const EMITTERS: readonly ((view: object, kinds: readonly Emission[]) => readonly File[])[] = [
  (_, kinds) => kinds.flatMap(({ files = [] }) => files),
  (view) => [
    ['validators.mjs', render('validators', view)],
    ['validators.d.mts', render('validators-types', view)],
  ],
  (view, kinds) => (foldersOf(kinds).length > 0 ? [['folders.mjs', render('folders', view)]] : []),
  (view, kinds) =>
    kinds.some(({ assets }) => assets?.length)
      ? [
          ['assets.mjs', render('assets', view)],
          ['assets.d.mts', render('assets-types', view)],
        ]
      : [],
  (view) => [['types.ts', render('types', view)]],
  (view) => [['client.ts', render('client', view)]],
  (_, kinds) => kinds.flatMap(({ typedFiles = [] }) => typedFiles),
  (view) => [['registry.ts', render('registry', view)]],
  (view) => [['catalog.json', render('catalog', view)]],
];

/** The generated files, by their path under `out`. */
export function emit(
  kinds: readonly Emission[],
  config: Config,
  { hostFile, host }: { hostFile?: string; host?: HostInterface },
): Map<string, string> {
  const nodes = Object.entries(config.nodes).map(([path, description]) => ({
    path: path.replace(/^\/|\/$/g, ''),
    description,
  }));
  const typesImport = importSpecifier(config.out, join(config.out, 'types.ts'), config);
  const hostView = hostFile && { fields: host, specifier: importSpecifier(config.out, hostFile, config) };
  const view = Object.assign(
    { ...config, contract: CONTRACT, nodes, host: hostView, typesImport, optionalSettings: optionalSettings(config) },
    ...kinds.map((kind) => kind.view),
    {
      runtimeTypes: ['Registry', ...kinds.flatMap(({ runtimeTypes = [] }) => runtimeTypes)].sort(),
      unwrapsDefault: kinds.some(({ unwrapsDefault }) => unwrapsDefault),
      validators: kinds.flatMap(({ validators = [] }) => validators),
      clientTypes: clientTypes(Object.assign({}, ...kinds.map((kind) => kind.view))),
      folders: foldersOf(kinds),
      assets: kinds.flatMap(({ assets = [] }) => assets),
    },
  );
  return new Map(EMITTERS.flatMap((emitter) => emitter(view, kinds)));
}

/** The type arguments of `Client`. */
function clientTypes({ resources, prompts }: { resources?: object; prompts?: object }): string[] {
  if (prompts) return ['Tools', resources ? 'Resources' : 'Record<never, never>', 'Prompts'];
  return resources ? ['Tools', 'Resources'] : ['Tools'];
}

/** They have a module of their own, which `build` replaces with one that names the copies in dist/. */
function foldersOf(kinds: readonly Emission[]): Asset[] {
  return kinds.flatMap(({ assets = [] }) => assets.filter(({ folder }) => folder));
}

/** The registry's members that are left out unless the project needs them. */
function optionalSettings(config: Config): object {
  const { version, instructions, controlTools, auth, credentials } = config;
  const schemaSubset = schemaSubsetOf(config);
  return {
    ...(version && { version }),
    ...(instructions && { instructions }),
    ...(!controlTools && { controlTools }),
    ...(config.rateLimits.length > 0 && { rateLimits: config.rateLimits }),
    ...(schemaSubset && { schemaSubset }),
    ...(auth && { auth }),
    ...(credentials && { credentials }),
  };
}

export function importSpecifier(fromDirectory: string, file: string, { importExtension }: Config): string {
  const path = portablePath(fromDirectory, file).replace(/\.([cm]?)tsx?$/, (written, kind) =>
    importExtension === '.ts' ? written : importExtension === '' && !kind ? '' : `.${kind}js`,
  );
  return path.startsWith('../') ? path : `./${path}`;
}
