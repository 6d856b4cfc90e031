// Answers the sandbox's two questions: what must run before this name can be read, and what is the code of that? So a
// slice is found while it runs, and holds nothing that the value did not read.
import { quoted } from '../../../diagnostics/wording.js';
import ts from '../compiler.js';
import type { Link, Source } from '../sandbox/protocol.js';
import { forEachDescendant, isForeign } from '../syntax.js';
import { Bindings, binderOf, boundValue, type Context, contextFor, instanceOf } from './bindings.js';
import type { Changes } from './changes.js';
import { wholeRead } from './globals.js';
import { fieldOf } from './instance.js';
import { Instrumenter } from './instrument.js';
import type { Loaded, Modules, Target } from './modules.js';
import { constantsBeneath, isCopiedBy, memberRead, type Order, pieceOf, stepsBefore } from './order.js';
import { boundBy, hasStatements, isReference, keyOf } from './scopes.js';

export interface Project {
  readonly program: ts.Program;
  readonly modules: Modules;
  readonly changes: Changes;
}

/** A node, and what it is evaluated under. */
interface Entry {
  readonly node: ts.Node;
  readonly instance?: Context;
}

const TO_JAVASCRIPT: ts.TranspileOptions = {
  compilerOptions: { target: ts.ScriptTarget.ES2023, module: ts.ModuleKind.Preserve, removeComments: true },
  jsDocParsingMode: ts.JSDocParsingMode.ParseNone,
};

export class Slicer {
  readonly #entries: Entry[] = [];
  readonly #ids = new Map<Context | undefined, Map<ts.Node, number>>();
  /** By piece, the pieces and declarations that it read. */
  readonly #needs = new Map<number, Set<number>>();

  constructor(private readonly project: Project) {}

  /** Negative in installed code, where a finding is of no use. */
  idOf(node: ts.Node, instance?: Context): number {
    const ids = this.#ids.get(instance) ?? new Map<ts.Node, number>();
    const id = ids.get(node) ?? this.#entries.push({ node, instance }) * (isForeign(node) ? -1 : 1);
    this.#ids.set(instance, ids.set(node, id));
    return id;
  }

  nodeOf(id: number): ts.Node {
    return this.#entry(id).node;
  }

