import { join } from 'node:path';
import { CONTRACT } from '../../../runtime/shared/contract.js';
import type { Config } from '../../config/config.js';
import type { Report } from '../../diagnostics/finding.js';
import { type Emission, importSpecifier } from '../../emit/emit.js';
import { unwrapsDefault } from '../../emit/handlers.js';
import type { KeptTexts } from '../../emit/kept-texts.js';
import { render } from '../../emit/templates.js';
import { type Fragments, renderTools } from './fragments.js';
import type { Tool } from './tool.js';
import { commandView } from './views.js';

export async function emitTools(
  sorted: readonly Tool[],
  config: Config,
  report: Report,
  kept?: KeptTexts,
): Promise<Emission> {
  const tools = await renderTools(sorted, config, report, kept);
  const devices = [...new Set(tools.flatMap(({ tool }) => tool.device ?? []))];
  const local = tools.filter(({ tool }) => tool.provider.kind === 'handler' && tool.device === undefined);
  const { usesTypes, unwrapsDefault } = needsOf(local, config);
  return {
    view: {
      tools,
      usesTypes,
      deviceImports: devices.map((id) => importSpecifier(config.out, join(config.out, `devices/${id}.ts`), config)),
    },
    runtimeTypes: [...(local.length > 0 ? ['Handler'] : []), ...(tools.length > 0 ? ['RegistryTool'] : [])],
    unwrapsDefault,
    validators: tools,
    files: tools.map(({ validatorFile, validator }) => [validatorFile, validator] as const),
    typedFiles: devices.map((id) => [`devices/${id}.ts`, renderDevice(id, tools, config)]),
  };
}

function renderDevice(id: string, tools: readonly Fragments[], config: Config): string {
  const directory = join(config.out, 'devices');
  const commands = tools.filter(({ tool }) => tool.device === id);
  return render('device', {
    id,
    contract: CONTRACT,
    ...needsOf(commands, config),
    typesImport: importSpecifier(directory, join(config.out, 'types.ts'), config),
    commands: commands.map((command) => commandView(command.tool, command, directory, config)),
  });
}

/** What a file must import or declare for these handlers. */
function needsOf(handlers: readonly Fragments[], config: Config): { usesTypes: boolean; unwrapsDefault: boolean } {
  return {
    usesTypes: handlers.some(({ usesTypes }) => usesTypes),
    unwrapsDefault: handlers.some(
      ({ tool }) => tool.provider.kind === 'handler' && unwrapsDefault(tool.provider, config),
    ),
  };
}
