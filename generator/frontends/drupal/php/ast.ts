// The part of php-parser's tree that is read. Its own declarations have no discriminants and lack several fields.

export interface Located {
  readonly loc: { readonly start: { readonly offset: number }; readonly end: { readonly offset: number } };
}

type Node<Kind extends string, Fields = unknown> = Located & { readonly kind: Kind } & Readonly<Fields>;

export type Identifier = Node<'identifier', { name: string }>;
export type Name = Node<'name', { name: string; resolution: string }>;
export type ArrayLiteral = Node<'array', { items: (ArrayItem | Node<'noop'>)[] }>;
type ArrayItem = Node<'entry', { key: Expression | null; value: Expression; unpack: boolean }>;
export type Binary = Node<'bin', { type: string; left: Expression; right: Expression }>;
export type Call = Node<'call', { what: Expression; arguments: Argument[] }>;
export type Lookup = Node<'staticlookup' | 'propertylookup', { what: Expression; offset: Expression }>;
export type Assignment = Node<'assign', { operator: string; left: Expression; right: Expression }>;
export type Argument = Expression | Node<'namedargument', { name: string; value: Expression }>;

export type Expression =
  | Identifier
  | Name
  | ArrayLiteral
  | Binary
  | Call
  | Lookup
  | Assignment
  | Node<'string' | 'nowdoc', { raw: string }>
  | Node<'encapsed', { raw: string; type: string; value: { expression: Expression }[] }>
  | Node<'number' | 'magic', { value: string }>
  | Node<'boolean', { value: boolean }>
  | Node<'nullkeyword' | 'selfreference' | 'parentreference' | 'staticreference'>
  | Node<'unary', { type: string; what: Expression }>
  | Node<'clone', { what: Expression }>
  | Node<'cast', { type: string; expr: Expression }>
  | Node<'retif', { test: Expression; trueExpr: Expression | null; falseExpr: Expression }>
  | Node<'offsetlookup', { what: Expression; offset: Expression | false }>
  | Node<'new', { what: Expression; arguments: Argument[] }>
  | Node<'variable', { name: string | Expression }>;

type Constant = Node<'constant', { name: Identifier; value: Expression }>;
export type Attribute = Node<'attribute', { name: string; args: Argument[] }>;

export type TypeNode =
  | Name
  | Node<'typereference', { name: string }>
  | Node<'selfreference' | 'parentreference' | 'staticreference'>
  | Node<'uniontype' | 'intersectiontype', { types: TypeNode[] }>;

export interface Typed {
  readonly type?: TypeNode | null;
  readonly nullable?: boolean;
}

/** `flags` is the visibility of a promoted property, or 0. */
export type Parameter = Node<
  'parameter',
  Typed & { name: Identifier; value: Expression | null; byref: boolean; variadic: boolean; flags: number }
>;

export type Property = Node<'property', Typed & { name: Identifier; value: Expression | null; hooks?: unknown[] }>;

interface Modifiers {
  readonly visibility: string | null;
  readonly isStatic: boolean;
  readonly isAbstract: boolean;
  readonly isFinal: boolean;
}

export type Method = Node<
  'method',
  Typed & Modifiers & { name: Identifier; arguments: Parameter[]; body: Statement | null }
>;

export type TraitRule =
  | Node<'traitprecedence', { method: Identifier | string; instead: Name[] }>
  | Node<'traitalias', { trait: Name | null; method: Identifier | string; as: Identifier | null }>;

export type Member =
  | Method
  | Node<'propertystatement', Modifiers & { properties: Property[] }>
  | Node<'classconstant', { constants: Constant[]; visibility: string }>
  | Node<'enumcase', { name: Identifier; value: Expression | null }>
  | Node<'traituse', { traits: Name[]; adaptations: TraitRule[] | null }>;

export type ClassLike = Node<
  'class' | 'interface' | 'trait' | 'enum',
  {
    name: Identifier;
    isAbstract?: boolean;
    isFinal?: boolean;
    isReadonly?: boolean;
    extends?: Name | Name[] | null;
    implements?: Name[] | null;
    body: Member[];
    attrGroups?: { attrs: Attribute[] }[];
  }
>;

type UseItem = Node<'useitem', { name: string; alias: Identifier | null; type: string | null }>;
export type UseGroup = Node<'usegroup', { name: string | null; type: string | null; items: UseItem[] }>;

export type Statement =
  | ClassLike
  | UseGroup
  | Node<'namespace', { name: string | string[]; children: Statement[] }>
  | Node<'constantstatement', { constants: Constant[] }>
  | Node<'block', { children: Statement[] }>
  | Node<'if', { test: Expression; body: Statement | null; alternate: Statement | null }>
  | Node<'try', { body: Statement; catches: { body: Statement }[]; always: Statement | null }>
  | Node<'return', { expr: Expression | null }>
  | Node<'expressionstatement', { expression: Expression }>
  | Node<'declare', { directives: { key: Identifier; value: Expression }[] }>
  | Node<'inline'>
  | Node<'noop'>;

/** What a walk meets. It meets other kinds too, of which only the children matter. */
export type SyntaxNode =
  | Argument
  | ArrayItem
  | Statement
  | Member
  | Parameter
  | Property
  | Attribute
  | TypeNode
  | Node<'list', { items: (ArrayItem | Node<'noop'>)[] }>
  | Node<'closure' | 'arrowfunc' | 'function' | 'assignref' | 'foreach' | 'catch' | 'staticvariable' | 'static'>
  | Node<'global' | 'isset' | 'empty' | 'unset' | 'throw' | 'exit' | 'yield' | 'yieldfrom' | 'include' | 'eval'>;