  /** Every node that a piece has read, directly or not. */
  readBy(piece: number): ts.Node[] {
    const reached = new Set(this.#needs.get(piece));
    for (const id of reached) for (const next of this.#needs.get(id) ?? []) reached.add(next);
    return Array.from(reached, (id) => this.nodeOf(id));
  }

  /** The body of a function of `$tw`, which gives the value of an expression, or runs a declaration or a statement. */
  code(piece: number): string {
    const { node, instance } = this.#entry(piece);
    const code = new Instrumenter(node, this.project, (each) => this.idOf(each, instance));
    const define = (declaration: ts.Node, value: string): string =>
      `$tw.define(${this.idOf(declaration, instance)}, ${value});`;
    const bound = boundValue(node, instance, (each, context) => this.#needed(each, context, piece));
    let body: string;
    if (ts.isIdentifier(node) && !isReference(node)) body = `return $tw.cell(${piece}).value;`;
    else if ((ts.isVariableDeclaration(node) || ts.isParameter(node)) && !ts.isIdentifier(node.name)) {
      const names = boundBy(node).map((each) => define(each, keyOf((each as ts.BindingElement).name) as string));
      body = `const ${bound ? code.takeApart(node.name, bound) : code.emit(node)}; ${names.join('')}`;
    } else if (bound) body = define(node, bound);
    else if (ts.isVariableDeclaration(node) || ts.isPropertyDeclaration(node))
      body = define(node, node.initializer ? code.emit(node.initializer) : 'undefined');
    else if (ts.isExportAssignment(node)) body = define(node, code.emit(node.expression));
    else if (ts.isFunctionDeclaration(node)) body = define(node, code.markFunction(node));
    else if (ts.isClassDeclaration(node)) body = define(node, code.copy(node));
    else if (ts.isEnumDeclaration(node)) body = `${code.copy(node)} ${define(node, node.name.text)}`;
    else if (ts.isMethodDeclaration(node) || ts.isGetAccessor(node)) {
      const method = `((${node.parameters.map((each) => code.copy(each))}) => ${code.emit(node.body as ts.Node)})`;
      body = define(node, ts.isGetAccessor(node) ? `${method}()` : method);
    } else if (ts.isExpression(node)) body = `return ${isJson(node) ? define(node, code.emit(node)) : code.emit(node)}`;
    else body = code.emit(node);
    const whole = `(function ($tw) { 'use strict'; ${body}\n})`;
    return code.hasTypes ? ts.transpileModule(whole, TO_JAVASCRIPT).outputText : whole;
  }

  /** What the name `use`, followed by the members `keys`, stands for while the piece `reader` runs. */
  link(use: number, keys: readonly string[], reader: number): Link {
    const { node, instance } = this.#entry(use);
    const { modules, program } = this.project;
    let target: Target | undefined;
    if (ts.isIdentifier(node)) target = modules.targetOf(node);
    else if (ts.isCallExpression(node))
      target = modules.open(keyOf(node.arguments[0]) ?? '', node.getSourceFile().fileName);
    else {
      const access = node as ts.PropertyAccessExpression;
      const field = fieldOf(access, instanceOf(instance), program.getTypeChecker(), instance instanceof Bindings);
      if (field === 'inherited') return { kind: 'inherited' };
      if ('reason' in field) return { kind: 'refused', at: this.idOf(field.at), reason: field.reason };
      return { kind: 'cell', cell: this.#needed(field, instance, reader), run: [this.idOf(field, instance)], keys };
    }
    for (const key of keys) target &&= modules.member(target, key);
    if (!target) return { kind: 'absent' };
    if (target.kind === 'outside') {
      const at = this.idOf(wholeRead(node));
      return { kind: 'refused', at, reason: target.reason, isEnvironment: target.isEnvironment };
    }
    if (target.kind === 'namespace') return { kind: 'namespace' };
    if (target.kind === 'declaration') return this.#declaration(target.node, target.keys, this.#entry(use), reader);
    const sources = target.candidates.map((each) => this.#source(each, reader));
    return {
      kind: 'loaded',
      sources,
      keys: target.keys,
      isNodeImport: node.getSourceFile().impliedNodeFormat === ts.ModuleKind.ESNext,
    };
  }

  beneath(piece: number): number[] {
    const { node, instance } = this.#entry(piece);
    return constantsBeneath(node, this.project.modules).map((each) => this.idOf(each, contextFor(each, instance)));
  }

  /** The exports of a namespace that `link` has told of. */
  names(use: number, keys: readonly string[], reader: number): { names: string[]; sources: Source[] } {
    const node = this.nodeOf(use);
    const { modules } = this.project;
    let target = ts.isCallExpression(node)
      ? modules.open(keyOf(node.arguments[0]) ?? '', node.getSourceFile().fileName)
      : modules.targetOf(node as ts.Identifier);
    for (const key of keys) target &&= modules.member(target, key);
    if (target?.kind !== 'namespace') return { names: [], sources: [] };
    const { names, loaded } = modules.exportsOf(target.body);
    const values = names.filter((name) => modules.member(target, name));
    return {
      names: ts.isSourceFile(target.body) ? values.sort() : values,
      sources: loaded.map((each) => this.#source(each, reader)),
    };
  }

  #declaration(declaration: ts.Node, keys: readonly string[], use: Entry, reader: number): Link {
    const name = quoted(use.node.getText());
    const refuse = (at: ts.Node, reason: string): Link => ({ kind: 'refused', at: this.idOf(at), reason });
    const piece = pieceOf(declaration);
    const isBound = use.instance instanceof Bindings && use.instance.of(binderOf(piece));
    if (!isBound && !isRunnable(piece))
      return refuse(use.node, `${name} has a value only when the code around it runs`);
    const instance = contextFor(piece, use.instance);
    const readerNode = this.nodeOf(reader);
    const { steps, unfollowed, later }: Order = isJson(piece)
      ? { steps: [], later: [] }
      : stepsBefore(readerNode, declaration, this.project.changes, keys[0] ?? memberRead(use.node));
    const reason = `${name} is changed here, in an order that a build cannot follow`;
    if (unfollowed) return refuse(unfollowed.site, reason);
    const [next] = later;
    if (next && (keys.length > 0 || !isCopiedBy(readerNode, use.node))) return refuse(next.site, reason);
    const early = next && {
      steps: later.map(({ step }) => this.idOf(step as ts.Node, instance)),
      failure: { at: this.idOf(next.site), reason },
    };
    const run = [piece, ...steps].map((each) => this.#needed(each, instance, reader));
    return { kind: 'cell', cell: this.#needed(declaration, instance, reader), run, keys, early };
  }

  #source(module: Loaded, reader: number): Source {
    if (module.kind !== 'commonjs') return module;
    const { file } = module;
    const fills = (statement: ts.Statement): boolean => {
      let isFound = false;
      forEachDescendant(statement, (node) => {
        isFound ||= ts.isIdentifier(node) && /^(exports|module)$/.test(node.text) && isReference(node);
      });
      return isFound && !ts.isFunctionDeclaration(statement);
    };
    const steps = file.statements
      .filter(fills)
      .flatMap<ts.Node>((each) =>
        ts.isVariableStatement(each)
          ? each.declarationList.declarations.filter((it) => /exports\S*\s*=[^=]/.test(it.getText()))
          : each,
      );
    return {
      kind: 'commonjs',
      module: this.#needed(file, undefined, reader),
      run: steps.map((each) => this.#needed(each, undefined, reader)),
    };
  }

  #needed(node: ts.Node, instance: Context | undefined, reader: number): number {
    const id = this.idOf(node, instance);
    this.#needs.set(reader, (this.#needs.get(reader) ?? new Set()).add(id));
    return id;
  }

  #entry(id: number): Entry {
    return this.#entries[Math.abs(id) - 1] as Entry;
  }
}

function isJson(node: ts.Node): boolean {
  return ts.isExpressionStatement(node.parent) && node.getSourceFile().fileName.endsWith('.json');
}

/** Not so a parameter, or the variable of a loop or of a `catch`. */
function isRunnable(piece: ts.Node): boolean {
  const statement = ts.isVariableDeclaration(piece) ? piece.parent.parent : piece;
  return (
    isJson(piece) || (hasStatements(statement.parent) && (statement === piece || ts.isVariableStatement(statement)))
  );
}
