import type { RegistrySource } from '../../../../runtime/node/registry-source.js';
import type { Registry } from '../../../../runtime/shared/registry.js';

export function builtInRegistry(load: () => Promise<Registry>, projectFolders: readonly string[]): RegistrySource {
  return {
    projectFolders: () => projectFolders,
    names: () => load().then(({ tools, resources = [], prompts = [] }) => [...tools, ...resources, ...prompts]),
    host: async () => (await load()).host,
    open: async () => ({ registry: await load(), directory: process.cwd(), close: async () => {} }),
  };
}
