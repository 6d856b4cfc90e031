import ts from '../compiler.js';
import type { Programs } from '../program.js';
import type { Advertiser, Converted, Walk } from '../sandbox/protocol.js';
import type { Sandbox } from '../sandbox/sandbox.js';
import type { Bindings, Context } from '../slice/bindings.js';
import { Changes } from '../slice/changes.js';
import { Modules } from '../slice/modules.js';
import type { Project } from '../slice/slicer.js';
import { Literals } from './literals.js';
import { Deferred, force, type LibrarySchema, Unknown, type Value } from './values.js';

const NEEDS_ENGINE = Symbol('needs an engine');

/**
 * Gives the value of any expression in a program. Literals are read directly, and the rest runs in a sandbox, with only
 * the declarations that it reads. What a build cannot know is an `Unknown`, which `notStatic` turns into a finding.
 */
export class Evaluator {
  readonly #project: Project;
  #literals: Literals | undefined;
  #sandbox: Sandbox | undefined;
  #changedAcrossFiles = new Map<ts.SourceFile, Map<ts.Node, ts.Node>>();
  #file: ts.SourceFile | undefined;

  constructor(
    private readonly program: ts.Program,
    private readonly programs: Programs,
  ) {
    const modules = new Modules(programs, program);
    this.#project = { program, modules, changes: new Changes(modules) };
  }

  /**
   * Does all the work on one file, outside which no value may be evaluated or kept. The sandbox starts when it is first
   * needed, and `work` then starts over, so it must keep its findings to itself until it returns.
   */
  async read<Result>(file: ts.SourceFile, work: () => Result): Promise<Result> {
    for (this.#file = file; ; await this.#startEngine()) {
      this.#literals = new Literals(this.#project, {
        run: (node, instance) => this.#run(node, instance),
        isChanged: (declaration) => this.#project.changes.of(declaration).length > 0 || !!this.#changeTo([declaration]),
      });
      try {
        const result = work();
        this.#sandbox?.release();
        return result;
      } catch (error) {
        if (error !== NEEDS_ENGINE) throw error;
      }
    }
  }

  /**
   * The expression may be anywhere, also inside a function, whose parameters are then unknown. A declaration's name
   * gives its value once its whole file has run. `instance` is the class that `this` stands for, or the bindings
   * that make those parameters known.
   */
  evaluate(expression: ts.Expression, instance?: Context): Value {
    return force((this.#literals as Literals).read(expression, instance));
  }

  /** What the body of a method with no parameters returns. */
  resultOf(body: ts.ConciseBody, instance: ts.Type): Value {
    if (!ts.isBlock(body)) return this.evaluate(body, instance);
    const last = body.statements.find((statement) => !ts.isVariableStatement(statement));
    const isSimple = last && ts.isReturnStatement(last) && last.expression;
    return isSimple ? this.evaluate(isSimple, instance) : this.#run(body, instance).value;
  }

  /** How many rounds a loop over `list` has. */
  countRounds(list: ts.Expression, walk: Walk, bindings: Bindings): number | Unknown {
    const { count, reads } = (this.#sandbox ?? needEngine()).countRounds(list, walk, bindings);
    return this.#changeTo(reads) ?? count;
  }

  /** For `schemas/`, which finishes what the library gives. `nodeOf` reads its marks. */
  convert(
    schema: LibrarySchema | [string, LibrarySchema][],
    role: 'input' | 'output',
    use: ts.Node,
    advertiser?: Advertiser,
  ): (Converted & { nodeOf(id: number): ts.Node }) | Unknown {
    const sandbox = this.#sandbox as Sandbox;
    const { converted, reads } = sandbox.toJsonSchema(schema, role, use, advertiser);
    return (
      this.#changeTo(reads) ??
      (converted instanceof Unknown ? converted : { ...converted, nodeOf: (id) => sandbox.nodeOf(id) })
    );
  }

  /** Whether the checker knows a node. It does not know the code of a compiled package. */
  isChecked(node: ts.Node): boolean {
    const file = node.getSourceFile();
    return this.program.getSourceFile(file.fileName) === file;
  }

  #run(node: ts.Node, instance: Context | undefined): Deferred {
    return new Deferred(() => {
      const { value, reads } = (this.#sandbox ?? needEngine()).evaluate(node, instance);
      // Looking for changes can be slow, and none could make up for what only the deployment has.
      if (value instanceof Unknown && value.cause === 'environment') return value;
      return this.#changeTo(reads) ?? value;
    });
  }

  /** A change from another file is not followed: whether it has happened depends on what the server has loaded. */
  #changeTo(declarations: readonly ts.Node[]): Unknown | undefined {
    const file = this.#file as ts.SourceFile;
    for (const declaration of declarations) {
      if (declaration.getSourceFile() === file || ts.isFunctionLike(declaration)) continue;
      const changes = this.#changedAcrossFiles.get(file) ?? this.#project.changes.acrossFiles(file);
      this.#changedAcrossFiles = new Map([[file, changes]]);
      const site = changes.get(declaration);
      if (site) return new Unknown(site, 'this changes a value that another file declares');
    }
    return undefined;
  }

  async #startEngine(): Promise<void> {
    this.#sandbox ??= new (await import('../sandbox/sandbox.js')).Sandbox(this.#project, this.programs, needEngine);
    await this.#sandbox.start();
  }
}

function needEngine(): never {
  throw NEEDS_ENGINE;
}
