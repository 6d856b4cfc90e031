import { didYouMean } from '../../../diagnostics/suggest.js';
import type { Span } from '../../../model/places.js';
import type { Lookup, Name } from './ast.js';
import { type ClassConstant, type PhpClass, shortName, writtenName } from './declarations.js';
import type { Evaluator } from './evaluator.js';
import type { Found } from './hierarchy.js';
import { classNamed, isLoaded, type Scope } from './scope.js';
import { type Entry, invalid, notStatic, PhpArray, PhpObject, type Scalar, Unknown, type Value } from './values.js';

const KEYWORDS = new Map<string, Scalar>([
  ['true', true],
  ['false', false],
  ['null', null],
]);

/** As on a 64-bit Unix host. */
const PREDEFINED = new Map<string, Scalar>([
  ['PHP_EOL', '\n'],
  ['DIRECTORY_SEPARATOR', '/'],
  ['PHP_INT_MAX', 2n ** 63n - 1n],
  ['PHP_INT_MIN', -(2n ** 63n)],
  ['PHP_INT_SIZE', 8n],
  ['PHP_FLOAT_MAX', Number.MAX_VALUE],
  ['PHP_FLOAT_MIN', 2 ** -1022],
  ['PHP_FLOAT_EPSILON', Number.EPSILON],
  ['INF', Number.POSITIVE_INFINITY],
  ['NAN', Number.NaN],
  ['M_PI', Math.PI],
  ['M_E', Math.E],
  ['DATE_ATOM', 'Y-m-d\\TH:i:sP'],
  ['DATE_RFC3339', 'Y-m-d\\TH:i:sP'],
]);

/** Evaluates each constant once, so that constants built from each other cost no more than their text. */
export class Constants {
  /** Undefined while it is being evaluated. */
  readonly #values = new Map<string, Entry | undefined>();

  constructor(private readonly evaluator: Evaluator) {}

  global(node: Name, { names }: Scope): Entry {
    const span = names.span(node);
    const candidates = names.resolveConstant(writtenName(node));
    for (const name of candidates) {
      const declared = names.constants.get(name);
      // Unlike a class constant, and like an attribute, it may hold `new`.
      if (declared) {
        return this.#once(names.file, name, span, () =>
          this.evaluator.evaluate(declared, { kind: 'attribute', names }),
        );
      }
      const value = PREDEFINED.has(name) ? PREDEFINED.get(name) : KEYWORDS.get(name.toLowerCase());
      if (value !== undefined) return { value, place: { value: span } };
    }
    const hint = 'Make it a class constant, or write its value here. If it is text, put it in quotes.';
    const message = `The constant \`${candidates.at(-1)}\` is not declared in this file.`;
    return { value: notStatic(span, message, hint), place: { value: span } };
  }

  ofClass(node: Lookup, scope: Scope): Entry | undefined {
    if (node.offset.kind !== 'identifier') return undefined;
    const { hierarchy, builtIns } = this.evaluator;
    const { name } = node.offset;
    const span = scope.names.span(node);
    const here = (value: Value): Entry => ({ value, place: { value: span } });
    const target = classNamed(node.what, scope);
    if (target instanceof Unknown) return here(target);
    if (name.toLowerCase() === 'class') return here(target.name);
    const builtIn = builtIns.constant(target.name, name, span);
    if (builtIn !== undefined) return here(builtIn);
    const start = isLoaded(target) ? target : hierarchy.load(target);
    if (start instanceof Unknown) return here(start);
    if (!start) return here(notStatic(span, `The value of \`${target.name}::${name}\` is not known.`));
    const found = hierarchy.findConstant(start, name);
    if (found instanceof Unknown) return here(found);
    if (!found) return here(this.#undefinedConstant(start, name, span));
    const label = `${found.owner.name}::${name}`;
    if (!hierarchy.canSee(found, scope.self)) {
      return here(invalid(span, `\`${label}\` is ${found.member.visibility}.`, 'Make the constant public.'));
    }
    const entry = this.#once(found.owner.span.file, label, span, () => this.#define(found, name));
    return entry.place ? entry : here(entry.value);
  }

  #define({ member, declarer, owner }: Found<ClassConstant>, name: string): Entry {
    const scope: Scope = { kind: 'constant', names: declarer.names, self: owner };
    const entry = member.value && this.evaluator.evaluate(member.value, scope);
    if (entry && !member.isCase) return entry;
    const members = PhpArray.of([['name', { value: name, place: { value: owner.span } }]]);
    if (entry) members.set('value', entry);
    return { value: new PhpObject(owner.name, members, true) };
  }

  #once(file: string, label: string, span: Span, define: () => Entry): Entry {
    const key = `${file}\0${label}`;
    if (!this.#values.has(key)) {
      this.#values.set(key, undefined);
      this.#values.set(key, define());
    }
    const message = `\`${shortName(label)}\` is defined in terms of itself.`;
    return this.#values.get(key) ?? { value: invalid(span, message, 'Break the cycle.'), place: { value: span } };
  }

  #undefinedConstant(start: PhpClass, name: string, span: Span): Unknown {
    const declared = this.evaluator.hierarchy.lineage(start).classes.flatMap((each) => [...each.constants.keys()]);
    const hint = didYouMean(name, declared) ?? 'Declare it, or correct its name.';
    return invalid(span, `\`${shortName(start.name)}\` has no constant \`${name}\`.`, hint);
  }
}
