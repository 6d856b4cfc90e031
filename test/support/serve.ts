import { formatVerdict, generate } from '../../generator/index.js';
import { importRegistry } from './compile.js';
import { gatewayOf } from './gateway.js';

/** Compiles a project and serves it in this process. It takes the options of `gatewayOf`, and gives what that gives. */
export async function serveProject(project, options = {}) {
  const generation = await generate({ root: project.root });
  if (generation.diagnostics.some(({ severity }) => severity === 'error')) {
    throw new Error(formatVerdict(generation, 'pretty'));
  }
  const registry = await importRegistry(project);
  return gatewayOf(registry.tools, { directory: project.root, ...options, registry });
}
