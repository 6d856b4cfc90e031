import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { quoted } from '../../../diagnostics/wording.js';
import { packageRoot } from '../../../package-files.js';
import ts from '../compiler.js';
import type { Programs } from '../program.js';
import { AUTHORING_FILE } from '../symbols.js';
import { hasModifier, unwrap } from '../syntax.js';
import { boundBy, declarationOf, declaredBy, keyOf, namesIn } from './scopes.js';

/** A module whose exports are known only once it has run. */
export type Loaded =
  | { readonly kind: 'library'; readonly path: string }
  | { readonly kind: 'commonjs'; readonly file: ts.SourceFile }
  | { readonly kind: 'toolwright' };

/** The last is the `B` of `namespace A.B`. */
type Exporter = ts.SourceFile | ts.ModuleBlock | ts.ModuleDeclaration;

/** What a name leads to. `keys` are members that remain to be read from it. */
export type Target =
  | { readonly kind: 'declaration'; readonly node: ts.Node; readonly keys: readonly string[] }
  | { readonly kind: 'namespace'; readonly body: Exporter }
  | { readonly kind: 'loaded'; readonly candidates: readonly Loaded[]; readonly keys: readonly string[] }
  | { readonly kind: 'outside'; readonly reason: string; readonly isEnvironment?: boolean };

// Schema libraries run whole and as they are, which is quicker. None of them reaches outside the language.
const LIBRARY =
  /\/node_modules\/(zod\d*|valibot|arktype|arkregex|@ark\/[^/]+|typebox|@sinclair\/typebox|@valibot\/to-json-schema|zod-to-json-schema)\/(?!.*node_modules\/)/;

/** Follows imports to the code that runs, where the checker follows them to types. */
export class Modules {
  readonly #opened = new Map<string, Target>();
  readonly #imported = new Map<ts.SourceFile, ts.SourceFile[]>();

  constructor(
    private readonly programs: Programs,
    private readonly program: ts.Program,
  ) {}

  /** Undefined for a global. */
  targetOf(name: ts.Identifier, seen = new Set<ts.Node>()): Target | undefined {
    const isPassedOn = ts.isExportSpecifier(name.parent) && name.parent.parent.parent.moduleSpecifier;
    const declaration = isPassedOn ? name.parent : declarationOf(name);
    return declaration && this.#follow(declaration, seen);
  }

  /** The target of a name with members, such as `shared.LIMIT`; undefined for any other expression. */
  targetOfChain(expression: ts.Expression, seen = new Set<ts.Node>()): Target | undefined {
    const node = unwrap(expression);
    if (ts.isIdentifier(node)) return this.targetOf(node, seen);
    if (!ts.isPropertyAccessExpression(node)) return undefined;
    const owner = this.targetOfChain(node.expression, seen);
    return owner && this.member(owner, node.name.text, seen);
  }

  member(owner: Target, key: string, seen = new Set<ts.Node>()): Target | undefined {
    if (owner.kind === 'namespace') return this.#exportOf(owner.body, key, seen);
    return owner.kind === 'outside' ? owner : { ...owner, keys: [...owner.keys, key] };
  }

  /** What `import * from specifier` gives. */
  open(specifier: string, from: string): Target {
    const key = `${from}\n${specifier}`;
    const target = this.#opened.get(key) ?? this.#open(specifier, from);
    this.#opened.set(key, target);
    return target;
  }

  /** A library that comes with Toolwright, and not with the project. */
  ownLibrary(specifier: string): string | undefined {
    return this.programs.resolveCode(specifier, join(packageRoot, 'package.json'));
  }

  /** The names that a module exports by its syntax, and the modules that may add more. */
  exportsOf(body: Exporter, seen = new Set<ts.Node>()): { names: string[]; loaded: Loaded[] } {
    const found = { names: [...ownExports(body).keys()], loaded: [] as Loaded[] };
    seen.add(body);
    for (const star of this.#stars(body)) {
      if (star.kind === 'loaded') found.loaded.push(...star.candidates);
      if (star.kind !== 'namespace' || seen.has(star.body)) continue;
      const { names, loaded } = this.exportsOf(star.body, seen);
      found.names.push(...names.filter((name) => name !== 'default'));
      found.loaded.push(...loaded);
    }
    return found;
  }

  /** `root`, and the project's files that have run by the time it does. */
  closure(root: ts.SourceFile): Set<ts.SourceFile> {
    const reached = new Set([root]);
    for (const file of reached) {
      if (!this.#imported.has(file)) this.#imported.set(file, this.#importsOf(file));
      for (const imported of this.#imported.get(file) ?? []) reached.add(imported);
    }
    return reached;
  }

  #importsOf(file: ts.SourceFile): ts.SourceFile[] {
    return file.statements.flatMap((statement) => {
      const isImport = ts.isImportDeclaration(statement) && !statement.importClause?.isTypeOnly;
      const isExport = ts.isExportDeclaration(statement) && !statement.isTypeOnly;
      const specifier = isImport || isExport ? keyOf(statement.moduleSpecifier) : undefined;
      const path = specifier && specifier !== 'toolwright' && this.programs.resolveCode(specifier, file.fileName);
      const target = path && !path.includes('/node_modules/') && this.open(specifier, file.fileName);
      return target && target.kind === 'namespace' ? [target.body as ts.SourceFile] : [];
    });
  }

  #open(specifier: string, from: string): Target {
    const loaded = (module: Loaded): Target => ({ kind: 'loaded', candidates: [module], keys: [] });
    if (specifier === 'toolwright') return loaded({ kind: 'toolwright' });
    if (isBuiltin(specifier)) {
      return {
        kind: 'outside',
        reason: `it needs ${quoted(specifier)}, which a build does not run`,
        isEnvironment: true,
      };
    }
    const path = this.programs.resolveCode(specifier, from);
    if (path && AUTHORING_FILE.test(path.replace(/\.js$/, '.ts'))) return loaded({ kind: 'toolwright' });
    if (path && LIBRARY.test(path)) return loaded({ kind: 'library', path });
    const file = path && (this.program.getSourceFile(path) ?? this.programs.parseCode(path));
    if (!file) return { kind: 'outside', reason: `the code of ${quoted(specifier)} cannot be found` };
    if (!isCommonJs(file)) return { kind: 'namespace', body: file };
    return loaded({ kind: 'commonjs', file });
  }

