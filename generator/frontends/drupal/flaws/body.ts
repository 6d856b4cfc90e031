import { type Declared, isOutline } from '../library.js';
import type { Expression, Lookup, Method, Parameter, Property } from '../php/ast.js';
import type { PhpClass } from '../php/declarations.js';
import { declaredType, isClass, type Type } from '../php/types.js';
import { isWritten, type Visit, variableName, walk } from '../php/walk.js';
import type { Site } from '../site.js';

/** Long enough for any chain of calls that people write. */
const MAX_DEPTH = 12;

export function propertiesOf(owner: PhpClass): (Property | Parameter)[] {
  return owner.node.body.flatMap((member): (Property | Parameter)[] => {
    if (member.kind === 'method') return member.arguments.filter(({ flags }) => flags);
    return member.kind === 'propertystatement' ? member.properties : [];
  });
}

export function memberName({ offset }: Lookup): string | undefined {
  return offset.kind === 'identifier' ? offset.name : undefined;
}

/** A method's code, and the classes of its expressions as far as declared types tell them. */
export class Body {
  readonly visits: Visit[];

  constructor(
    method: Method,
    readonly owner: PhpClass,
    readonly site: Site,
  ) {
    this.visits = walk(method, ({ kind }) => kind !== 'class');
  }

  classOf(node: Expression, depth = 0): PhpClass | undefined {
    const { owner, site } = this;
    if (depth > MAX_DEPTH) return undefined;
    switch (node.kind) {
      case 'selfreference':
      case 'staticreference':
        return owner;
      case 'parentreference':
        return owner.parent && site.library.find(owner.parent.name);
      case 'name':
        return site.library.find(owner.names.reference(node).name);
      case 'new':
        return this.classOf(node.what, depth + 1);
      case 'variable':
        return node.name === 'this' ? owner : this.#classOfVariable(variableName(node), depth);
      case 'propertylookup': {
        const holder = this.classOf(node.what, depth + 1);
        for (const each of holder ? site.library.ancestry(holder).classes : []) {
          const property = propertiesOf(each).find(({ name }) => name.name === memberName(node));
          if (property) return this.#classOfType(declaredType(property, each), each);
        }
        return undefined;
      }
      case 'call': {
        const { what } = node;
        if (what.kind !== 'propertylookup' && what.kind !== 'staticlookup') return undefined;
        if (what.what.kind === 'parentreference' && memberName(what) === 'create') return owner;
        const target = this.classOf(what.what, depth + 1);
        const [found] = target ? site.library.declarations(target, memberName(what) ?? '') : [];
        return (
          target &&
          found &&
          this.#classOfType(declaredType(found.method, found.owner) ?? this.#documented(found), target)
        );
      }
      default:
        return undefined;
    }
  }

  /** Known only for a variable that gets its value in one place. */
  #classOfVariable(name: string | undefined, depth: number): PhpClass | undefined {
    const [only, other] = this.visits.filter((visit) => {
      const { node } = visit;
      return node.kind === 'parameter' ? node.name.name === name : variableName(node) === name && isWritten(visit);
    });
    if (!only || other) return undefined;
    const [test, otherTest] = this.visits.flatMap(({ node }) =>
      node.kind === 'bin' && node.type === 'instanceof' && variableName(node.left) === name ? node.right : [],
    );
    if (only.node.kind === 'parameter') return this.#classOfType(declaredType(only.node, this.owner), this.owner);
    if (test) return otherTest ? undefined : this.classOf(test, depth + 1);
    const assignment = only.parent?.node;
    const isPlain = assignment?.kind === 'assign' && assignment.operator === '=';
    return isPlain ? this.classOf(assignment.right, depth + 1) : undefined;
  }

  /** Most of core gives its return types only in `@return`, by their full names. */
  #documented({ method, owner }: Declared): Type | undefined {
    const before = isOutline(owner)
      ? ''
      : (this.site.workspace.read(owner.span.file) ?? '').slice(0, method.loc.start.offset);
    const comment = before.trimEnd().endsWith('*/') ? before.slice(before.lastIndexOf('/**')) : '';
    return /@return (\S+)/
      .exec(comment)?.[1]
      ?.split('|')
      .map((name) => (name === '$this' ? 'static' : name.replace(/^\\/, '')));
  }

  #classOfType(type: Type | undefined, self: PhpClass): PhpClass | undefined {
    const [only, other] = type?.filter((member) => member !== 'null') ?? [];
    if (only === undefined || other !== undefined) return undefined;
    return only === 'static' ? self : isClass(only) ? this.site.library.find(only) : undefined;
  }
}
