// What the bundler's passes have shown of the code: its modules, their references, and the packages that must stay whole.
import { createRequire } from 'node:module';
import { dirname, resolve } from 'node:path';
import type { Message } from 'esbuild';
import { attempt, remember } from '../../../helpers.js';
import type { Span } from '../../../model/places.js';
import { isInside } from '../../../source/paths.js';
import { findPackage, packageAround, packageNameOf } from '../installed.js';
import type { BundlePlan } from '../plan.js';
import type { Input } from '../project-code.js';
import { isSuspect, MODULE_FILE, readModule, spanOfImport, withoutCommentLines } from '../suspects.js';
import { dependenciesOf, installedName, manifestOf, namesIn } from './package-tree.js';
import { findReferences, type ModuleReferences, type Reference } from './references.js';

/** A package's module that is longer is shipped unread, which is always right, and quicker. */
const MAX_PARSED_LENGTH = 500_000;
/** The start of a relative path, in a string that is not the specifier of an import. */
const LOOSE_PATH = /(?<!\b(?:from|import|require)[\s(]{0,20})['"`]\.\.?\//;

export interface Module extends ModuleReferences {
  readonly text: string;
}

export class Survey {
  readonly inputs = new Map<string, Input>();
  /** The modules that have references, by file. Those of packages have only ones that can be bundled. */
  readonly modules = new Map<string, Module>();
  /** The folders of the packages that need their own files. */
  readonly packages = new Set<string>();
  /** The packages that load whatever they are told to, such as a view engine or a migration. */
  readonly #loaders = new Set<string>();

  constructor(private readonly plan: BundlePlan) {}

  /** It grows whenever something is learnt that calls for another pass. */
  get size(): number {
    return this.modules.size + this.packages.size;
  }

  /** The installed package that holds a file, unless that is the project itself. */
  packageOf(file: string): string | undefined {
    const folder = packageAround(file);
    return folder && !isInside(folder, this.plan.root) ? folder : undefined;
  }

  ownModules(): string[] {
    return [...this.inputs.keys()].filter((file) => !this.packageOf(file) && !isInside(this.plan.out, file));
  }

  isExternal(name: string): boolean {
    return this.plan.external.some((entry) => {
      const [start = '', end] = entry.split('*');
      return end === undefined ? packageNameOf(entry) === name : name.startsWith(start) && name.endsWith(end);
    });
  }

  addInputs(inputs: readonly Input[]): void {
    const fresh = inputs.filter(({ file }) => !this.inputs.get(file)?.isUsed);
    for (const input of fresh) this.inputs.set(input.file, input);
    for (const { file, isUsed } of fresh) if (isUsed) this.#read(file);
    const hasNamed = this.packages.size + this.#loaders.size > 0 && this.#addNamedPackages();
    for (const folder of this.#loaders) if (hasNamed || this.#mayLoadItsOwn(folder)) this.packages.add(folder);
  }

  /** A package that esbuild cannot bundle, for an addon or an optional import, may still run as it is. */
  addFailures(errors: readonly Message[]): void {
    for (const { location } of errors) {
      const folder = location && this.packageOf(resolve(this.plan.root, location.file));
      if (folder) this.packages.add(folder);
    }
  }

  importedBy(folder: string): string[] {
    const imports = this.#inputsIn(folder).flatMap((input) => input.imports);
    return imports.flatMap(({ specifier }) => packageNameOf(specifier) ?? []);
  }

  /** The import in the project's own code that leads to a package. */
  importOf(folder: string): Span | undefined {
    const reached = new Set([folder]);
    for (const target of reached) {
      for (const { file, imports } of this.inputs.values()) {
        const found = imports.find((edge) => this.packageOf(edge.file) === target);
        const importer = found && this.packageOf(file);
        if (importer) reached.add(importer);
        else if (found) return spanOfImport(file, found.specifier);
      }
    }
    return undefined;
  }

  #inputsIn(folder: string): Input[] {
    return [...this.inputs.values()].filter(({ file }) => file.startsWith(folder) && this.packageOf(file) === folder);
  }

  #read(file: string): void {
    const folder = this.packageOf(file);
    if ((folder && this.packages.has(folder)) || !isSuspect(file, this.plan.out)) return;
    const text = readModule(file);
    const found = folder && text.length > MAX_PARSED_LENGTH ? undefined : attempt(() => findReferences(file, text));
    const references = found?.references.filter((each) => !folder || isAboutName(each)) ?? [];
    if (folder) {
      const needs = found?.references.filter((each) => !isAboutName(each) && !isAbsentOption(each));
      if (!needs?.every((each) => each.kind === 'computed' && each.isOpen)) return void this.packages.add(folder);
      if (needs.length > 0) this.#loaders.add(folder);
    }
    if (found && references.length > 0) this.modules.set(file, { ...found, references, text });
  }

  /** Whether a loader has something that it could ask for by itself: a dependency that it never imports, or a path. */
  #mayLoadItsOwn(folder: string): boolean {
    const imported = this.importedBy(folder);
    return (
      dependenciesOf(folder).some((name) => !imported.includes(name) && findPackage(name, folder)) ||
      this.#inputsIn(folder).some(
        ({ file, isUsed }) => isUsed && LOOSE_PATH.test(withoutCommentLines(readModule(file))),
      )
    );
  }

  /**
   * A package may be told by name to load another, such as a driver or a plugin. Those are the dependencies that the
   * project's code names in a string, and that nothing imports. The answer is whether there are any.
   */
  #addNamedPackages(): boolean {
    const named = new Set<string>();
    const imported = new Set([...this.inputs.keys()].map((file) => this.packageOf(file)));
    const declared = new Map<string, string[]>();
    const declaredFor = (folder: string): string[] =>
      remember(declared, folder, () => [
        ...namesIn(manifestOf(folder), 'dependencies'),
        ...namesIn(manifestOf(folder), 'optionalDependencies'),
        ...(dirname(folder) === folder ? [] : declaredFor(dirname(folder))),
      ]);
    const hasPino = [...this.packages].some((folder) => installedName(folder) === 'pino');
    for (const file of this.ownModules().filter((name) => MODULE_FILE.test(name))) {
      const text = readModule(file);
      for (const match of text.matchAll(/(\b(?:from|import|require|target)[\s(:]*)?(['"])(@?[\w./-]+)\2/g)) {
        const [whole, before = '', , specifier = ''] = match;
        const name = packageNameOf(specifier) ?? '';
        const isTransport = hasPino && before.startsWith('target');
        if (!isTransport && (/^(from|import|require)/.test(before) || !declaredFor(dirname(file)).includes(name)))
          continue;
        const folder = name && !this.isExternal(name) && findPackage(name, dirname(file));
        if (!folder || !this.packageOf(folder)) continue;
        if (isTransport) this.#addTransport(file, text, specifier, match.index + whole.length);
        else if (!imported.has(folder)) named.add(folder);
      }
    }
    for (const folder of named) this.packages.add(folder);
    return named.size > 0;
  }

  /** pino looks for a transport from the file that calls it, which in dist/ is the bundle, so it is given the path. */
  #addTransport(file: string, text: string, specifier: string, end: number): void {
    const known = this.modules.get(file) ?? { text, isEsm: true, references: [] };
    // pino finds its own transports by itself.
    if (specifier.startsWith('pino/') || known.references.some((other) => other.end === end)) return;
    const span = { start: end - specifier.length - 2, end, isOptional: true };
    const reference: Reference = { kind: 'resolve', specifier, from: file, form: 'path', purpose: 'run', ...span };
    const references = [...known.references, reference].sort((left, right) => left.start - right.start);
    this.modules.set(file, { ...known, references });
    const folder = this.packageOf(attempt(() => createRequire(file).resolve(specifier)) ?? '');
    if (folder) this.packages.add(folder);
  }
}

/** A module that is tried for and is not installed is missing under `serve` too. */
function isAbsentOption(reference: Reference): boolean {
  if (reference.kind !== 'require' || !reference.isOptional) return false;
  const name = packageNameOf(reference.specifier);
  return name !== undefined && !findPackage(name, dirname(reference.from));
}

function isAboutName(reference: Reference): boolean {
  return (
    reference.kind === 'guard' ||
    ('purpose' in reference && reference.kind !== 'resolve' && reference.purpose === 'name')
  );
}
