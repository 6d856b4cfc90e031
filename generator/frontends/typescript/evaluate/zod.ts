// Zod schemas are built by calling the project's own copy of Zod, which is a library and not the user's code. The
// user's functions are never handed to it: it gets stand-ins, and the real ones run when the tool is called.
import { createRequire } from 'node:module';
import { messageOf } from '../../../../runtime/shared/errors.js';
import { quoted } from '../../../diagnostics/wording.js';
import type { Place } from '../../../model/places.js';
import ts from '../compiler.cjs';
import { isForeign, spanOf } from '../syntax.js';
import { Namespace } from './declarations.js';
import type { Evaluator } from './evaluator.js';
import {
  adopt,
  type Container,
  Deferred,
  force,
  isContainer,
  isPrimitive,
  nodeOf,
  put,
  Unknown,
  type Value,
} from './values.js';

export interface ZodSchema {
  meta?(): unknown;
  readonly _zod: { readonly def: { readonly type: string; readonly [field: string]: unknown } };
}

// Each of these runs a function, changes Zod's global state, or leads from Zod to the rest of the process.
const OFF_LIMITS =
  /^(_(?!default$)|~|constructor$|prototype$|call$|apply$|bind$|config$|register$|globalRegistry$|core$|util$|locales$|setErrorMap$|compile|implement|(safe)?(parse|encode|decode|validate)|spa$|(to|from)JSONSchema$)/i;
// Nothing that these take shows in a JSON Schema, so their arguments need not be known.
const CALL_TIME_ONLY = /^(refine|superRefine|transform|overwrite|custom|instanceof|catch)$/;
// The checks whose first, or second, argument is only the wording of their error.
const MESSAGE_POSITIONS = [
  /^(email|url|uuid|nonempty|int|positive|negative|nonpositive|nonnegative)$/,
  /^(min|max|length|minLength|maxLength|gte?|lte?|multipleOf|regex|startsWith|endsWith)$/,
];
const MAX_ARGUMENT_VALUES = 100_000;

const standIn = (): undefined => undefined;

export function isZodSchema(value: Value): value is ZodSchema {
  return !isPrimitive(value) && !isContainer(value) && '_zod' in (value as object);
}

export class ZodFolder {
  /** Where each schema was written; for a property's, its key too. */
  readonly places = new WeakMap<object, Place>();
  readonly #nodes = new WeakMap<object, ts.Node>();
  /** The copy of Zod that schemas were built with. */
  library: { toJSONSchema?: (schema: ZodSchema, options: object) => object } | undefined;

  constructor(private readonly evaluator: Evaluator) {}

  owns(value: Value): value is object {
    const isOwn = value instanceof Unknown || value instanceof Namespace || value instanceof RegExp;
    return !isOwn && !isPrimitive(value) && !isContainer(value);
  }

  /** The value of a name that leads to an import from Zod; undefined for any other name. */
  imported(named: ts.Symbol, use: ts.Node): Value {
    const { checker } = this.evaluator;
    if (!(named.flags & ts.SymbolFlags.Alias)) return undefined;
    const home = checker.getAliasedSymbol(named).declarations?.[0]?.getSourceFile().fileName ?? '';
    if (!home.includes('/node_modules/zod/')) return undefined;
    let declaration = named.declarations?.[0];
    // The last link in the user's own files is the one that names Zod's entry point and export.
    for (let link: ts.Symbol | undefined = named; link && link.flags & ts.SymbolFlags.Alias; ) {
      if (link.declarations?.[0] && !isForeign(link.declarations[0])) declaration = link.declarations[0];
      link = checker.getImmediateAliasedSymbol(link);
    }
    const statement = ts.findAncestor(
      declaration,
      (node) => ts.isImportDeclaration(node) || ts.isExportDeclaration(node),
    );
    const specifier =
      ((statement as ts.ImportDeclaration | undefined)?.moduleSpecifier as ts.StringLiteral)?.text ?? '';
    try {
      const library = createRequire(home)(/^zod(\/|$)/.test(specifier) ? specifier : 'zod');
      this.library ??= library.toJSONSchema && library;
      const isNamed = declaration && (ts.isImportSpecifier(declaration) || ts.isExportSpecifier(declaration));
      const { propertyName, name } = declaration as ts.ImportSpecifier;
      return isNamed ? this.member(library, (propertyName ?? name).text, use) : library;
    } catch (error) {
      return new Unknown(use, `Zod cannot be loaded (${messageOf(error).split('\n')[0]})`);
    }
  }

