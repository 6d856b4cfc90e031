import { basename, join, sep } from 'node:path';
import type { Finding } from '../../diagnostics/finding.js';
import { filesUnder } from '../../source/discover.js';
import { readSource } from '../../source/read-source.js';
import type { FrontEndContext } from '../frontend.js';
import { isBuiltIn } from './drupal-api.js';
import type { Modules } from './modules.js';
import { declaredClasses, Names, type PhpClass, type Reference, sameName, shortName } from './php/declarations.js';
import { parsePhp } from './php/parse.js';
import { notStatic, type Unknown } from './php/values.js';

interface PhpFile {
  readonly classes: readonly PhpClass[];
  /** Why it could not be read. */
  readonly problem?: Finding;
}

/** Finds classes where Drupal's class loader would, and parses a file only when it is asked for. */
export class Classes {
  readonly #files = new Map<string, PhpFile>();
  readonly #paths = new Map<string, string[]>();
  readonly #parsed = new Map<string, PhpClass>();
  #libraryFiles: Map<string, string[]> | undefined;

  constructor(
    private readonly context: FrontEndContext,
    private readonly modules: Modules,
    private readonly sourceFiles: readonly string[],
  ) {}

  inFile(file: string): PhpFile {
    const parsed = this.#files.get(file) ?? this.#parse(file);
    this.#files.set(file, parsed);
    return parsed;
  }

  /** Undefined for a class whose behaviour is built in. */
  load({ name, span }: Reference): PhpClass | Unknown | undefined {
    if (isBuiltIn(name)) return undefined;
    const declaredIn = (file: string): PhpClass | undefined =>
      this.inFile(file).classes.find((each) => sameName(each.name, name));
    const local = declaredIn(span.file);
    if (local) return local;
    const paths = this.#paths.get(name) ?? this.#locate(name);
    this.#paths.set(name, paths);
    for (const path of paths) {
      const found = declaredIn(path);
      if (found) return found;
      const { problem } = this.inFile(path);
      if (problem) {
        const hint = `Correct \`${basename(path)}\`. ${problem.message}`;
        return notStatic(span, `The file of \`${name}\` cannot be read.`, hint);
      }
    }
    const hint = 'Check its name and its `use` line, or add the folder that holds it to `drupal.include`.';
    return notStatic(span, `\`${name}\` was not found.`, hint);
  }

  /** A class that shares a file with another, and has been read with it. */
  parsed(name: string): PhpClass | undefined {
    return this.#parsed.get(name.toLowerCase());
  }

  /** The classes under the sources that are in a file of their own short name. */
  sourcesNamed(short: string): PhpClass[] {
    return this.sourceFiles
      .filter((path) => path.endsWith(`${sep}${short}.php`))
      .flatMap((path) => this.inFile(path).classes)
      .filter(({ name }) => shortName(name) === short);
  }

  /** The files under the sources and `drupal.include` that may declare a class, wherever they stand. */
  libraryFilesOf(name: string): string[] {
    return this.#namedAfter(name).filter((path) => {
      const { classes, problem } = this.inFile(path);
      return problem || classes.some((each) => sameName(each.name, name));
    });
  }

  #parse(file: string): PhpFile {
    let problem: Finding | undefined;
    const text = readSource(this.context.workspace, file, (finding) => {
      problem = finding;
    });
    const parsed = text === undefined ? problem : parsePhp(file, text);
    if (this.context.workspace.hasByteOrderMark(file)) {
      const message = 'This PHP file starts with a byte order mark.';
      this.context.report({ code: 'php-byte-order-mark', message, span: { file, start: 0, end: 0 } });
    }
    if (!Array.isArray(parsed)) return { classes: [], problem: parsed };
    const classes = declaredClasses(parsed, new Names(file, ''));
    for (const each of classes) this.#parsed.set(each.name.toLowerCase(), each);
    return { classes };
  }

  #locate(name: string): string[] {
    const { workspace } = this.context;
    const [vendor, project = '', ...rest] = name.split('\\');
    const existing = (folders: string[]): string[] =>
      folders.map((folder) => `${join(folder, ...rest)}.php`).filter((path) => workspace.kindOf(path) === 'file');
    if (vendor === 'Drupal' && (project === 'Core' || project === 'Component')) {
      const found = existing(this.modules.siteRoots.map((root) => join(root, 'core/lib/Drupal', project)));
      if (found.length > 0) return found;
    } else if (vendor === 'Drupal') {
      const module = this.modules.named(project);
      if (module) return existing([join(module.directory, 'src')]);
    }
    return this.#namedAfter(name);
  }

  /** A library has its own rules for folders, but its files are still named after their classes. */
  #namedAfter(name: string): string[] {
    if (!this.#libraryFiles) {
      const { workspace, config } = this.context;
      this.#libraryFiles = new Map();
      for (const path of [
        ...this.sourceFiles,
        ...config.drupal.include.flatMap((each) => filesUnder(workspace, each)),
      ]) {
        this.#libraryFiles.set(basename(path), [...(this.#libraryFiles.get(basename(path)) ?? []), path]);
      }
    }
    return this.#libraryFiles.get(`${shortName(name)}.php`) ?? [];
  }
}
