// Works out, without running a module, which file each of its expressions names.
import { dirname, join, normalize, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import ts from '../../../frontends/typescript/compiler.js';
import { attempt } from '../../../helpers.js';
import { isUse, type Scopes, unwrap } from './scopes.js';

/** Stands for a part that is known only at run time. Paths and URLs carry it unchanged. */
export const UNKNOWN = '__toolwright_unknown__';

/** A value that was derived from the module's own location. */
export interface Place {
  /** A path, a URL as text, a `URL` object, or the `require` that `createRequire` made for that path. */
  readonly form: 'path' | 'href' | 'url' | 'require';
  readonly path: string;
}

const { PlusToken, QuestionQuestionToken, BarBarToken } = ts.SyntaxKind;
const DECODERS = ['decodeURI', 'decodeURIComponent'];

export class Places {
  readonly #known = new Map<ts.Node, Place | undefined>();

  constructor(
    private readonly file: string,
    private readonly scopes: Scopes,
  ) {}

  of(expression: ts.Node | undefined): Place | undefined {
    if (!expression) return undefined;
    const node = unwrap(expression);
    if (!this.#known.has(node)) {
      // Marked first, since variables may be defined by each other.
      this.#known.set(node, undefined).set(node, this.#evaluate(node));
    }
    return this.#known.get(node);
  }

  /** The text of an expression, with `UNKNOWN` for what is not a literal, a constant or a place. */
  textOf(expression: ts.Node, depth = 0): string {
    const node = unwrap(expression);
    if (ts.isStringLiteralLike(node) || ts.isTemplateLiteralToken(node)) return node.text;
    const pieces = piecesOf(node);
    if (pieces) return pieces.map((piece) => this.textOf(piece, depth)).join('');
    const constant = isUse(node) && depth < 8 && this.scopes.constantOf(this.scopes.declarationOf(node));
    return constant ? this.textOf(constant, depth + 1) : UNKNOWN;
  }

  #evaluate(node: ts.Node): Place | undefined {
    if (isUse(node)) return this.#variable(node);
    if (ts.isPropertyAccessExpression(node)) return this.#member(node);
    if (ts.isCallExpression(node) || ts.isNewExpression(node)) return this.#call(node);
    if (ts.isConditionalExpression(node)) return this.#same(node.whenTrue, node.whenFalse);
    if (ts.isBinaryExpression(node) && [QuestionQuestionToken, BarBarToken].includes(node.operatorToken.kind))
      return this.#same(node.left, node.right);
    const pieces = piecesOf(node);
    return pieces && this.#concatenation(pieces);
  }

  #variable(name: ts.Identifier): Place | undefined {
    const declaration = this.scopes.declarationOf(name);
    if (!declaration) return name.text.startsWith('__') ? this.#own(name.text.slice(2)) : undefined;
    if (ts.isBindingElement(declaration) && takesPlaces(declaration.parent.parent))
      return this.#own((declaration.propertyName ?? declaration.name).getText());
    const place = this.of(this.scopes.constantOf(declaration));
    // A place with an unknown part is dealt with where it is made.
    return place?.path.includes(UNKNOWN) ? undefined : place;
  }

  #own(name: string): Place | undefined {
    if (name === 'url') return { form: 'href', path: this.file };
    if (name === 'filename') return { form: 'path', path: this.file };
    return name === 'dirname' ? { form: 'path', path: dirname(this.file) } : undefined;
  }

  #member({ expression, name }: ts.PropertyAccessExpression): Place | undefined {
    if (isImportMeta(expression)) return this.#own(name.text);
    const place = name.text === 'href' || name.text === 'pathname' ? this.of(expression) : undefined;
    return place?.form === 'url' ? { form: name.text === 'href' ? 'href' : 'path', path: place.path } : undefined;
  }

  #call({ expression, arguments: given }: ts.CallExpression | ts.NewExpression): Place | undefined {
    const [first, ...rest] = given ?? [];
    const place = this.of(first);
    if (!first) {
      const isToString = ts.isPropertyAccessExpression(expression) && expression.name.text === 'toString';
      const url = isToString ? this.of(expression.expression) : undefined;
      return url?.form === 'url' ? { form: 'href', path: url.path } : undefined;
    }
    const base = place ?? this.of(rest[0]);
    if (!base || base.form === 'require') return undefined;
    // A URL's path may be decoded by hand.
    if (DECODERS.some((decoder) => this.scopes.isGlobal(expression, decoder)))
      return place?.form === 'path' ? place : undefined;
    const name = this.scopes.isGlobal(expression, 'URL') ? 'url.URL' : this.scopes.importedAs(expression);
    if (name === 'url.URL') {
      const url = attempt(() => new URL(place ? '' : this.textOf(first), pathToFileURL(base.path)));
      const path = url && base.form !== 'path' && attempt(() => fileURLToPath(url));
      return path ? { form: 'url', path } : undefined;
    }
    if (!place) return undefined;
    const { form, path } = place;
    const parts = (): string[] => [path, ...rest.map((part) => this.textOf(part))];
    switch (name) {
      case 'module.createRequire':
        return { form: 'require', path };
      case 'url.fileURLToPath':
      case 'fs.realpathSync':
        return { form: 'path', path };
      case 'url.pathToFileURL':
        return { form: 'url', path };
      case 'path.dirname':
        return { form, path: dirname(path) };
      case 'path.join':
      case 'path.normalize':
        return { form, path: join(...parts()) };
      case 'path.resolve':
        return { form, path: resolve(...parts()) };
      default:
        return undefined;
    }
  }

  /** Code that runs as either kind of module names its place in two ways. */
  #same(left: ts.Node, right: ts.Node): Place | undefined {
    const [one, other] = [this.of(left), this.of(right)];
    return one && one.form === other?.form && one.path === other.path ? one : undefined;
  }

  #concatenation(pieces: readonly ts.Node[]): Place | undefined {
    const at = pieces.findIndex((piece) => this.of(piece));
    const place = this.of(pieces[at]);
    if (!place || place.form === 'require') return undefined;
    const textOf = (some: readonly ts.Node[]): string => some.map((piece) => this.textOf(piece)).join('');
    const before = textOf(pieces.slice(0, at));
    if (before !== '' && before !== 'file://') return undefined;
    const form = before === '' && place.form === 'path' ? 'path' : 'href';
    return { form, path: normalize(place.path + textOf(pieces.slice(at + 1))) };
  }
}