  member(owner: object, name: string, node: ts.Node): Value {
    if (OFF_LIMITS.test(name) || typeof owner === 'function')
      return new Unknown(node, `Zod's ${quoted(name)} is not run in a build`);
    return this.#attempt(
      node,
      () => (owner as Record<string, Value>)[name] ?? new Unknown(node, `Zod has no ${quoted(name)} here`),
    );
  }

  call(receiver: object | undefined, target: Value, values: Value[] | Unknown, node: ts.CallExpression): Value {
    if (target instanceof Unknown) return target;
    if (values instanceof Unknown) return values;
    if (typeof target !== 'function') return new Unknown(node, 'it calls something that is not a function');
    // A function that is imported by itself may have been renamed.
    const name =
      receiver && ts.isPropertyAccessExpression(node.expression)
        ? node.expression.name.text
        : target.name.replace(/^_/, '');
    // JSON Schema has no bounds for dates.
    if (isZodSchema(receiver) && receiver._zod.def.type === 'date' && /^(min|max)$/.test(name)) return receiver;
    const result = this.#attempt(node, () => {
      if (/^(default|prefault)$/.test(name) && receiver) return this.#withDefault(receiver, target as never, values[0]);
      const budget = { values: MAX_ARGUMENT_VALUES };
      const given = values.map((value, index) =>
        value instanceof Unknown && MESSAGE_POSITIONS[index]?.test(name)
          ? undefined
          : this.#argument(value, name, budget),
      );
      return target.apply(receiver, given);
    });
    if (isZodSchema(result) && !this.places.has(result)) this.places.set(result, { value: spanOf(node) });
    return result;
  }

  /** A default that is computed for each call is left to Zod, and the property is merely optional. */
  #withDefault(receiver: object, target: (value: Value) => Value, written: Value): Value {
    const thunk = written instanceof Unknown && written.function;
    const value = thunk ? this.evaluator.returnValue(thunk) : written;
    if (value instanceof Unknown && 'optional' in receiver) return (receiver.optional as () => Value)();
    return target.call(receiver, this.#argument(value, 'default', { values: MAX_ARGUMENT_VALUES }));
  }

  /** Throws `Unknown`. */
  #argument(value: Value, method: string, budget: { values: number }): Value {
    if (--budget.values < 0) throw new RangeError('its arguments are too large');
    if (value instanceof Unknown) {
      const thunk = value.function;
      if (thunk && method === 'lazy') return this.#lazily(() => this.evaluator.returnValue(thunk));
      if (thunk || CALL_TIME_ONLY.test(method) || method === 'preprocess') return standIn;
      throw value;
    }
    if (value instanceof Namespace || typeof value === 'function')
      return value instanceof Namespace ? class {} : standIn;
    if (!isContainer(value)) return value;
    const copy: Container = Array.isArray(value) ? [] : {};
    for (const [key, member] of Object.entries(value)) {
      const node = nodeOf(value, key);
      const isMessage = member instanceof Unknown && /^(error|message)$/.test(key) && !/object|extend/i.test(method);
      const read = (): Value => this.#noted(this.#argument(force(member), method, budget), node);
      const descriptor =
        member instanceof Deferred ? { get: read } : { value: isMessage ? standIn : read(), writable: true };
      Object.defineProperty(copy, key, { ...descriptor, enumerable: true, configurable: true });
    }
    return copy;
  }

  #lazily(evaluate: () => Value): () => Value {
    let schema: Value;
    return () => {
      schema ??= evaluate();
      if (schema instanceof Unknown) throw schema;
      return schema;
    };
  }

  #noted(value: Value, node: ts.Node | undefined): Value {
    const place = isZodSchema(value) ? this.places.get(value) : undefined;
    if (place && node && ts.isObjectLiteralElement(node) && node.name && !place.key) {
      this.places.set(value as object, { ...place, key: spanOf(node.name) });
      this.#nodes.set(value as object, node);
    }
    return value;
  }

  /** Plain data that Zod hands back, such as `shape` or `options`, becomes the evaluator's own. */
  #attempt(node: ts.Node, run: () => Value): Value {
    try {
      const result = run();
      const isShape = ts.isPropertyAccessExpression(node) && /^(shape|enum)$/.test(node.name.text);
      if (typeof result !== 'object' || !this.owns(result) || !(isShape || Array.isArray(result))) return result;
      const copy = adopt<Container>(Array.isArray(result) ? [] : {});
      for (const [key, member] of Object.entries(result)) put(copy, key, member, this.#nodes.get(member));
      return copy;
    } catch (error) {
      return error instanceof Unknown ? error : new Unknown(node, `Zod refuses it (${messageOf(error)})`);
    }
  }
}
