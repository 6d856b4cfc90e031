import { patternProblem } from '../../../schema/keywords.js';
import ts from '../compiler.js';
import { adopt, type Container, LibrarySchema, markDefinition, put, Unknown, type Value } from '../evaluate/values.js';
import type { Programs } from '../program.js';
import type { Context } from '../slice/bindings.js';
import { memberNode } from '../slice/scopes.js';
import { type Project, Slicer } from '../slice/slicer.js';
import { type Engine, startEngine } from './engine.js';
import type { Advertiser, Converted, Encoded, EncodedValue, Failure, Outcome, Part, Walk } from './protocol.js';

/** Thrown where an engine is needed and none is running, since starting one cannot be done in the middle of a read. */
export type NeedsEngine = () => never;

/** Runs slices of a project, and turns what comes back into values with places. */
export class Sandbox {
  readonly #slicer: Slicer;
  /** The limits that were met, so that no piece meets one twice. */
  readonly #limits = new Map<string, Failure>();
  #engine: Engine | undefined;
  /** Whether the engine holds what earlier work left, which takes from its memory. */
  #isUsed = false;

  constructor(
    private readonly project: Project,
    private readonly programs: Programs,
    private readonly needsEngine: NeedsEngine,
  ) {
    this.#slicer = new Slicer(project);
  }

  async start(): Promise<void> {
    const slicer = this.#slicer;
    const { programs } = this;
    this.#isUsed = false;
    this.#engine = await startEngine(
      {
        code: (piece) => slicer.code(piece),
        link: (use, keys, reader) => slicer.link(use, keys, reader),
        names: (use, keys, reader) => slicer.names(use, keys, reader),
        beneath: (piece) => slicer.beneath(piece),
        converter: (name) => this.project.modules.ownLibrary(name),
        isPortablePattern: (pattern) => !patternProblem(pattern),
        compareText: (left, right, locale, options) =>
          left.localeCompare(right, (locale ?? 'en') as string, options as object),
        formatNumber: (value, locale, options) => value.toLocaleString(locale as string, options as object),
      },
      { resolve: (specifier, from) => programs.resolveCode(specifier, from), read: (path) => programs.readCode(path) },
    );
  }

  /** Lets go of the schemas that were handed out. */
  release(): void {
    if (this.#engine?.isSpent === false) this.#engine.ask('forgetSchemas');
    this.#isUsed = true;
  }

  /** The value of an expression, or what a function's body returns, and the declarations that it was made from. */
  evaluate(node: ts.Node, instance: Context | undefined): { value: Value; reads: ts.Node[] } {
    const piece = this.#slicer.idOf(node, instance);
    const outcome = this.#ask<EncodedValue>('evaluate', piece, piece);
    const value = outcome.failure ? this.#unknown(outcome.failure, node) : this.#decode(outcome.result, node);
    return { value, reads: this.#slicer.readBy(piece) };
  }

  countRounds(list: ts.Node, walk: Walk, context: Context): { count: number | Unknown; reads: ts.Node[] } {
    const piece = this.#slicer.idOf(list, context);
    const outcome = this.#ask<number>('countRounds', [piece, walk], piece);
    const count = outcome.failure ? this.#unknown(outcome.failure, list) : outcome.result;
    return { count, reads: this.#slicer.readBy(piece) };
  }

  toJsonSchema(
    given: LibrarySchema | [string, LibrarySchema][],
    role: 'input' | 'output',
    use: ts.Node,
    advertiser?: Advertiser,
  ): { converted: Converted | Unknown; reads: ts.Node[] } {
    const handles = Array.isArray(given) ? given.map(([key, { handle }]) => [key, handle]) : given.handle;
    const piece = this.#slicer.idOf(use);
    const outcome = this.#ask<Converted>('toJsonSchema', [piece, handles, role, advertiser], `${piece} ${role}`);
    return {
      converted: outcome.failure ? this.#unknown(outcome.failure, use) : outcome.result,
      reads: this.#slicer.readBy(piece),
    };
  }

  nodeOf(id: number): ts.Node {
    return this.#slicer.nodeOf(id);
  }

  #ask<Result>(name: 'evaluate' | 'toJsonSchema' | 'countRounds', question: unknown, key: unknown): Outcome<Result> {
    const failure = this.#limits.get(String(key));
    if (failure) return { failure };
    if (!this.#engine || this.#engine.isSpent) this.needsEngine();
    const outcome = this.#engine.ask<Result>(name, question);
    if (!outcome.failure?.isExhausted) return outcome;
    // Memory is judged in a new engine, so that the verdict does not depend on what else the project holds.
    if (this.#isUsed && outcome.failure.reason.includes('memory')) this.needsEngine();
    this.#limits.set(String(key), outcome.failure);
    return outcome;
  }

  #unknown({ at, reason, isLimit, isEnvironment }: Partial<Failure>, fallback: ts.Node): Unknown {
    const node = at ? this.nodeOf(at) : fallback;
    return new Unknown(
      node,
      reason ?? 'it is not a JSON value',
      isLimit ? 'limit' : isEnvironment ? 'environment' : undefined,
    );
  }

  #decode({ root, parts }: EncodedValue, use: ts.Node): Value {
    const containers = parts.map(({ kind }) =>
      kind === 'array' ? adopt([]) : kind === 'object' ? adopt({}) : undefined,
    );
    const decoded = (encoded: Encoded, node: ts.Node): Value => {
      const holdsObject = (text: unknown): boolean => typeof text === 'string' && text.includes('[object Object]');
      if (holdsObject(encoded) && !holdsObject(node.getSourceFile().text))
        return new Unknown(node, 'an object is turned into text here');
      if (!Array.isArray(encoded)) return encoded;
      const part = parts[encoded[0]] as Part;
      if (part.kind === 'failure') return this.#unknown(part, node);
      if (part.kind === 'schema') return new LibrarySchema(part.handle, part.at ? this.nodeOf(part.at) : node);
      if (part.kind !== 'function') return containers[encoded[0]];
      const made = part.at ? this.nodeOf(part.at) : undefined;
      return new Unknown(made && ts.isFunctionLike(made) ? made : node, 'it is a function');
    };
    for (const [index, part] of parts.entries()) {
      if (!('members' in part)) continue;
      const container = containers[index] as Container;
      for (const [key, member, literal, call] of part.members) {
        const node =
          (literal ? memberNode(this.nodeOf(literal), key) : undefined) ?? (call ? this.nodeOf(call) : undefined);
        put(container, key, decoded(member, node ?? use), node);
      }
      const { origin } = part;
      const nodeOr = (id: number) => (id ? this.nodeOf(id) : use);
      if (origin) markDefinition(container, { ...origin, call: nodeOr(origin.call), outer: nodeOr(origin.outer) });
    }
    return decoded(root, use);
  }
}
