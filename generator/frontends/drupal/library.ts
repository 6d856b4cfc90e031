import { join } from 'node:path';
import { distance } from 'fastest-levenshtein';
import { nearest } from '../../diagnostics/suggest.js';
import type { Workspace } from '../../source/workspace.js';
import type { Classes } from './classes.js';
import type { Composer, Root } from './composer.js';
import type { Modules } from './modules.js';
import { COMMON_CLASSES, OUTLINES } from './outlines.js';
import type { Method, Statement } from './php/ast.js';
import { declaredClasses, Names, type PhpClass, type Reference, sameName, shortName } from './php/declarations.js';
import { MAX_ANCESTORS } from './php/hierarchy.js';
import { parsePhp } from './php/parse.js';
import type { Verdict } from './php/types.js';

export interface Ancestry {
  /** The class, its traits, its parent and so on, as PHP looks for a method. Interfaces come last. */
  readonly classes: readonly PhpClass[];
  /** The parents, traits and interfaces that could not be read, each with the class that names it. */
  readonly gaps: readonly (Reference & { readonly heir: PhpClass })[];
  /** Whether `classes` shows every member. */
  readonly isWhole: boolean;
}

export interface Declared {
  readonly method: Method;
  readonly owner: PhpClass;
}

const OUTLINE_FILE = '';
let outlines: ReadonlyMap<string, PhpClass> | undefined;

function allOutlines(): ReadonlyMap<string, PhpClass> {
  outlines ??= new Map(
    declaredClasses(parsePhp(OUTLINE_FILE, OUTLINES) as Statement[], new Names(OUTLINE_FILE, '')).map((each) => [
      each.name.toLowerCase(),
      each,
    ]),
  );
  return outlines;
}

export function outlineOf(name: string): PhpClass | undefined {
  return allOutlines().get(name.toLowerCase());
}

export function isOutline({ span }: PhpClass): boolean {
  return span.file === OUTLINE_FILE;
}

/** Abstract ones too. */
export function methodsOf({ node }: PhpClass): Method[] {
  return node.body.filter((member) => member.kind === 'method');
}

