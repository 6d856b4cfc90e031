import { Compiler } from '../../compile.js';
import type { ProjectOptions } from '../../config/project.js';
import type { Verdict } from '../../diagnostics/diagnostic.js';
import type { Workspace } from '../../source/workspace.js';
import { applyCompilation } from '../generate.js';
import { formatVerdict } from '../report/index.js';

/** Generates at the start of each of a bundler's builds. After the first, it costs only as much as what changed. */
export class Session {
  readonly #compiler: Compiler;
  #last: Promise<unknown> = Promise.resolve();

  constructor(options: ProjectOptions) {
    this.#compiler = new Compiler(options);
  }

  /** Knows the inputs, most of which the bundler never loads. */
  get workspace(): Workspace {
    return this.#compiler.workspace;
  }

  generate(): Promise<Verdict> {
    return this.#inTurn(async () => {
      this.#compiler.refresh();
      return applyCompilation(await this.#compiler.run('emit'));
    });
  }

  hasChanged(): Promise<boolean> {
    return this.#inTurn(async () => this.#compiler.refresh());
  }

  /** A bundler may build several targets at once. */
  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#last.then(work);
    this.#last = result.catch(() => {});
    return result;
  }
}

export function describe(verdict: Verdict): string {
  return formatVerdict(verdict, 'pretty').trimEnd();
}