export function isImportMeta(node: ts.Node): boolean {
  return ts.isMetaProperty(node) && node.keywordToken === ts.SyntaxKind.ImportKeyword;
}

/** Whether this is `const { dirname } = import.meta` or the like, whose names are looked at where they are used. */
export function takesPlaces(node: ts.Node): boolean {
  if (!ts.isVariableDeclaration(node) || !node.initializer || !isImportMeta(node.initializer)) return false;
  const isLocalConstant =
    node.parent.flags & ts.NodeFlags.Const && !(ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Export);
  const isPlace = ({ dotDotDotToken, propertyName, name }: ts.BindingElement): boolean =>
    !dotDotDotToken && ts.isIdentifier(name) && /^(url|dirname|filename)$/.test((propertyName ?? name).getText());
  return Boolean(isLocalConstant) && ts.isObjectBindingPattern(node.name) && node.name.elements.every(isPlace);
}

/** The operands of a template or of a chain of `+`. */
function piecesOf(node: ts.Node): ts.Node[] | undefined {
  if (ts.isTemplateExpression(node))
    return [node.head, ...node.templateSpans.flatMap(({ expression, literal }) => [expression, literal])];
  const isSum = ts.isBinaryExpression(node) && node.operatorToken.kind === PlusToken;
  return isSum ? [...(piecesOf(node.left) ?? [node.left]), node.right] : undefined;
}
