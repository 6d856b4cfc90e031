import { join } from 'node:path';
import type { Config } from '../../config/config.js';
import type { Report } from '../../diagnostics/finding.js';
import { changeValue, unsafe } from '../../diagnostics/fixes.js';
import { didYouMean, onlyNearest } from '../../diagnostics/suggest.js';
import { quoted } from '../../diagnostics/wording.js';
import { fieldSpan } from '../../model/entry.js';
import { portablePath } from '../../source/paths.js';
import type { Workspace } from '../../source/workspace.js';
import { checkUriConflicts } from './conflicts.js';
import type { BuiltPage } from './page/index.js';
import type { FileSource, Resource } from './resource.js';

/** A page is checked by bundling it, and the result is kept for the emitter and for the next build. */
const pages = new WeakMap<Resource, BuiltPage>();

export async function checkResources(
  resources: readonly Resource[],
  config: Config,
  report: Report,
  workspace: Workspace,
): Promise<void> {
  checkUriConflicts(resources, report);
  for (const resource of resources) {
    const { provider } = resource;
    if (provider.kind !== 'file' && provider.kind !== 'page') continue;
    if (!checkExists(resource, provider, config, report, workspace) || provider.kind === 'file') continue;
    if (!pages.get(resource)?.inputs.every((observation) => workspace.stillHolds(observation))) {
      const { buildPage } = await import('./page/index.js');
      pages.set(
        resource,
        await buildPage(resource, join(provider.folder, provider.file.join('')), config.root, workspace),
      );
    }
    pages.get(resource)?.findings.forEach(report);
  }
}

/** The document of an App that has been checked. */
export function pageOf(resource: Resource): string {
  return (pages.get(resource) as BuiltPage).html;
}

function checkExists(
  resource: Resource,
  { folder, file }: FileSource,
  { root }: Config,
  report: Report,
  workspace: Workspace,
): boolean {
  const isFixed = file.every((part) => typeof part === 'string');
  const name = isFixed ? file.join('') : '';
  const [path, wanted] = [join(folder, name), isFixed ? 'file' : 'directory'];
  const found = workspace.kindOf(path);
  if (found === wanted) return true;
  const shown = quoted(portablePath(root, path));
  const span = fieldSpan(resource, 'file');
  if (found === 'directory') {
    const hint = 'To serve the files in it, end both `uri` and `file` with `/{+path}`.';
    report({ code: 'reference-missing', message: `${shown} is a folder, not a file.`, hint, span });
    return false;
  }
  const siblings = isFixed ? workspace.list(folder).flatMap((item) => (item.kind === 'file' ? item.name : [])) : [];
  const meant = onlyNearest(name, siblings);
  const written = String(resource.definition.fields.file);
  report({
    code: 'reference-missing',
    message: `There is no ${isFixed ? 'file' : 'folder'} ${shown}.`,
    hint: didYouMean(name, siblings) ?? 'Give its path relative to the file that defines the resource.',
    span,
    ...unsafe(changeValue(span, written, meant && written.slice(0, -name.length) + meant)),
  });
  return false;
}
