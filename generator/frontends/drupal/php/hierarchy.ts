import type { Identifier, Method } from './ast.js';
import { type ClassConstant, type PhpClass, type Reference, sameName } from './declarations.js';
import { invalid, pastLimit, Unknown } from './values.js';

/** Gives a class, the reason why it cannot be read, or undefined for one whose behaviour is built in. */
type ClassLoader = (reference: Reference) => PhpClass | Unknown | undefined;

export interface Found<Member> {
  readonly member: Member;
  /** Where it is written. */
  readonly declarer: PhpClass;
  /** What `self` means in it: for a trait's member, the class that uses the trait. */
  readonly owner: PhpClass;
}

interface Lineage {
  /** The class, then its parents. */
  readonly classes: readonly PhpClass[];
  /** The parent at which reading stopped, if there is one. */
  readonly base?: Reference;
  /** Why it stopped, unless `base` is built in. */
  readonly problem?: Unknown;
}

export const MAX_ANCESTORS = 256;
// Frameworks' traits know nothing of tools, so it does not matter that their source is usually out of reach.
export const FRAMEWORK = /^(Drupal\\(Core|Component)|Symfony|Psr|Mcp)\\/i;

/** Finds members as PHP does, through traits, parents and interfaces. */
export class Hierarchy {
  constructor(readonly load: ClassLoader) {}

  lineage(start: PhpClass): Lineage {
    const classes = [start];
    for (let base = start.parent; base; base = classes.at(-1)?.parent) {
      const parent = this.load(base);
      if (!parent || parent instanceof Unknown) return { classes, base, problem: parent };
      if (classes.includes(parent)) {
        const problem = invalid(base.span, `\`${parent.name}\` inherits from itself.`, 'Extend another class.');
        return { classes, base, problem };
      }
      if (classes.push(parent) > MAX_ANCESTORS) return { classes, base, problem: tooManyAncestors(start) };
    }
    return { classes };
  }

  /** Undefined if no class that was read has it, in which case the lineage's built-in base may. */
  findMethod(start: PhpClass, name: string): Found<Method> | Unknown | undefined {
    const { classes, problem } = this.lineage(start);
    for (const owner of classes) {
      const found = this.#ownMethod(owner, name.toLowerCase(), new Set());
      if (found) return found instanceof Unknown ? found : { ...found, owner };
    }
    return problem;
  }

  #ownMethod(declarer: PhpClass, name: string, seen: Set<string>): Omit<Found<Method>, 'owner'> | Unknown | undefined {
    const member = declarer.methods.get(name);
    if (member) return { member, declarer };
    let missing: Unknown | undefined;
    for (const [reference, method] of traitCandidates(declarer, name)) {
      const question = `${reference.name}::${method}`;
      if (seen.has(question) || FRAMEWORK.test(reference.name)) continue;
      if (seen.add(question).size > MAX_ANCESTORS) return tooManyAncestors(declarer);
      const trait = this.load(reference);
      const found = !trait || trait instanceof Unknown ? trait : this.#ownMethod(trait, method, seen);
      // Two traits cannot both supply a method, so one that has it settles the matter.
      if (found instanceof Unknown) missing ??= found;
      else if (found) return found;
    }
    return missing;
  }

  findConstant(start: PhpClass, name: string): Found<ClassConstant> | Unknown | undefined {
    const pending = [{ declarer: start, owner: start }];
    const seen = new Set([start]);
    let missing: Unknown | undefined;
    for (let next = pending.pop(); next; next = pending.pop()) {
      const { declarer, owner } = next;
      const member = declarer.constants.get(name);
      if (member) return { member, declarer, owner };
      // The last pushed is the first searched.
      for (const reference of [...declarer.interfaces, declarer.parent ?? [], ...declarer.traits].flat()) {
        const isTrait = declarer.traits.includes(reference);
        const ancestor = isTrait && FRAMEWORK.test(reference.name) ? undefined : this.load(reference);
        if (ancestor instanceof Unknown) missing ??= ancestor;
        else if (ancestor && !seen.has(ancestor)) {
          if (seen.add(ancestor).size > MAX_ANCESTORS) return tooManyAncestors(start);
          pending.push({ declarer: ancestor, owner: isTrait ? owner : ancestor });
        }
      }
    }
    return missing;
  }

  canSee({ member, owner }: Found<ClassConstant>, from: PhpClass | undefined): boolean {
    if (from === owner || (member.visibility !== 'private' && member.visibility !== 'protected')) return true;
    if (!from || member.visibility === 'private') return false;
    const ancestors = this.lineage(from).classes;
    return this.lineage(owner).classes.some((ancestor) => ancestors.includes(ancestor));
  }
}

function tooManyAncestors({ name, span }: PhpClass): Unknown {
  return pastLimit(span, `\`${name}\` is past the limit of ${MAX_ANCESTORS} parents, traits and interfaces.`);
}

/** The traits that may supply a method, each with the method's name there, after `as` and `insteadof`. */
function traitCandidates({ traits, traitRules, names }: PhpClass, name: string): [Reference, string][] {
  const methodName = (method: Identifier | string): string =>
    (typeof method === 'string' ? method : method.name).toLowerCase();
  const excluded: Reference[] = [];
  for (const rule of traitRules) {
    if (rule.kind === 'traitalias' && sameName(rule.as?.name, name)) {
      return (rule.trait ? [names.reference(rule.trait)] : traits).map((trait) => [trait, methodName(rule.method)]);
    }
    if (rule.kind === 'traitprecedence' && methodName(rule.method) === name) {
      excluded.push(...rule.instead.map((trait) => names.reference(trait)));
    }
  }
  return traits
    .filter((trait) => !excluded.some((other) => sameName(other.name, trait.name)))
    .map((trait) => [trait, name]);
}
