// Decides which of the project's files a reference brings into dist/, and under what names.
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { remember } from '../../../helpers.js';
import { isInside, portablePath } from '../../../source/paths.js';
import { MODULE_FILE } from '../suspects.js';
import { whyConfidential } from './confidential.js';
import { UNKNOWN } from './places.js';

export interface Selection {
  /** The file or the folder that the reference is redirected to. */
  readonly target: string;
  readonly files: readonly string[];
  /** Files of the folder that stay behind. */
  readonly withheld: readonly string[];
}

const PROJECT_MARKS = ['package.json', '.git', 'node_modules', 'pnpm-workspace.yaml'];

export class ProjectFiles {
  readonly #outside = new Map<string, number>();

  constructor(
    private readonly root: string,
    /** The modules that are bundled. */
    private readonly modules: readonly string[],
    /** The paths that those modules write to. */
    private readonly written: readonly string[],
  ) {}

  /** The files that a path can name or, if they are not shipped, the reason as the rest of "It is …". */
  select(path: string): Selection | string {
    const target = knownPart(path);
    if (!existsSync(target)) return 'not there';
    const isFolder = statSync(target).isDirectory();
    const holdsCode = (folder: string): boolean =>
      this.modules.some((module) => MODULE_FILE.test(module) && isInside(folder, module));
    const isWritten = (file: string): boolean =>
      this.written.some((each) => isInside(each, file) && !holdsCode(each)) || this.written.includes(file);
    if (isWritten(target)) return 'written to by the code, and a build must not replace data';
    if (!this.#isOwn(realpathSync(target))) return 'outside the project and its workspace';
    if (!isFolder) return this.#whyWithheld(target) ?? { target, files: [target], withheld: [] };

    const pattern = path.includes(UNKNOWN) ? path.slice(target.length + 1) : UNKNOWN;
    if (isInside(target, this.root) || isProject(target)) return 'a whole project folder';
    if (holdsCode(target) && !/\.\w+$/.test(pattern)) return 'a whole folder of source code';
    if (this.written.some((each) => isInside(target, each)) && !holdsCode(target))
      return 'a folder that the code writes to, and a build must not replace data';
    const pieces = pattern.split(UNKNOWN).map((piece) => piece.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
    const matcher = new RegExp(`^${pieces.join('.*')}($|\\${sep})`, 's');
    const matches = filesIn(target).filter((file) => matcher.test(file.slice(target.length + 1)));
    const isShipped = (file: string): boolean =>
      !isWritten(file) && this.#isOwn(realpathSync(file)) && !this.#whyWithheld(file);
    const files = matches.filter(isShipped);
    if (files.length === 0) return 'a folder with no file that can be shipped';
    const isNoise = (file: string): boolean => /^\.(git\w+|keep|DS_Store)$/.test(basename(file));
    return { target, files, withheld: matches.filter((file) => !files.includes(file) && !isNoise(file)) };
  }

  /** Its path under dist/. What is outside the project is numbered, so that no name of the build machine shows. */
  nameOf(target: string): string {
    if (isInside(this.root, target)) return `files/${portablePath(this.root, target)}`;
    return `files/_${remember(this.#outside, target, () => this.#outside.size + 1)}/${basename(target)}`;
  }

  whyConfidential(file: string): string | undefined {
    return whyConfidential(file, this.root);
  }

  #whyWithheld(file: string): string | undefined {
    if (!statSync(file).isFile()) return 'not a regular file';
    if (isInside(join(this.root, 'dist'), file)) return 'in dist/ itself';
    return this.whyConfidential(file) ?? this.whyConfidential(realpathSync(file));
  }

  /** Whether one project, package or repository holds both this path and some of the code. */
  #isOwn(path: string): boolean {
    if (isInside(this.root, path)) return true;
    for (let folder = path; dirname(folder) !== folder; folder = dirname(folder)) {
      if (isProject(folder) && [this.root, ...this.modules].some((each) => isInside(folder, each))) return true;
    }
    return this.modules.some((module) => isInside(dirname(module), path));
  }
}

/** The whole path, or the folder before its first unknown part. */
export function knownPart(path: string): string {
  return resolve(path.includes(UNKNOWN) ? dirname(`${path.split(UNKNOWN)[0]}x`) : path);
}

function isProject(folder: string): boolean {
  return PROJECT_MARKS.some((mark) => existsSync(join(folder, mark)));
}

/** Sorted, and without the packages installed in `folder`. A link to a file counts; a link to a folder is not entered. */
export function filesIn(folder: string, isTop = true): string[] {
  const files = readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) return statSync(path, { throwIfNoEntry: false })?.isFile() ? [path] : [];
    return entry.name === '.git' || (isTop && entry.name === 'node_modules') ? [] : filesIn(path, false);
  });
  return files.sort();
}
