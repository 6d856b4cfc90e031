import type { Parameter, Typed, TypeNode } from './ast.js';
import { type PhpClass, shortName } from './declarations.js';
import { type Entry, PhpArray, PhpObject, Unknown } from './values.js';

/** A union: PHP's own types in lower case, and classes by their full names. */
export type Type = readonly string[];

/** Undefined where the answer depends on a class that cannot be read. */
export type Verdict = boolean | undefined;

type Extends = (name: string, ancestor: string) => Verdict;

/** Stands for an intersection, which is never judged. */
const INTERSECTION = '&';
const SCALARS = ['int', 'float', 'string', 'bool', 'true', 'false'];
const KEYWORDS = new Set([...SCALARS, ...'null void never mixed array iterable callable object static'.split(' ')]);

export function isClass(member: string): boolean {
  return !KEYWORDS.has(member.toLowerCase()) && member !== INTERSECTION;
}

/** Undefined where none is declared. */
export function declaredType(typed: Typed | Parameter, owner: PhpClass): Type | undefined {
  if (!typed.type) return undefined;
  const isNullable = typed.nullable || ('value' in typed && typed.value?.kind === 'nullkeyword');
  return [...membersOf(typed.type, owner), ...(isNullable ? ['null'] : [])];
}

function membersOf(node: TypeNode, owner: PhpClass): string[] {
  switch (node.kind) {
    case 'uniontype':
      return node.types.flatMap((each) => membersOf(each, owner));
    case 'staticreference':
      return ['static'];
    case 'selfreference':
      // In a trait it means the class that uses the trait.
      return [owner.node.kind === 'trait' ? INTERSECTION : owner.name];
    case 'name':
    case 'typereference':
      return [node.kind === 'name' && isClass(node.name) ? owner.names.reference(node).name : node.name.toLowerCase()];
    default:
      return [INTERSECTION];
  }
}

/** Undefined for a value that is not known. */
export function typeOfValue({ value, className }: Entry): string | undefined {
  if (className || value instanceof Unknown) return className;
  if (value instanceof PhpObject) return value.className;
  if (value instanceof PhpArray) return 'array';
  if (value === null || typeof value === 'boolean') return String(value);
  return typeof value === 'string' ? 'string' : typeof value === 'bigint' ? 'int' : 'float';
}

export function formatType(type: Type, spell: (name: string) => string = shortName): string {
  return type.map((member) => (isClass(member) ? spell(member) : member)).join('|');
}

/** Whether every value of `narrow` is one of `wide`. */
export function isSubtype(narrow: Type, wide: Type, extendsClass: Extends): Verdict {
  const members = narrow.flatMap((member) => (member === 'bool' ? ['true', 'false'] : member));
  const verdicts = members.map((member) => {
    const each = wide.map((other) => memberFits(member, other, extendsClass));
    return each.includes(true) || (each.includes(undefined) ? undefined : false);
  });
  return verdicts.includes(false) ? false : verdicts.includes(undefined) ? undefined : true;
}

function memberFits(member: string, wide: string, extendsClass: Extends): Verdict {
  if (member.toLowerCase() === wide.toLowerCase() || member === 'never') return true;
  if (wide === 'mixed') return member !== 'void';
  if (wide === 'bool') return member === 'true' || member === 'false';
  if (member === INTERSECTION || wide === INTERSECTION || member === 'iterable') return undefined;
  if (wide === 'iterable' && member === 'array') return true;
  if (member !== 'static' && !isClass(member)) return false;
  if (wide === 'object') return true;
  // A final class may write its own name for `static`.
  if (['iterable', 'callable', 'static'].includes(wide)) return undefined;
  return isClass(wide) && (member === 'static' ? undefined : extendsClass(member, wide));
}

/** Whether PHP lets a value be passed. Without `strict_types` it converts between numbers, text and booleans. */
export function accepts(type: Type, entry: Entry, isStrict: boolean, extendsClass: Extends): Verdict {
  const given = typeOfValue(entry);
  if (given === undefined || type.includes('callable')) return undefined;
  if (given === 'int' && type.includes('float')) return true;
  const isConvertible = SCALARS.includes(given) || entry.className !== undefined;
  if (!isStrict && isConvertible && type.some((member) => SCALARS.includes(member))) return true;
  return isSubtype([given], type, extendsClass);
}
