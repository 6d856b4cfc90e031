import { UsageError } from '../shared/errors.js';
import { CONTRACT, type Registry, type RegistryTool } from '../shared/registry.js';

const MAX_REMEMBERED = 128;

/** One registry, ready for look-ups. Everything derived from a registry hangs from here, and goes when it is swapped. */
export class ToolIndex {
  readonly byPath = new Map<string, RegistryTool>();
  readonly byWireName = new Map<string, RegistryTool>();
  readonly nodeDescriptions: ReadonlyMap<string, string>;
  readonly #selections = new Map<string, Selection>();

  constructor(readonly registry: Registry) {
    if (typeof registry?.contract !== 'number') {
      throw new UsageError('The registry must be the `registry` export of the generated registry.ts.');
    }
    if (registry.contract !== CONTRACT) {
      throw new UsageError(
        `The registry needs runtime contract ${registry.contract}, but this Toolwright has contract ${CONTRACT}. ` +
          'Upgrade Toolwright, or run `toolwright generate` again.',
      );
    }
    for (const tool of registry.tools) {
      this.byPath.set(tool.path, tool);
      this.byWireName.set(tool.wireName, tool);
    }
    this.nodeDescriptions = new Map(registry.nodes.map(({ path, description }) => [path, description]));
  }

  /** `key` must spell out all that `select` depends on, so that an entry can be unused but never stale. */
  selection(key: string, select: () => readonly RegistryTool[]): Selection {
    const selection = this.#selections.get(key) ?? new Selection(select());
    this.#selections.delete(key);
    this.#selections.set(key, selection);
    if (this.#selections.size > MAX_REMEMBERED) this.#selections.delete(this.#selections.keys().next().value as string);
    return selection;
  }
}

/** Some of a registry's tools, in its order. */
export class Selection {
  /** Those with a `checkAccess`, which has to be asked on every request. */
  readonly guarded: readonly RegistryTool[];
  readonly hasDeviceTool: boolean;

  constructor(readonly tools: readonly RegistryTool[]) {
    this.guarded = tools.filter(isGuarded);
    this.hasDeviceTool = tools.some(isDeviceTool);
  }
}

export function isGuarded({ provider }: RegistryTool): boolean {
  return provider.kind === 'handler' && provider.checksAccess === true;
}

export function isDeviceTool({ provider }: RegistryTool): boolean {
  return provider.kind === 'device';
}
