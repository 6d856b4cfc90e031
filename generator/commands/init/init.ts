import { cpSync, existsSync, lstatSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { onDisk } from '../../output/atomic.js';
import { packageRoot, readPackageFile } from '../../package-files.js';
import { originSpec } from './origin.js';

interface Initialised {
  /** Relative to the project. */
  readonly created: readonly string[];
  readonly skipped: readonly { readonly file: string; readonly reason: string }[];
  /** What to run in the project before anything else. Absent if Toolwright is installed there. */
  readonly install?: string;
}

interface Part {
  /** Written together or not at all, since they refer to each other. */
  readonly files: readonly string[];
  /** Other files that do the same job. */
  readonly rivals?: readonly string[];
}

const PARTS: readonly Part[] = [
  { files: ['toolwright.config.yml'], rivals: ['toolwright.config.yaml', 'toolwright.config.json'] },
  { files: ['tsconfig.json'] },
  { files: ['.gitignore'] },
  { files: ['tools/greet.ts'] },
  { files: ['tools/text.tool.yml', 'tools/text.ts'] },
];

const VENDORED = 'vendor/toolwright';

/** Writes the starter project's files that `directory` does not have yet. */
export function init(directory: string): Initialised {
  return onDisk(`A project cannot be made in ${directory}`, () => {
    mkdirSync(directory, { recursive: true });
    return writeStarter(realpathSync(directory));
  });
}

function writeStarter(root: string): Initialised {
  const created: string[] = [];
  const skipped: Initialised['skipped'][number][] = [];
  const exists = (file: string): boolean => lstatSync(join(root, file), { throwIfNoEntry: false }) !== undefined;
  const write = ({ files, rivals = [] }: Part, textOf: (file: string) => string): void => {
    const present = [...files, ...rivals].find(exists);
    for (const file of files) {
      if (present) {
        skipped.push({ file, reason: exists(file) ? 'it exists' : `${present} exists` });
        continue;
      }
      mkdirSync(dirname(join(root, file)), { recursive: true });
      writeFileSync(join(root, file), textOf(file), { flag: 'wx' });
      created.push(file);
    }
  };

  const hadManifest = exists('package.json');
  const isInstalled = hadManifest && existsSync(join(root, 'node_modules/toolwright'));
  const origin = isInstalled ? '' : originSpec(root);
  if (origin === undefined && !exists(VENDORED)) {
    copyToolwright(join(root, VENDORED));
    created.push(`${VENDORED}/`);
  }
  const spec = origin ?? `file:${VENDORED}`;
  write({ files: ['package.json'] }, () => manifestText(root, spec));
  // npm leaves a file named .gitignore out of a package.
  for (const part of PARTS) write(part, (file) => readPackageFile(`templates/starter/${file.replace(/^\./, '')}`));
  const install = hadManifest ? `npm install --save-dev ${shellWord(spec)}` : 'npm install';
  return { created, skipped, install: isInstalled ? undefined : install };
}

function manifestText(root: string, toolwright: string): string {
  const name = basename(root)
    .toLowerCase()
    .replace(/[^a-z0-9.-]+/g, '-')
    .replace(/^[.-]+|-+$/g, '');
  return asJson({
    name: name && name !== 'toolwright' ? name : 'my-tools',
    private: true,
    type: 'module',
    scripts: {
      dev: 'toolwright serve --watch --no-auth',
      check: 'toolwright check',
      build: 'toolwright build',
      start: 'node dist/server.mjs serve',
    },
    devDependencies: {
      '@types/node': JSON.parse(readPackageFile('package.json')).dependencies['@types/node'],
      toolwright,
    },
  });
}

/** A link to an installed copy would not do: npm runs a linked package's `prepare`, which needs the sources. */
function copyToolwright(target: string): void {
  const manifest = JSON.parse(readPackageFile('package.json'));
  for (const folder of manifest.files) cpSync(join(packageRoot, folder), join(target, folder), { recursive: true });
  writeFileSync(join(target, 'package.json'), asJson({ ...manifest, scripts: undefined, devDependencies: undefined }));
}

function asJson(value: object): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
