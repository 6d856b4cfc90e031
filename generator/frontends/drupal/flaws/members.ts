// What PHP refuses when it compiles a class, and php-parser accepts.
import type { Span } from '../../../model/places.js';
import { replace, safe } from '../fixes.js';
import { methodsOf } from '../library.js';
import type { Identifier, Method } from '../php/ast.js';
import { type PhpClass, shortName } from '../php/declarations.js';
import { accepts, declaredType, formatType } from '../php/types.js';
import type { Site } from '../site.js';
import type { Flaw } from './flaw.js';

const MODIFIER = /^(abstract|final|static|readonly|public|protected|private)$/;
const NOT_CODE = /\/\*[\s\S]*?\*\/|(?:\/\/|#(?!\[)).*|#\[[\s\S]*\](?=\s*\w)/g;

export function refusedDeclarations(owner: PhpClass, site: Site): Flaw[] {
  const { node, names } = owner;
  const methods = methodsOf(owner);
  const properties = node.body.flatMap((member) => (member.kind === 'propertystatement' ? member.properties : []));
  const constants = node.body.flatMap((member) => (member.kind === 'classconstant' ? member.constants : []));
  const promoted = methods.flatMap((method) => method.arguments.filter(({ flags }) => flags));
  const twice = (
    members: readonly { name: Identifier }[],
    label: (name: string) => string,
    ignoresCase = false,
  ): Flaw[] =>
    repeated(members, ({ name }) => (ignoresCase ? name.name.toLowerCase() : name.name)).map(({ name }) =>
      refuse(names.span(name), `\`${label(name.name)}\` is declared twice.`, 'Remove or rename one of them.'),
    );
  return [
    ...repeatedImports(owner, site),
    ...twice(methods, (name) => `${name}()`, true),
    ...twice([...properties, ...promoted], (name) => `$${name}`),
    ...twice(constants, (name) => name),
    ...methods.flatMap((method) => [
      ...twice(method.arguments, (name) => `$${name}`),
      ...refusedMethod(method, owner, site),
    ]),
    ...refusedModifiers(owner, site),
    ...refusedParent(owner, site),
  ];
}

function refuse(span: Span, message: string, hint: string): Flaw {
  return { code: 'php-declaration-invalid', message, hint, span, reach: 'site' };
}

function repeated<T>(items: readonly T[], keyOf: (item: T) => string): T[] {
  const seen = new Set<string>();
  return items.filter((item) => seen.size === seen.add(keyOf(item)).size);
}

function repeatedImports({ names }: PhpClass, { workspace }: Site): Flaw[] {
  return repeated(names.imports, ({ alias }) => alias.toLowerCase()).map(({ name, alias, span }) => {
    const flaw = refuse(span, `Two imports have the name \`${alias}\`.`, 'Remove one, or rename it with `as`.');
    const text = workspace.read(span.file) ?? '';
    const before = /(?:\r\n|\s)[ \t]*use +$/.exec(text.slice(0, span.start));
    const isCopy = names.imports.every((other) => other.alias !== alias || other.name === name);
    if (!isCopy || !before || text[span.end] !== ';') return flaw;
    return { ...flaw, ...safe(replace({ ...span, start: before.index, end: span.end + 1 }, '')) };
  });
}

function refusedModifiers({ node, names }: PhpClass, { workspace }: Site): Flaw[] {
  const text = workspace.read(names.file) ?? '';
  return node.body.flatMap((member, index) => {
    const first = member.kind === 'propertystatement' ? member.properties[0] : member;
    if (first?.kind !== 'property' && first?.kind !== 'method') return [];
    const span = names.span(first.name);
    // php-parser keeps no modifier's place, and takes any number of them.
    const head = text.slice((node.body[index - 1] ?? node.name).loc.end.offset, span.start).replace(NOT_CODE, '');
    const words: string[] = head
      .toLowerCase()
      .split(/\s+/)
      .filter((word) => MODIFIER.test(word));
    const [again] = repeated(words, String);
    if (again) return refuse(span, `\`${again}\` is written twice.`, 'Remove one.');
    if (first.kind === 'method' || first.hooks?.length) return [];
    if (words.includes('abstract'))
      return refuse(span, 'A property without hooks cannot be abstract.', 'Remove `abstract`.');
    return /\b(var|public|protected|private|static|readonly|final)\b/i.test(head)
      ? []
      : refuse(span, 'This property has no visibility.', 'Start it with `protected`.');
  });
}

function refusedMethod(method: Method, owner: PhpClass, { library, evaluator }: Site): Flaw[] {
  const { names } = owner;
  const label = `\`${method.name.name}()\``;
  const flaws = method.arguments.flatMap((parameter) => {
    const type = declaredType(parameter, owner);
    if (!type || !parameter.value || !['boolean', 'number', 'string', 'array'].includes(parameter.value.kind))
      return [];
    const entry = evaluator.evaluate(parameter.value, { kind: 'constant', names, self: owner });
    if (accepts(type, entry, true, library.extends) !== false) return [];
    const message = `The default of \`$${parameter.name.name}\` is not of the type \`${formatType(type)}\`.`;
    return refuse(names.span(parameter.value), message, 'Correct the type or the default.');
  });
  if (method.isAbstract && (owner.isConcrete || method.body)) {
    const message = `${label} is abstract, but ${method.body ? 'has a body' : 'its class is not'}.`;
    flaws.push(refuse(names.span(method.name), message, 'Remove `abstract`, and give the method a body.'));
  }
  return flaws;
}

function refusedParent({ node, parent }: PhpClass, { library }: Site): Flaw[] {
  const base = parent && library.find(parent.name);
  if (!base) return [];
  const label = `\`${shortName(base.name)}\``;
  if (base.node.kind !== 'class' || base.node.isFinal) {
    return [
      refuse(parent.span, `${label} is ${base.node.isFinal ? 'final' : 'not a class'}.`, 'Extend another class.'),
    ];
  }
  if (Boolean(node.isReadonly) === Boolean(base.node.isReadonly)) return [];
  return [
    refuse(
      parent.span,
      `A class and its parent ${label} must both be \`readonly\`, or neither.`,
      'Make the two agree.',
    ),
  ];
}
