import { join } from 'node:path';
import { messageOf } from '../../runtime/errors.js';
import { CONTRACT } from '../../runtime/registry.js';
import type { Config } from '../config/config.js';
import type { Report } from '../diagnostics/finding.js';
import { fieldSpan, type Tool } from '../model/tool.js';
import { allocateNames, type Names } from './identifiers.js';
import { json } from './quoting.js';
import { render } from './templates.js';
import { declareType } from './type-declarations.js';
import { validatorModule } from './validators.js';
import { catalogView, commandView, importSpecifier, isChecked, registryView, typesView } from './views.js';

/** What one tool adds to each file. */
interface Fragments extends Names {
  readonly tool: Tool;
  readonly code: string;
  readonly entry: string;
  readonly declarations: string;
  readonly catalogEntry: string;
  readonly validator: string;
  readonly validatorImport: string;
  readonly usesTypes: boolean;
}

// A tool that watch mode did not lower again is the same object, and so is not rendered again either.
const rendered = new WeakMap<Tool, Fragments>();

/** The generated files, by their path under `out`. A file comes after those that it imports. */
export async function emit(sorted: readonly Tool[], config: Config, report: Report): Promise<Map<string, string>> {
  const names = allocateNames(sorted);
  const tools: Fragments[] = [];
  for (const [index, tool] of sorted.entries()) {
    const known = rendered.get(tool);
    const own = names[index] as Names;
    const fragments = known?.stem === own.stem ? known : await renderTool(tool, own, config, report);
    if (fragments.validator) rendered.set(tool, fragments);
    tools.push(fragments);
  }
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
      usesTypes: commands.some(({ usesTypes }) => usesTypes),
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
    usesTypes: local.some(({ usesTypes }) => usesTypes),
    typesImport: sibling('types.ts'),
    deviceImports: [...devices.keys()].map((id) => sibling(`devices/${id}.ts`)),
  };
  files.set('registry.ts', render('registry', registry));
  files.set('catalog.json', render('catalog', { ...config, tools }));
  return files;
}

async function renderTool(tool: Tool, names: Names, config: Config, report: Report): Promise<Fragments> {
  const { entry, requests } = typesView(tool, names);
  const declarations: string[] = [];
  for (const request of requests) declarations.push(await declareType(request));
  return {
    ...names,
    tool,
    code: render('registry-tool', registryView(tool, names, config)).trimEnd(),
    entry: render('types-entry', entry).trimEnd(),
    declarations: declarations.join('\n\n'),
    catalogEntry: json(catalogView(tool, config), 2),
    validator: validatorOf(tool, report),
    validatorImport: `./${names.validatorFile}`,
    usesTypes: isChecked(tool, 'inputSchema') || isChecked(tool, 'outputSchema'),
  };
}

function validatorOf(tool: Tool, report: Report): string {
  try {
    return validatorModule({ path: tool.path, input: tool.argumentSchema, output: tool.resultSchema });
  } catch (error) {
    const message = `No validator can be built from this tool's schemas: ${messageOf(error)}.`;
    report({ code: 'schema-invalid', message, span: fieldSpan(tool, 'inputSchema') });
    return '';
  }
}
