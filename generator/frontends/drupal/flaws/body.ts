import { isOutline, methodsOf } from '../library.js';
import type { Expression, Located, Lookup, Method, Parameter, Property } from '../php/ast.js';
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
    private readonly method: Method,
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
      case 'clone':
        return this.classOf(node.what, depth + 1);
      case 'variable':
        return node.name === 'this' ? owner : this.#classOfVariable(variableName(node), depth);
      case 'propertylookup': {
        const holder = this.classOf(node.what, depth + 1);
        for (const each of holder ? site.library.ancestry(holder).classes : []) {
          const property = propertiesOf(each).find(({ name }) => name.name === memberName(node));
          if (property)
            return this.#classOfType(declaredType(property, each) ?? this.#documented('var', property, each), each);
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
          this.#classOfType(
            declaredType(found.method, found.owner) ?? this.#documented('return', found.method, found.owner),
            target,
          )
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
    if (only.node.kind === 'parameter') {
      const type = declaredType(only.node, this.owner);
      return type ? this.#classOfType(type, this.owner) : this.#classOfArgument(only.node, depth);
    }
    if (test) return otherTest ? undefined : this.classOf(test, depth + 1);
    const assignment = only.parent?.node;
    const isPlain = assignment?.kind === 'assign' && assignment.operator === '=';
    return isPlain ? this.classOf(assignment.right, depth + 1) : undefined;
  }

  /** What an untyped parameter is given, if its method is private and is called in one place. */
  #classOfArgument(parameter: Parameter, depth: number): PhpClass | undefined {
    const { method, owner, site } = this;
    if (method.visibility !== 'private' || parameter.variadic) return undefined;
    const [only, other] = methodsOf(owner).flatMap((caller) =>
      walk(caller).flatMap(({ node }) =>
        node.kind === 'call' && node.what.kind === 'propertylookup' && memberName(node.what) === method.name.name
          ? { caller, argument: node.arguments[method.arguments.indexOf(parameter)] }
          : [],
      ),
    );
    if (!only?.argument || other || only.argument.kind === 'namedargument') return undefined;
    return new Body(only.caller, owner, site).classOf(only.argument, depth + 1);
  }

  /** Most of core gives its types only in doc comments, by their full names. */
  #documented(tag: 'return' | 'var', member: Located, owner: PhpClass): Type | undefined {
    const before = isOutline(owner)
      ? ''
      : (this.site.workspace.read(owner.span.file) ?? '').slice(0, member.loc.start.offset);
    const last = before.slice(before.lastIndexOf('/**'));
    // Only modifiers may stand between a member and its comment.
    const comment = /^\*\/[\w\s]*$/.test(last.slice(last.indexOf('*/'))) ? last : '';
    return new RegExp(`@${tag} (\\S+)`)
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
