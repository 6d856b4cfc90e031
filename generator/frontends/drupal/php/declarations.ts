import type { Span } from '../../../model/places.js';
import type { Attribute, ClassLike, Expression, Located, Method, Name, Statement, TraitRule, UseGroup } from './ast.js';

export interface Reference {
  /** Fully qualified, without a leading backslash. */
  readonly name: string;
  readonly span: Span;
}

/** One namespace of one file: what gives a written name its meaning. */
export class Names {
  /** Those declared here with `const`, by their full names. */
  readonly constants = new Map<string, Expression>();
  /** The `use` statements, in order. */
  readonly useGroups: UseGroup[] = [];
  /** Every imported class, even where two share an alias. */
  readonly imports: (Reference & { readonly alias: string })[] = [];
  /** Whether the file has `declare(strict_types=1)`. */
  isStrict = false;
  /** Where the `namespace` statement starts. */
  start?: number;
  readonly #classImports = new Map<string, Reference>();
  readonly #constantImports = new Map<string, string>();

  constructor(
    readonly file: string,
    readonly namespace: string,
  ) {}

  span({ loc }: Located): Span {
    return { file: this.file, start: loc.start.offset, end: Math.max(loc.start.offset, loc.end.offset) };
  }

  addImports(group: UseGroup): void {
    this.useGroups.push(group);
    for (const item of group.items) {
      const name = (group.name ? `${group.name}\\${item.name}` : item.name).replace(/^\\/, '');
      const alias = item.alias?.name ?? shortName(name);
      const type = item.type ?? group.type;
      if (type === 'const') this.#constantImports.set(alias, name);
      if (type) continue;
      const imported = { name, alias, span: this.span(item) };
      this.imports.push(imported);
      this.#classImports.set(alias.toLowerCase(), imported);
    }
  }

  importOf(alias: string): Reference | undefined {
    return this.#classImports.get(alias.toLowerCase());
  }

  /** The shortest way to write a class's name here. */
  spell(name: string): string {
    return this.imports.find((imported) => sameName(imported.name, name))?.alias ?? `\\${name}`;
  }

  qualify(name: string): string {
    return this.namespace ? `${this.namespace}\\${name}` : name;
  }

  resolveClass(written: string): string {
    const [first = '', ...rest] = written.split('\\');
    if (first === '') return rest.join('\\');
    if (first.toLowerCase() === 'namespace') return this.qualify(rest.join('\\'));
    const imported = this.importOf(first);
    return imported ? [imported.name, ...rest].join('\\') : this.qualify(written);
  }

  /** The full names that PHP would try, in order. */
  resolveConstant(written: string): string[] {
    if (written.includes('\\')) return [this.resolveClass(written)];
    const imported = this.#constantImports.get(written);
    return imported ? [imported] : [this.qualify(written), written];
  }

  reference(node: Name): Reference {
    return { name: this.resolveClass(writtenName(node)), span: this.span(node) };
  }
}

export interface ClassConstant {
  /** Null for a case of an enum without values. */
  readonly value: Expression | null;
  readonly visibility: string;
  readonly isCase: boolean;
}

/** A class, interface, trait or enum. Its `span` is that of its name. */
export interface PhpClass extends Reference {
  readonly names: Names;
  readonly node: ClassLike;
  readonly isConcrete: boolean;
  readonly parent?: Reference;
  readonly interfaces: readonly Reference[];
  readonly traits: readonly Reference[];
  readonly traitRules: readonly TraitRule[];
  readonly attributes: readonly (Reference & { readonly node: Attribute })[];
  readonly constants: ReadonlyMap<string, ClassConstant>;
  /** Those with a body, by lower-case name. */
  readonly methods: ReadonlyMap<string, Method>;
}

export function shortName(name: string): string {
  return name.slice(name.lastIndexOf('\\') + 1);
}

/** PHP ignores case in the names of classes and methods. */
export function sameName(left: string | undefined, right: string): boolean {
  return left?.toLowerCase() === right.toLowerCase();
}

export function writtenName(node: Name): string {
  return node.resolution === 'rn' ? `namespace\\${node.name.replace(/^\\/, '')}` : node.name;
}

export function declaredClasses(statements: readonly Statement[], names: Names): PhpClass[] {
  return statements.flatMap((statement) => {
    switch (statement.kind) {
      case 'declare':
        names.isStrict ||= statement.directives.some(
          ({ key, value }) => key.name === 'strict_types' && value.kind === 'number' && value.value === '1',
        );
        return [];
      case 'namespace': {
        const inner = new Names(names.file, [statement.name].flat().join('\\'));
        inner.isStrict = names.isStrict;
        inner.start = statement.loc.start.offset;
        return declaredClasses(statement.children, inner);
      }
      case 'usegroup':
        names.addImports(statement);
        return [];
      case 'constantstatement':
        for (const { name, value } of statement.constants) names.constants.set(names.qualify(name.name), value);
        return [];
      case 'class':
      case 'interface':
      case 'trait':
      case 'enum':
        return [describeClass(statement, names)];
      default:
        return [];
    }
  });
}

function describeClass(node: ClassLike, names: Names): PhpClass {
  const constants = new Map<string, ClassConstant>();
  const methods = new Map<string, Method>();
  for (const member of node.body) {
    if (member.kind === 'method' && member.body) methods.set(member.name.name.toLowerCase(), member);
    if (member.kind === 'enumcase') {
      constants.set(member.name.name, { value: member.value, visibility: 'public', isCase: true });
    }
    if (member.kind === 'classconstant') {
      const { visibility } = member;
      for (const { name, value } of member.constants) constants.set(name.name, { value, visibility, isCase: false });
    }
  }
  const uses = node.body.filter((member) => member.kind === 'traituse');
  const references = (written: Name | Name[] | null | undefined): Reference[] =>
    [written ?? []].flat().map((name) => names.reference(name));
  return {
    name: names.qualify(node.name.name),
    span: names.span(node.name),
    names,
    node,
    isConcrete: node.kind === 'class' && !node.isAbstract,
    parent: node.kind === 'class' ? references(node.extends)[0] : undefined,
    interfaces: references(node.kind === 'interface' ? node.extends : node.implements),
    traits: uses.flatMap((use) => references(use.traits)),
    traitRules: uses.flatMap((use) => use.adaptations ?? []),
    attributes: (node.attrGroups ?? [])
      .flatMap((group) => group.attrs)
      .map((attribute) => {
        const span = names.span(attribute);
        const name = names.resolveClass(attribute.name);
        return { name, span: { ...span, end: span.start + attribute.name.length }, node: attribute };
      }),
    constants,
    methods,
  };
}
