// Decides what each reference brings into dist/ and where it then points. One that cannot be served draws a finding,
// and is left as it was written, so that it still finds a file that a deployer puts in place.
import { existsSync, realpathSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { dirname, isAbsolute, posix, resolve, sep } from 'node:path';
import type { Finding } from '../../../diagnostics/finding.js';
import { quoted } from '../../../diagnostics/wording.js';
import ts from '../../../frontends/typescript/compiler.js';
import { attempt } from '../../../helpers.js';
import { portablePath } from '../../../source/paths.js';
import { packageNameOf } from '../installed.js';
import type { BundlePlan } from '../plan.js';
import { MODULE_FILE, readModule } from '../suspects.js';
import { PackageTree } from './package-tree.js';
import { type Place, UNKNOWN } from './places.js';
import { knownPart, ProjectFiles } from './project-files.js';
import type { Purpose } from './purpose.js';
import type { Reference } from './references.js';
import type { Survey } from './survey.js';

/** Where a reference points in dist/. */
export type Redirect =
  /** For a path with an unknown part, `under` is the folder that `name` stands for, as seen from the module. */
  | { readonly kind: 'shipped'; readonly name: () => string; readonly form: Place['form']; readonly under?: string }
  | { readonly kind: 'bundled'; readonly specifier: string };

const COMPUTED_HINT = 'Write the name as a literal, or list the packages that it may load in `build.external`.';

export class Shipment {
  readonly redirects = new Map<Reference, Redirect>();
  /** The project's files, by their path under dist/. */
  readonly files = new Map<string, string>();
  /** The modules that run as a thread or a process of their own, by the path of their bundle under dist/. */
  readonly scripts = new Map<string, string>();
  readonly findings: Finding[] = [];
  readonly tree: PackageTree;
  readonly #project: ProjectFiles;

  constructor(
    private readonly plan: BundlePlan,
    private readonly survey: Survey,
    /** Why each script that was tried could not be bundled. */
    private readonly brokenScripts: ReadonlyMap<string, string>,
  ) {
    const own = [...survey.modules].filter(([file]) => !survey.packageOf(file));
    const written = own.flatMap(([, { references }]) =>
      references.flatMap((each) =>
        each.kind === 'place' && each.purpose === 'write' ? knownPart(each.place.path) : [],
      ),
    );
    this.#project = new ProjectFiles(plan.root, survey.ownModules(), written);
    for (const [file, { references }] of own) for (const reference of references) this.#decide(file, reference);
    this.tree = new PackageTree(survey.packages, survey);
  }

  /** Ships an addon that the project's own code requires, and gives its path under dist/. */
  addAddon(file: string): string {
    const name = this.#project.nameOf(file);
    this.files.set(name, file);
    return name;
  }

  #decide(file: string, reference: Reference): void {
    const report = (message: string, hint?: string): undefined => {
      const { start, end } = reference;
      this.findings.push({ code: 'file-not-shipped', message, hint, span: { file, start, end } });
    };
    const redirect = this.#redirectOf(file, reference, report);
    if (redirect) this.redirects.set(reference, redirect);
  }

  #redirectOf(file: string, reference: Reference, report: Refuse): Redirect | undefined {
    switch (reference.kind) {
      case 'guard':
        return undefined;
      case 'computed':
        return report('The build cannot tell which module this loads, so dist/ may lack it.', COMPUTED_HINT);
      case 'meta':
        return reference.purpose === 'name' ? undefined : report(PASSED_ON);
      case 'place':
        return this.#ship(file, reference.place, reference.purpose, report);
      default:
        return this.#load(file, reference, report);
    }
  }

  #load(file: string, reference: Extract<Reference, { specifier: string }>, report: Refuse): Redirect | undefined {
    const { specifier, from, isOptional } = reference;
    const name = isAbsolute(specifier) ? undefined : packageNameOf(specifier);
    if (name && this.survey.isExternal(name)) return undefined;
    const found = attempt(() => createRequire(from).resolve(specifier));
    if (!found) {
      const shown = quoted(isAbsolute(specifier) ? this.#shown(specifier) : specifier);
      return isOptional ? undefined : report(`${shown} is not in dist/, since \`require\` cannot find it.`);
    }
    if (reference.kind === 'resolve')
      return this.#ship(file, { form: reference.form, path: found }, reference.purpose, report);
    const isData = !MODULE_FILE.test(found) && !this.survey.packageOf(found);
    const reason = isData && this.#project.whyConfidential(found);
    if (reason) return report(`${quoted(this.#shown(found))} is not in dist/, since it is ${reason}.`);
    const isBare = name !== undefined && from === file;
    return { kind: 'bundled', specifier: isBare ? specifier : `./${portablePath(dirname(file), found)}` };
  }

  #ship(file: string, { form, path }: Place, purpose: Purpose, report: Refuse): Redirect | undefined {
    if (purpose === 'name') return undefined;
    const target = knownPart(path);
    const isPartial = path.includes(UNKNOWN);
    const under = isPartial ? `./${portablePath(dirname(file), target) || '.'}/` : undefined;
    const slash = isPartial || path.endsWith(sep) ? '/' : '';
    const shipped = (name: () => string): Redirect => ({
      kind: 'shipped',
      name: () => name().replace(/\/?$/, slash),
      form,
      under,
    });

    const real = this.survey.packageOf(target) && attempt(() => realpathSync(target));
    const folder = real && purpose !== 'write' && this.survey.packageOf(real);
    if (real && folder) {
      this.survey.packages.add(folder);
      return shipped(() => this.tree.nameOf(real) as string);
    }
    if (target === file && purpose === 'unclear') return report(PASSED_ON);
    const refuse = (reason: string): undefined => {
      const sought = portablePath(this.plan.root, resolve(this.plan.root, 'dist', portablePath(dirname(file), target)));
      return report(
        `${quoted(this.#shown(target))} is not in dist/, since it is ${reason}.`,
        `dist/server.mjs looks for it at ${quoted(sought || '.')}. Put it there when you deploy, name each file in the code, or take the path from an environment variable.`,
      );
    };
    if (purpose === 'run' && !isPartial && MODULE_FILE.test(target) && existsSync(target)) {
      const problem = this.brokenScripts.get(target);
      if (problem) return refuse(`a script that cannot be bundled (${problem})`);
      const name = `${this.#project.nameOf(target)}.mjs`;
      this.scripts.set(name, target);
      return shipped(() => name);
    }
    const selection = this.#project.select(path);
    if (typeof selection === 'string') return refuse(selection);
    if (purpose === 'unclear' && MODULE_FILE.test(target) && importsOthers(target))
      report(`${quoted(this.#shown(target))} is copied to dist/ without the modules that it imports.`, SCRIPT_HINT);
    const name = this.#project.nameOf(target);
    for (const each of selection.files) this.files.set(posix.join(name, portablePath(target, each)), each);
    for (const each of selection.withheld)
      report(`${quoted(this.#shown(each))} is left out of this folder in dist/, since it may hold secrets or data.`);
    return shipped(() => name);
  }

  #shown(path: string): string {
    return portablePath(this.plan.root, path) || '.';
  }
}

function importsOthers(file: string): boolean {
  const { importedFiles } = ts.preProcessFile(readModule(file), true, true);
  return importedFiles.some(({ fileName }) => !isBuiltin(fileName));
}

const SCRIPT_HINT = 'If it is a script, give its path straight to `new Worker` or `fork`, so that it is bundled.';

type Refuse = (message: string, hint?: string) => undefined;

const PASSED_ON = "This passes the module's location on, so the build cannot tell which files are read through it.";