  #follow(node: ts.Node, seen: Set<ts.Node>): Target | undefined {
    if (ts.isModuleDeclaration(node) && node.body) return { kind: 'namespace', body: node.body as Exporter };
    const isAlias = ts.isImportOrExportSpecifier(node) || ts.isImportClause(node) || ts.isImportEqualsDeclaration(node);
    if (!isAlias && !ts.isNamespaceImport(node) && !ts.isNamespaceExport(node))
      return { kind: 'declaration', node, keys: [] };
    if (seen.has(node)) return undefined;
    seen.add(node);
    const from = node.getSourceFile().fileName;
    if (ts.isImportEqualsDeclaration(node)) {
      const { moduleReference: reference } = node;
      return ts.isExternalModuleReference(reference) ? this.open(keyOf(reference.expression) ?? '', from) : undefined;
    }
    const statement = ts.findAncestor(node, (each) => ts.isImportDeclaration(each) || ts.isExportDeclaration(each));
    const specifier = keyOf(statement?.moduleSpecifier);
    const name = ts.isImportOrExportSpecifier(node) ? (node.propertyName ?? node.name) : undefined;
    if (specifier === undefined) return this.targetOf(name as ts.Identifier, seen);
    const module = this.open(specifier, from);
    const key = ts.isImportClause(node) ? 'default' : name?.text;
    if (key === undefined) return module;
    return this.member(module, key, seen) ?? { kind: 'outside', reason: `${quoted(key)} does not resolve` };
  }

  #exportOf(body: Exporter, name: string, seen: Set<ts.Node>): Target | undefined {
    if (ts.isSourceFile(body) && body.fileName.endsWith('.json')) {
      const node = (body.statements[0] as ts.ExpressionStatement | undefined)?.expression;
      return node && { kind: 'declaration', node, keys: name === 'default' ? [] : [name] };
    }
    const own = ownExports(body).get(name);
    if (own) return this.#follow(own, seen);
    if (name === 'default' || seen.has(body)) return undefined;
    const candidates: Loaded[] = [];
    for (const star of this.#stars(body)) {
      const found = this.member(star, name, new Set(seen).add(body));
      if (found?.kind === 'loaded' && found.keys.join() === name) candidates.push(...found.candidates);
      else if (found && found.kind !== 'outside') return found;
    }
    return candidates.length > 0 ? { kind: 'loaded', candidates, keys: [name] } : undefined;
  }

  *#stars(body: Exporter): Generator<Target> {
    for (const statement of ts.isSourceFile(body) ? body.statements : []) {
      if (ts.isExportDeclaration(statement) && !statement.exportClause && !statement.isTypeOnly)
        yield this.open(keyOf(statement.moduleSpecifier) ?? '', body.getSourceFile().fileName);
    }
  }
}

export function isCommonJs(file: ts.SourceFile): boolean {
  return /\.c?js$/.test(file.fileName) && !ts.isExternalModule(file);
}

const exported = new WeakMap<ts.Node, Map<string, ts.Node>>();

function ownExports(body: Exporter): Map<string, ts.Node> {
  if (ts.isModuleDeclaration(body)) return new Map([[body.name.text, body]]);
  const known = exported.get(body);
  if (known) return known;
  const names = new Map<string, ts.Node>();
  for (const statement of body.statements) {
    if (ts.isExportAssignment(statement)) names.set('default', statement);
    else if (ts.isExportDeclaration(statement)) {
      const clause = statement.isTypeOnly ? undefined : statement.exportClause;
      const elements =
        clause && ts.isNamedExports(clause) ? clause.elements.filter((each) => !each.isTypeOnly) : clause;
      for (const element of [elements ?? []].flat()) names.set(element.name.text, element);
    } else if (hasModifier(statement as ts.DeclarationStatement, ts.ModifierFlags.Default)) {
      for (const declaration of declaredBy(statement)) names.set('default', declaration);
    } else if (hasModifier(statement as ts.DeclarationStatement, ts.ModifierFlags.Export)) {
      for (const declaration of declaredBy(statement).flatMap(boundBy)) {
        const name = keyOf((declaration as ts.NamedDeclaration).name) ?? '';
        names.set(name, namesIn(body)?.get(name) ?? declaration);
      }
    }
  }
  exported.set(body, names);
  return names;
}
