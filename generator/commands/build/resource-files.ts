// Copies the files that resources serve into dist/, and points the bundled registry at the copies.
import { readFileSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import type { Config } from '../../config/config.js';
import type { Finding } from '../../diagnostics/finding.js';
import { quoted } from '../../diagnostics/wording.js';
import { allocateNames } from '../../emit/identifiers.js';
import { render } from '../../emit/templates.js';
import { remember } from '../../helpers.js';
import { folderUrl } from '../../kinds/resource/emit.js';
import { type FileSource, resourcesOf } from '../../kinds/resource/resource.js';
import { type Entry, fieldSpan } from '../../model/entry.js';
import { onDisk } from '../../output/atomic.js';
import { isInside, portablePath } from '../../source/paths.js';
import { Workspace } from '../../source/workspace.js';
import type { BuiltFile } from './dist.js';
import { whyConfidential } from './trace/confidential.js';

export interface ResourceFiles {
  /** By their path under dist/. */
  readonly files: ReadonlyMap<string, BuiltFile>;
  /** Where under dist/ each resource's folder is. */
  readonly folders: readonly { readonly identifier: string; readonly place: string }[];
  readonly findings: readonly Finding[];
}

export function shipResourceFiles(entries: readonly Entry[], { root, out }: Config): ResourceFiles {
  const resources = resourcesOf(entries);
  const files = new Map<string, BuiltFile>();
  const findings: Finding[] = [];
  // Numbered, so that no name of the build machine shows.
  const outside = new Map<string, string>();
  const folders = allocateNames(resources).flatMap(({ identifier }, index) => {
    const resource = resources[index];
    if (resource?.provider.kind !== 'file') return [];
    const { folder, file } = resource.provider;
    const place = isInside(root, folder)
      ? portablePath(root, join(root, 'files', relative(root, folder)))
      : remember(outside, folder, () => `files/_resources${outside.size + 1}`);
    const isFixed = file.every((part) => typeof part === 'string');
    const names = isFixed ? [file.join('')] : matchingFiles(resource.provider, [out, join(root, 'dist')]);
    for (const name of names) {
      const path = join(folder, name);
      const shown = quoted(portablePath(root, path));
      files.set(`${place}/${name}`, { bytes: onDisk(`${shown} cannot be read`, () => readFileSync(path)) });
      const reason = isFixed ? undefined : whyConfidential(path, folder);
      const where = { span: fieldSpan(resource, 'file'), entry: resource.path };
      if (reason)
        findings.push({
          code: 'resource-confidential',
          message: `This also serves ${shown}, which is ${reason}.`,
          ...where,
        });
    }
    // The gateway expects the folder to be there, and serves no hidden file.
    if (names.length === 0) files.set(`${place}/.keep`, { bytes: new Uint8Array() });
    return { identifier, place };
  });
  return { files, findings, folders };
}

/** What the bundle has in place of folders.mjs. */
export function foldersModule({ folders }: ResourceFiles): string | undefined {
  if (folders.length === 0) return undefined;
  return render('folders', {
    folders: folders.map(({ identifier, place }) => ({ identifier, folder: folderUrl(place) })),
  });
}

/** The files that a read could reach, apart from installed packages and the build's own output. */
function matchingFiles({ folder, file }: FileSource, excluded: readonly string[]): string[] {
  const workspace = new Workspace();
  const real = workspace.realPath(folder);
  const source = file.map((part) =>
    typeof part === 'string' ? part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&') : part.isPath ? '.+' : '[^/]+',
  );
  const pattern = new RegExp(`^${source.join('')}$`, 's');
  const isDeep = file.some((part) => typeof part !== 'string' && part.isPath);
  const depth = isDeep
    ? Infinity
    : file
        .filter((part) => typeof part === 'string')
        .join('')
        .split('/').length;
  const under = (names: readonly string[], entered: readonly string[]): string[] =>
    workspace.list(join(folder, ...names)).flatMap(({ name, kind }) => {
      const path = join(folder, ...names, name);
      const target = workspace.realPath(path);
      const staysInside =
        isInside(real, target) &&
        !relative(real, target)
          .split(sep)
          .some((each) => each.startsWith('.'));
      if (!staysInside || entered.includes(target)) return [];
      if (kind === 'file') return [...names, name].join('/');
      const isEntered = names.length + 1 < depth && name !== 'node_modules' && !excluded.includes(path);
      return isEntered ? under([...names, name], [...entered, target]) : [];
    });
  return under([], [real]).filter((name) => pattern.test(name));
}
