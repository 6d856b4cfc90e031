import { quoted } from '../../../diagnostics/wording.js';
import ts from '../compiler.cjs';
import { followAlias } from '../symbols.js';
import { hasModifier, isConstant, isForeign } from '../syntax.js';
import type { Evaluator, Scope } from './evaluator.js';
import { constructorAssignment, Mutations } from './mutations.js';
import { type Container, createObject, isContainer, isPrimitive, put, Unknown, type Value } from './values.js';

/** A module or a class, whose members are evaluated only when they are named. */
export class Namespace {
  constructor(readonly symbol: ts.Symbol) {}
}

const PENDING = Symbol('pending');

/** The values of names: constants, enums, imports and read-only fields. */
export class Declarations {
  readonly #shared = new Map<ts.Symbol, Value>();
  readonly #byScope = new WeakMap<Scope, Map<ts.Symbol, Value>>();
  readonly #checker: ts.TypeChecker;
  readonly #mutations: Mutations;

  constructor(private readonly evaluator: Evaluator) {
    this.#checker = evaluator.checker;
    this.#mutations = new Mutations(evaluator.checker);
  }

  valueOf(named: ts.Symbol | undefined, use: ts.Node, scope?: Scope): Value {
    if (named && this.#checker.isUndefinedSymbol(named)) return undefined;
    const imported = named && this.evaluator.zod.imported(named, use);
    if (imported !== undefined) return imported;
    const symbol = named && followAlias(this.#checker, named);
    const declaration = symbol?.valueDeclaration;
    const name = quoted(use.getText());
    if (name === '`process`' && (!declaration || isForeign(declaration))) {
      return new Unknown(use, 'it depends on where the server runs');
    }
    if (!symbol || !declaration) return new Unknown(use, `${name} does not resolve`);
    const opensScope = (node: ts.Node): boolean => ts.isClassLike(node) || ts.isFunctionLike(node);
    const local = scope && ts.findAncestor(declaration.parent, opensScope) ? scope : undefined;
    const known = this.#memory(local);
    if (known.get(symbol) === PENDING) return new Unknown(use, `${name} is defined by way of itself`);
    if (!known.has(symbol)) {
      known.set(symbol, PENDING);
      known.set(symbol, this.#declared(symbol, declaration, local));
    }
    const value = known.get(symbol);
    // Said at the use, since a variable or a library's declaration is not wrong in itself.
    if (value instanceof Unknown && value.node === declaration && !value.function) {
      return new Unknown(use, `${name} ${value.reason}`);
    }
    if (!isContainer(value)) return value;
    const change =
      this.#mutations.of(symbol, declaration.getSourceFile()) ?? this.#mutations.of(symbol, use.getSourceFile());
    return change ? new Unknown(change, `${name} is changed here, after its declaration`) : value;
  }

  memberOf({ symbol }: Namespace, name: string, use: ts.Node): Value {
    return this.valueOf(this.#checker.getTypeOfSymbol(symbol).getProperty(name), use);
  }

  /** The members that `...value` gives. */
  spreadable(value: Value, use: ts.Node): Container | Unknown {
    if (value instanceof Unknown || isContainer(value)) return value;
    if (isPrimitive(value) && typeof value !== 'string') return createObject();
    return new Unknown(use, 'only plain objects can be spread');
  }

  #memory(scope: Scope | undefined): Map<ts.Symbol, Value> {
    if (!scope) return this.#shared;
    if (!this.#byScope.has(scope)) this.#byScope.set(scope, new Map());
    return this.#byScope.get(scope) as Map<ts.Symbol, Value>;
  }

  #declared(symbol: ts.Symbol, declaration: ts.Declaration, scope: Scope | undefined): Value {
    if (scope?.parameters?.has(declaration)) return scope.parameters.get(declaration);
    const json = declaration.getSourceFile();
    if (json.fileName.endsWith('.json')) return this.#json(declaration, json);
    if (symbol.flags & ts.SymbolFlags.Enum) return this.#enum(symbol);
    if (ts.isEnumMember(declaration)) return this.#enumMember(declaration);
    if (ts.isFunctionDeclaration(declaration) || ts.isMethodDeclaration(declaration)) {
      return new Unknown(declaration, 'it is a function');
    }
    if (symbol.flags & (ts.SymbolFlags.ValueModule | ts.SymbolFlags.Class)) return new Namespace(symbol);
    if (ts.isExportAssignment(declaration)) return this.evaluator.evaluate(declaration.expression);
    if (ts.isBindingElement(declaration)) return this.#destructured(declaration, scope);
    const isFixed =
      isConstant(declaration) ||
      (ts.isPropertyDeclaration(declaration) && hasModifier(declaration, ts.ModifierFlags.Readonly));
    const assignment = isFixed && ts.isPropertyDeclaration(declaration) && constructorAssignment(declaration);
    if (assignment) return new Unknown(assignment, 'a constructor sets it');
    if (isFixed && declaration.initializer) return this.evaluator.evaluate(declaration.initializer, scope);
    const type = isFixed ? this.#checker.getTypeOfSymbol(symbol) : undefined;
    if (type?.isStringLiteral() || type?.isNumberLiteral()) return type.value;
    return new Unknown(
      declaration,
      isFixed || isForeign(declaration) ? 'has a value only at run time' : 'is not a constant',
    );
  }

  #json(declaration: ts.Declaration, file: ts.SourceFile): Value {
    if (ts.isPropertyAssignment(declaration)) return this.evaluator.evaluate(declaration.initializer);
    const [statement] = file.statements;
    if (statement && ts.isExpressionStatement(statement)) return this.evaluator.evaluate(statement.expression);
    return new Unknown(declaration, 'is an empty JSON file');
  }

  #enum(symbol: ts.Symbol): Value {
    const object = createObject();
    for (const member of (symbol.declarations ?? []).filter(ts.isEnumDeclaration).flatMap(({ members }) => members)) {
      const name = (member.name as ts.Identifier).text;
      const value = this.#enumMember(member);
      put(object, name, value, member);
      if (typeof value === 'number') put(object, value, name, member);
    }
    return object;
  }

  #enumMember(member: ts.EnumMember): Value {
    return this.#checker.getConstantValue(member) ?? new Unknown(member.initializer ?? member.name, 'it is computed');
  }

  #destructured(element: ts.BindingElement, scope: Scope | undefined): Value {
    const { parent: pattern, propertyName = element.name } = element;
    const holder = pattern.parent;
    if (element.dotDotDotToken) return new Unknown(element, 'comes from a rest pattern');
    let owner: Value;
    if (ts.isBindingElement(holder)) owner = this.#destructured(holder, scope);
    else if (scope?.parameters?.has(holder)) owner = scope.parameters.get(holder);
    else if (isConstant(holder) && holder.initializer) owner = this.evaluator.evaluate(holder.initializer, scope);
    else return new Unknown(element, 'is not a constant');
    const key = ts.isArrayBindingPattern(pattern)
      ? pattern.elements.indexOf(element)
      : ts.isComputedPropertyName(propertyName)
        ? this.evaluator.evaluate(propertyName.expression, scope)
        : (propertyName as ts.Identifier).text;
    const value = this.evaluator.member(owner, key, element.name);
    return value === undefined && element.initializer ? this.evaluator.evaluate(element.initializer, scope) : value;
  }
}
