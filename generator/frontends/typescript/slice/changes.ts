// Finds the statements that change a declaration's value, as `names.push(…)` does, under whatever name and through
// whatever function. They belong to its slice, since without them its initial value would be a lie.
import { remember } from '../../../helpers.js';
import ts from '../compiler.js';
import { forEachDescendant, isForeign, unwrap } from '../syntax.js';
import { Aliases } from './aliases.js';
import { calleeOf } from './calls.js';
import { CHANGES_ITS_RECEIVER, changedBy, changedIn, isMember } from './effects.js';
import type { Modules } from './modules.js';
import { type Body, contains, declarationOf, hasStatements, statementOf } from './scopes.js';

export interface Change {
  /** The assignment or call. */
  readonly site: ts.Node;
  /** The statement or variable declaration that leads to it. Absent where none is known to, as in a handler. */
  readonly step?: ts.Node;
  /** The one member of the value that it reaches, if that is known. */
  readonly key?: string;
}

export class Changes {
  readonly #byDeclaration = new Map<ts.Node, readonly Change[]>();
  readonly #byBody = new Map<Body, Map<ts.Node, Change[]>>();
  readonly #unreached = new Map<ts.SourceFile, Map<ts.Node, ts.Node[]>>();
  readonly #fromOutside = new Map<ts.SourceFile, [ts.Node, ts.Node][]>();

  constructor(private readonly modules: Modules) {}

  /** The changes that a declaration's own file makes to it, in order. */
  of(declaration: ts.Node): readonly Change[] {
    return remember(this.#byDeclaration, declaration, () => this.#find(declaration));
  }

  #find(declaration: ts.Node): readonly Change[] {
    const file = declaration.getSourceFile();
    const body = statementOf(declaration).parent as Body;
    // A namespace's members are in reach of the whole file.
    const bodies = ts.isModuleBlock(body) ? [body, file] : [body];
    // What builds a value, as `sort` does in `const names = list().sort()`, is no change to it.
    const reached = bodies
      .flatMap((each) => this.#in(each).get(declaration) ?? [])
      .filter(({ step }) => step && !contains(step, declaration));
    if (isForeign(file) || ts.isFunctionLike(declaration) || ts.isClassLike(declaration)) return reached;
    const others = (this.#named(file).get(declaration) ?? []).filter((site) => !reached.some((it) => it.site === site));
    return [...reached, ...others.map((site) => ({ site }))];
  }

  /** The declarations beside a step that it changes: other names for one value, and values that share a part. */
  changedBy(step: ts.Node): ts.Node[] {
    const body = statementOf(step).parent as Body;
    const isBeside = (node: ts.Node): boolean =>
      (ts.isVariableDeclaration(node) || ts.isBindingElement(node)) &&
      statementOf(node).parent === body &&
      !ts.findAncestor(node, (each) => ts.isFunctionLike(each) || (each === body && 'quit'));
    return [...this.#in(body)].flatMap(([node, changes]) =>
      isBeside(node) && changes.some((change) => change.step === step) && !contains(step, node) ? node : [],
    );
  }

  /** By declaration, where `root` or a file that it imports changes what another file declares. */
  acrossFiles(root: ts.SourceFile): Map<ts.Node, ts.Node> {
    return new Map([...this.modules.closure(root)].flatMap((file) => this.#changedElsewhere(file)));
  }

  /** Whether evaluating `expression` may change something that was there before. */
  hasEffect(expression: ts.Expression): boolean {
    const isInReach = (node: ts.Node): boolean => {
      const scope = ts.findAncestor(node, (each) => hasStatements(each) || ts.isFunctionLike(each)) as ts.Node;
      return !contains(expression, node) && (ts.isSourceFile(scope) || contains(scope, expression));
    };
    return [...changedIn(expression, new Aliases(this.modules)).keys()].some(isInReach);
  }

  #changedElsewhere(file: ts.SourceFile): [ts.Node, ts.Node][] {
    const changed =
      this.#fromOutside.get(file) ??
      [...this.#in(file)].flatMap(([node, [change]]): [ts.Node, ts.Node][] => {
        if (!change?.step || node.getSourceFile() === file) return [];
        return [[node, change.site.getSourceFile() === file ? change.site : change.step]];
      });
    this.#fromOutside.set(file, changed);
    return changed;
  }

  #in(body: Body): Map<ts.Node, Change[]> {
    const known = this.#byBody.get(body);
    if (known) return known;
    const changes = new Map<ts.Node, Change[]>();
    const aliases = new Aliases(this.modules);
    const steps = body.statements.flatMap<ts.Node>((each) =>
      ts.isVariableStatement(each) ? each.declarationList.declarations : each,
    );
    for (const step of steps) {
      aliases.forgetCalls();
      for (const [node, sites] of changedIn(step, aliases))
        changes.set(node, [...(changes.get(node) ?? []), ...Array.from(sites, ([site, key]) => ({ site, step, key }))]);
    }
    this.#byBody.set(body, changes);
    return changes;
  }

  /** Every place in a file that changes something by its name, whether or not anything is known to lead there. */
  #named(file: ts.SourceFile): Map<ts.Node, ts.Node[]> {
    const known = this.#unreached.get(file);
    if (known) return known;
    const sites = new Map<ts.Node, ts.Node[]>();
    forEachDescendant(file, (node) => {
      const changed = changedBy(node);
      // A second `var` of one name is an assignment.
      const again =
        ts.isVariableDeclaration(node) &&
        node.initializer &&
        ts.isIdentifier(node.name) &&
        declarationOf(node.name) !== node
          ? node.name
          : undefined;
      let root = changed?.object ?? changed?.variable ?? again;
      // `settings.client.delete(id)` is more likely a request than a change.
      const isUnsure = ts.isCallExpression(node) && CHANGES_ITS_RECEIVER.test(calleeOf(node).name);
      while (root && !isUnsure && isMember(unwrap(root)))
        root = (unwrap(root) as ts.ElementAccessExpression).expression;
      root &&= unwrap(root);
      const declaration = root && ts.isIdentifier(root) ? declarationOf(root) : undefined;
      if (declaration) sites.set(declaration, [...(sites.get(declaration) ?? []), changed?.site ?? node]);
    });
    this.#unreached.set(file, sites);
    return sites;
  }
}
