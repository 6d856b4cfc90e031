// What a server's packages say about it: which SDK it is built on, and which Zod stands in if its own is not installed.
import { dirname, join } from 'node:path';
import { isObject } from '../../../../runtime/shared/json.js';
import { attempt } from '../../../helpers.js';
import { packageRoot } from '../../../package-files.js';
import type { Workspace } from '../../../source/workspace.js';
import type ts from '../compiler.js';
import { Programs } from '../program.js';
import type { Advertiser } from '../sandbox/protocol.js';

export type Sdk = 'v1' | 'v2' | 'fastmcp';

export const PACKAGES: Readonly<Record<Sdk, string>> = {
  v1: '@modelcontextprotocol/sdk',
  v2: '@modelcontextprotocol/server',
  fastmcp: 'fastmcp',
};

const SDKS = Object.keys(PACKAGES) as Sdk[];

/** The SDKs that some code imports. */
export function sdksIn(text: string): Sdk[] {
  return SDKS.filter((sdk) => new RegExp(`['"](npm:)?${PACKAGES[sdk]}['"/]`).test(text));
}

export class ServerPrograms extends Programs {
  /** The packages that were not installed, and for which Toolwright's own copy ran. */
  readonly borrowed = new Set<string>();

  constructor(
    root: string,
    options: ts.CompilerOptions,
    private readonly workspace: Workspace,
  ) {
    super(root, { ...options, types: [] }, workspace);
  }

  override resolveCode(specifier: string, from: string): string | undefined {
    const installed = super.resolveCode(specifier, from);
    const name = /^(zod|zod-to-json-schema)(\/|$)/.exec(specifier)?.[1];
    if (installed || !name) return installed;
    this.borrowed.add(name);
    const isZod3 = specifier === 'zod' && /^\D*3\b(?!.*\|\|)/.test(this.#declared('zod', from) ?? '');
    return super.resolveCode(isZod3 ? 'zod/v3' : specifier, join(packageRoot, 'package.json'));
  }

  /** The SDKs that a file's package depends on. */
  sdksOf(path: string): Sdk[] {
    return SDKS.filter((sdk) => this.#declared(PACKAGES[sdk], path) !== undefined);
  }

  /** How the copy of an SDK that a file would load converts schemas. */
  advertiser(sdk: Sdk, path: string): Advertiser {
    const resolve = (specifier: string, from: string | undefined) => from && super.resolveCode(specifier, from);
    const entry = resolve(sdk === 'v1' ? `${PACKAGES.v1}/server/mcp.js` : PACKAGES[sdk], path);
    if (sdk === 'v1' && entry && !resolve('./zod-compat.js', entry)) return { dialect: 'v1-early' };
    return { dialect: sdk, zod: resolve('zod/v4/core', sdk === 'fastmcp' ? resolve('xsschema', entry) : entry) };
  }

  /** The range in the nearest package.json that names the package. */
  #declared(name: string, path: string): string | undefined {
    const folder = dirname(path);
    if (folder === path) return undefined;
    const manifest = attempt(() => JSON.parse(this.workspace.read(join(folder, 'package.json')) ?? ''));
    const lists = [manifest?.dependencies, manifest?.devDependencies, manifest?.peerDependencies];
    const range = lists.filter(isObject).find((list) => name in list)?.[name];
    return typeof range === 'string' ? range : this.#declared(name, folder);
  }
}
