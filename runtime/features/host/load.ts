import type { HostDefinition } from '../../authoring/host.js';
import type { RegistryHost } from '../../shared/registry.js';

/** The module's definition, checked for what a build cannot see, such as a hook that a helper makes. */
export async function loadDefinition({ load, authenticates = false }: RegistryHost): Promise<HostDefinition> {
  const exported = (await load()).default as HostDefinition & { default?: HostDefinition };
  // Node gives all of a CommonJS module's exports as `default`.
  const definition = exported.default ?? exported;
  const { middleware = [], authenticate } = definition;
  if (!Array.isArray(middleware) || middleware.some((each) => typeof each !== 'function')) {
    throw new Error('`middleware` must be a list of functions.');
  }
  if (authenticates && typeof authenticate !== 'function') {
    throw new Error(
      '`authenticate` must be a function in every deployment. To refuse a caller, return nothing from it.',
    );
  }
  if (!authenticates && authenticate) {
    throw new Error('It has an `authenticate` that the registry does not know of. Run `toolwright generate` again.');
  }
  return definition;
}
