import type { Core } from '../../core/core.js';
import type { Check } from '../../shared/check.js';
import type { CodeProvider } from '../../shared/registry-kinds.js';
import { validatorsOf } from '../../validation/load.js';
import { loadCode } from './code.js';
import { contentIn } from './pages.js';
import { templatesOf } from './prompts/render.js';
import { fileProblems } from './resources/file.js';
import type { ContentEntry } from './types.js';

/** Loads each handler and template, and looks for each file. Nothing is read or rendered. */
export function checks(core: Core): Check[] {
  return contentIn(core.catalog.entries).map((entry) => ({
    group: `${entry.kind}s`,
    name: entry.path,
    async run() {
      if (entry.validators) await validatorsOf(entry as never);
      return problemsOf(core, entry);
    },
  }));
}

async function problemsOf(core: Core, { kind, provider }: ContentEntry): Promise<string[]> {
  if (provider.kind === 'file') return fileProblems(core, provider);
  if (provider.kind === 'template') return templatesOf(provider)().then(() => []);
  // An upstream's entries are compared with its lists together.
  if (provider.kind === 'upstream') return [];
  const handler = await loadCode(provider as CodeProvider<object>);
  const needed = [
    [kind === 'resource' ? 'read' : 'render'],
    ...(provider.lists ? [['list']] : []),
    ...(provider.checksAccess ? [['checkAccess']] : []),
    ...(provider.completes ?? []).map((name) => ['complete', name]),
  ];
  return needed
    .filter((keys) => typeof keys.reduce((holder: unknown, key) => Object(holder)[key], handler) !== 'function')
    .map((keys) => `Its \`${keys.join('.')}\` is not a function.`);
}
