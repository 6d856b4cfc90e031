import { join } from 'node:path';
import { CONTRACT } from '../../runtime/shared/registry.js';
import type { Config } from '../config/config.js';
import type { Report } from '../diagnostics/finding.js';
import type { Tool } from '../model/tool.js';
import { type Fragments, renderTools } from './fragments.js';
import { render } from './templates.js';
import { commandView, importSpecifier, unwrapsDefault } from './views.js';

/** The generated files, by their path under `out`. A file comes after those that it imports. */
export async function emit(sorted: readonly Tool[], config: Config, report: Report): Promise<Map<string, string>> {
  const tools = await renderTools(sorted, config, report);
  const devices = new Map<string, Fragments[]>();
  for (const fragments of tools) {
    const { device } = fragments.tool;
    if (device !== undefined && !devices.get(device)?.push(fragments)) devices.set(device, [fragments]);
  }
  const sibling = (file: string, from = config.out): string => importSpecifier(from, join(config.out, file), config);
  const files = new Map(tools.map(({ validatorFile, validator }) => [validatorFile, validator]));
  files.set('validators.mjs', render('validators', { tools }));
  files.set('validators.d.mts', render('validators-types', { tools }));
  files.set('types.ts', render('types', { tools }));
  files.set('client.ts', render('client', { typesImport: sibling('types.ts') }));
  const directory = join(config.out, 'devices');
  for (const [id, commands] of devices) {
    const view = {
      id,
      contract: CONTRACT,
      ...needsOf(commands, config),
      typesImport: sibling('types.ts', directory),
      commands: commands.map((command) => commandView(command.tool, command, directory, config)),
    };
    files.set(`devices/${id}.ts`, render('device', view));
  }
  const local = tools.filter(({ tool }) => tool.provider.kind === 'handler' && tool.device === undefined);
  const registry = {
    ...config,
    tools,
    contract: CONTRACT,
    nodes: Object.entries(config.nodes).map(([path, description]) => ({
      path: path.replace(/^\/|\/$/g, ''),
      description,
    })),
    runtimeTypes: [...(local.length > 0 ? ['Handler'] : []), 'Registry', ...(tools.length > 0 ? ['RegistryTool'] : [])],
    ...needsOf(local, config),
    typesImport: sibling('types.ts'),
    deviceImports: [...devices.keys()].map((id) => sibling(`devices/${id}.ts`)),
  };
  files.set('registry.ts', render('registry', registry));
  files.set('catalog.json', render('catalog', { ...config, tools }));
  return files;
}

/** What a file must import or declare for these handlers. */
function needsOf(handlers: readonly Fragments[], config: Config): { usesTypes: boolean; unwrapsDefault: boolean } {
  return {
    usesTypes: handlers.some(({ usesTypes }) => usesTypes),
    unwrapsDefault: handlers.some(({ tool }) => unwrapsDefault(tool, config)),
  };
}