/** Any class that a plugin names: from the site's own source where that is on the disk, and otherwise in outline. */
export class Library {
  readonly #known = [...[...allOutlines().values()].map(({ name }) => name), ...COMMON_CLASSES];
  readonly #found = new Map<string, PhpClass | undefined>();
  readonly #ancestries = new Map<PhpClass, Ancestry>();
  #roots: Root[] | undefined;
  #hasSite: boolean | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly classes: Classes,
    private readonly modules: Modules,
    private readonly composer: Composer,
  ) {}

  /** Whether the site's core is on the disk, and with it, presumably, all of its modules. */
  get hasSite(): boolean {
    this.#hasSite ??= this.modules.siteRoots.some((root) => this.workspace.kindOf(join(root, 'core/lib/Drupal.php')));
    return this.#hasSite;
  }

  find(name: string): PhpClass | undefined {
    if (!this.#found.has(name)) {
      const onDisk = this.#files(name).flatMap((file) => this.classes.inFile(file).classes);
      const declared = onDisk.find((each) => sameName(each.name, name)) ?? this.classes.parsed(name);
      this.#found.set(name, declared ?? (this.#homes(name).length > 0 ? undefined : outlineOf(name)));
    }
    return this.#found.get(name);
  }

  /** True only where the class cannot be anywhere: its module or package is on the disk, or its name is a slip. */
  isMissing(name: string): boolean {
    if (!name.includes('\\') || this.#files(name).length > 0 || this.find(name)) return false;
    // PHP ignores case in the name of a class that is already loaded.
    if (this.#known.some((known) => known !== name && sameName(known, name))) return false;
    const homes = this.#homes(name);
    if (homes.length === 0) return this.correctionOf(name) !== undefined;
    // A module lists the classes that have moved out of it among its services.
    const owner = name.split('\\')[1]?.toLowerCase();
    const lists = homes.flatMap(([, folder]) =>
      ['..', '../../..'].map((up) => join(folder, up, `${owner}.services.yml`)),
    );
    return !lists.some((file) => this.workspace.read(file)?.includes(`${name}':`));
  }

  /** The class that a full name misspells. */
  correctionOf(name: string): string | undefined {
    if (this.#known.includes(name)) return undefined;
    // These two modules have no two classes of one name.
    const module = /^Drupal\\(tool|mcp_server)\\/.exec(name)?.[0];
    const moved =
      module && this.#known.find((known) => known.startsWith(module) && shortName(known) === shortName(name));
    if (moved && shortName(name) !== 'Tool') return moved;
    const isSlip = (meant: string): boolean => distance(name, meant) === 1;
    return (
      this.#known.find(isSlip) ??
      this.#allRoots()
        .flatMap((root) => this.#nearestUnder(root, name) ?? [])
        .find(isSlip)
    );
  }

  /** The classes of that short name which a plugin is likely to mean. */
  candidates(short: string): string[] {
    const own = this.classes.sourcesNamed(short).map(({ name }) => name);
    return [...new Set([...own, ...this.#known.filter((name) => shortName(name) === short)])];
  }

  ancestry(start: PhpClass): Ancestry {
    const ancestry = this.#ancestries.get(start) ?? this.#trace(start);
    this.#ancestries.set(start, ancestry);
    return ancestry;
  }

  /** Every declaration of a method among a class and its ancestors, the one that applies first. */
  declarations(start: PhpClass, name: string): Declared[] {
    return this.ancestry(start).classes.flatMap((owner) =>
      methodsOf(owner).flatMap((method) => (sameName(method.name.name, name) ? { method, owner } : [])),
    );
  }

  readonly extends = (name: string, ancestor: string): Verdict => {
    if (sameName(name, ancestor)) return true;
    const start = this.find(name);
    if (this.isMissing(name) || this.isMissing(ancestor)) return false;
    // PHP's own classes extend none of Drupal's.
    if (!start) return !name.includes('\\') && ancestor.includes('\\') ? false : undefined;
    const { classes, gaps } = this.ancestry(start);
    if ([...classes, ...gaps].some((each) => sameName(each.name, ancestor))) return true;
    if (!ancestor.includes('\\') || gaps.some((gap) => gap.name.includes('\\'))) return undefined;
    // An outline names only those of its ancestors that have outlines.
    return classes.some(isOutline) && !outlineOf(ancestor) ? undefined : false;
  };

  #trace(start: PhpClass): Ancestry {
    const seen = new Set<PhpClass>();
    const gaps: Ancestry['gaps'][number][] = [];
    const enter = (heir: PhpClass): void => {
      seen.add(heir);
      for (const reference of [heir.traits, heir.parent ?? [], heir.interfaces].flat()) {
        const ancestor = seen.size < MAX_ANCESTORS ? this.find(reference.name) : undefined;
        if (!ancestor) gaps.push({ ...reference, heir });
        else if (!seen.has(ancestor)) enter(ancestor);
      }
    };
    enter(start);
    const isInterface = ({ node }: PhpClass): number => Number(node.kind === 'interface');
    const classes = [...seen].sort((left, right) => isInterface(left) - isInterface(right));
    const hidesMembers = (each: PhpClass): boolean => isOutline(each) || each.traitRules.length > 0;
    return { classes, gaps, isWhole: gaps.length === 0 && !classes.some(hidesMembers) };
  }

  #files(name: string): string[] {
    if (!name.includes('\\')) return [];
    const inHomes = this.#homes(name)
      .map(([namespace, folder]) => `${join(folder, ...name.slice(namespace.length).split('\\'))}.php`)
      .filter((file) => this.workspace.kindOf(file) === 'file');
    return inHomes.length > 0 ? inHomes : this.classes.libraryFilesOf(name);
  }

  /** The folders on this disk where the class would be. */
  #homes(name: string): Root[] {
    return this.#allRoots().filter(
      ([namespace, folder]) => name.startsWith(`${namespace}\\`) && this.workspace.kindOf(folder) === 'directory',
    );
  }

  #allRoots(): Root[] {
    const { modules, composer } = this;
    this.#roots ??= [
      ...[...modules.own, ...modules.others].map(
        ({ name, directory }): Root => [`Drupal\\${name}`, join(directory, 'src')],
      ),
      ...(this.hasSite ? modules.siteRoots : []).flatMap((root) =>
        ['Core', 'Component'].map((name): Root => [`Drupal\\${name}`, join(root, 'core/lib/Drupal', name)]),
      ),
      ...modules.siteRoots.flatMap((root) => composer.roots(root)),
    ];
    return this.#roots;
  }

  /** The file under a root whose path is most like the name. */
  #nearestUnder([namespace, root]: Root, name: string): string | undefined {
    const parts = name.split('\\');
    const depth = namespace.split('\\').length;
    if (parts.length <= depth || distance(parts.slice(0, depth).join('\\'), namespace) > 1) return undefined;
    const path: string[] = [];
    for (const [index, part] of parts.slice(depth).entries()) {
      const entries = this.workspace.list(join(root, ...path)).map((entry) => entry.name);
      const found = nearest(depth + index === parts.length - 1 ? `${part}.php` : part, entries);
      if (!found) return undefined;
      path.push(found);
    }
    return [namespace, ...path].join('\\').replace(/\.php$/, '');
  }
}
