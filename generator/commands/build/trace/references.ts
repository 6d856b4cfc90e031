// Finds all that a module takes for granted about where it is, and that a bundler cannot see.
import { isBuiltin } from 'node:module';
import ts from '../../../frontends/typescript/compiler.js';
import { isImportMeta, type Place, Places, takesPlaces, UNKNOWN } from './places.js';
import { isExported, type Purpose, purposeOf } from './purpose.js';
import { isErased, Scopes } from './scopes.js';

type Meaning =
  | { readonly kind: 'place'; readonly place: Place; readonly purpose: Purpose }
  /** A load that a bundler would follow if it were written plainly. `from` is the file that it is relative to. */
  | { readonly kind: 'require' | 'import'; readonly specifier: string; readonly from: string }
  | {
      readonly kind: 'resolve';
      readonly specifier: string;
      readonly from: string;
      readonly form: Place['form'];
      readonly purpose: Purpose;
    }
  /** Part of an "am I the main script" test, with what it must be in an imported module and in a main one. */
  | { readonly kind: 'guard'; readonly imported?: string; readonly main?: string }
  /** `import.meta` as a whole. */
  | { readonly kind: 'meta'; readonly purpose: Purpose }
  /** A load whose name is known only at run time. It is open if no part of the name is written there. */
  | { readonly kind: 'computed'; readonly isOpen?: boolean };

export type Reference = Meaning & {
  readonly start: number;
  readonly end: number;
  /** Set for `{ name }`, whose replacement needs its key spelled out. */
  readonly key?: string;
  /** Inside `try`, where code probes for what may be absent. */
  readonly isOptional: boolean;
};

export interface ModuleReferences {
  readonly references: readonly Reference[];
  readonly isEsm: boolean;
}

export function findReferences(file: string, text: string): ModuleReferences {
  const options = { languageVersion: ts.ScriptTarget.Latest, jsDocParsingMode: ts.JSDocParsingMode.ParseNone };
  const source = ts.createSourceFile(file, text, options, true);
  const scopes = new Scopes(source);
  const places = new Places(file, scopes);
  const references: Reference[] = [];

  /** The file that a `require` function resolves from. */
  const requireBase = (node: ts.Node): string | undefined => {
    const place = places.of(node);
    return place?.form === 'require' ? place.path : scopes.isGlobal(node, 'require') ? file : undefined;
  };

  const mentionsPlace = (node: ts.Node): boolean =>
    isImportMeta(node) || places.of(node) !== undefined || node.forEachChild(mentionsPlace) === true;

  const loadOf = (call: ts.CallExpression): Meaning | 'bundled' | undefined => {
    const { expression: callee, arguments: given } = call;
    const owner = ts.isPropertyAccessExpression(callee) && callee.name.text === 'resolve' && callee.expression;
    const isImport = callee.kind === ts.SyntaxKind.ImportKeyword;
    const from = isImport || (owner && isImportMeta(owner)) ? file : requireBase(owner || callee);
    const [argument] = given;
    if (!from || !argument) return undefined;
    const specifier = places.of(argument)?.path ?? places.textOf(argument);
    const isPlain = !owner && (isImport || scopes.isGlobal(callee, 'require'));
    // esbuild bundles every file that a relative template could name.
    const isTemplate = ts.isTemplateExpression(argument) || ts.isBinaryExpression(argument);
    if (isPlain && (ts.isStringLiteralLike(argument) || (isTemplate && /^['"`]\.\.?\//.test(argument.getText()))))
      return 'bundled';
    if (isBuiltin(specifier) || /^(node|data):/.test(specifier)) return 'bundled';
    if (specifier.includes(UNKNOWN) || (owner && given.length > 1))
      return { kind: 'computed', isOpen: !owner && from === file && specifier === UNKNOWN && !mentionsPlace(argument) };
    if (!owner) return { kind: isImport ? 'import' : 'require', specifier, from };
    const form = isImportMeta(owner) ? 'href' : 'path';
    return { kind: 'resolve', specifier, from, form, purpose: purposeOf(call, scopes) };
  };

  const memberOf = (node: ts.PropertyAccessExpression): Meaning | 'bundled' | undefined => {
    const { expression: owner, name } = node;
    if (isImportMeta(owner)) return name.text === 'main' ? { kind: 'guard', imported: 'false' } : 'bundled';
    if (requireBase(owner)) return name.text === 'main' ? { kind: 'guard', main: 'module' } : 'bundled';
    const isParent = name.text === 'parent' && scopes.isGlobal(owner, 'module');
    return isParent && !ts.isPropertyAccessExpression(node.parent) ? { kind: 'guard', imported: 'true' } : undefined;
  };

  const meaningOf = (node: ts.Node): Meaning | 'bundled' | undefined => {
    const place = places.of(node);
    const { parent } = node;
    if (place || requireBase(node)) {
      if (ts.isExportSpecifier(parent)) return 'bundled';
      // A constant is looked at where it is used.
      const isConstant = place && !place.path.includes(UNKNOWN) && scopes.constantOf(parent) === node;
      if (isConstant && !isExported(parent as ts.VariableDeclaration, scopes)) return 'bundled';
      const purpose = purposeOf(node, scopes);
      if (place && place.form !== 'require') return { kind: 'place', place, purpose };
      return purpose === 'name' ? 'bundled' : { kind: 'computed' };
    }
    if (isImportMeta(node)) return takesPlaces(parent) ? 'bundled' : { kind: 'meta', purpose: purposeOf(node, scopes) };
    if (ts.isCallExpression(node)) return loadOf(node);
    return ts.isPropertyAccessExpression(node) ? memberOf(node) : undefined;
  };

  const visit = (node: ts.Node): void => {
    if (isErased(node)) return;
    const meaning = meaningOf(node);
    if (!meaning) return void node.forEachChild(visit);
    if (meaning === 'bundled') return;
    references.push({
      ...meaning,
      start: node.getStart(),
      end: node.end,
      key: ts.isShorthandPropertyAssignment(node.parent) ? node.getText() : undefined,
      isOptional: ts.findAncestor(node, ts.isTryStatement) !== undefined,
    });
  };
  visit(source);
  return { references, isEsm: ts.isExternalModule(source) };
}
