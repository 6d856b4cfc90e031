import type { Config } from '../../config/config.js';
import type { Report } from '../../diagnostics/finding.js';
import type { Emission } from '../../emit/emit.js';
import { literal } from '../../emit/quoting.js';
import { emitEntries } from '../common-emit.js';
import type { Prompt } from './prompt.js';
import { precompile } from './template.js';

export function emitPrompts(sorted: readonly Prompt[], config: Config, report: Report): Promise<Emission> {
  return emitEntries('prompt', sorted, config, report, ({ provider }) => {
    if (provider.kind !== 'template') return { provider };
    const messages = provider.messages.map(
      ({ role, template }) => `  { role: ${literal(role)}, template: ${precompile(template)} },\n`,
    );
    const type = "Provider<RegistryPrompt, 'template'>['load']";
    return {
      provider: { kind: 'template' },
      asset: { key: 'load', type, code: `export default [\n${messages.join('')}];` },
    };
  });
}
