import ts from '../compiler.cjs';
import { hasModifier } from '../syntax.js';
import type { Evaluator } from './evaluator.js';
import { isContainer, Unknown, type Value } from './values.js';
import { isZodSchema } from './zod.js';

const MAX_CALLS = 10_000;

/** Reads a call such as `pageOf(User)` as the Zod expression that the function returns. The function is not run. */
export class SchemaHelpers {
  readonly #inProgress = new Set<ts.Node>();
  #calls = 0;

  constructor(private readonly evaluator: Evaluator) {}

  /** Undefined unless `target` is a function that gives a Zod schema, or an object or list of them. */
  call(target: Value, evaluateArguments: () => Value[] | Unknown, node: ts.CallExpression): Value {
    const helper = target instanceof Unknown ? target.function : undefined;
    if (!helper?.body || helper.asteriskToken || hasModifier(helper, ts.ModifierFlags.Async)) return undefined;
    const values = evaluateArguments();
    if (values instanceof Unknown || this.#inProgress.has(helper)) return undefined;
    this.#calls = this.#inProgress.size === 0 ? 1 : this.#calls + 1;
    if (this.#calls > MAX_CALLS) return new Unknown(node, 'This schema is past the limit of 1 MB.', true);
    this.#inProgress.add(helper);
    try {
      const result = this.#returned(helper, values);
      if (!(result instanceof Unknown)) return holdsSchema(result) ? result : undefined;
      const isSchema = !result.function && this.evaluator.checker.getTypeAtLocation(node).getProperty('_zod');
      return isSchema || result.isLimit ? result : undefined;
    } finally {
      this.#inProgress.delete(helper);
    }
  }

  #returned(helper: ts.FunctionLikeDeclaration, values: readonly Value[]): Value {
    const parameters = new Map<ts.Node, Value>();
    const scope = { parameters };
    for (const [index, parameter] of helper.parameters.entries()) {
      if (parameter.dotDotDotToken) break;
      const { initializer } = parameter;
      const given = values[index];
      parameters.set(
        parameter,
        given === undefined && initializer ? this.evaluator.evaluate(initializer, scope) : given,
      );
    }
    return this.evaluator.returnValue(helper, scope);
  }
}

function holdsSchema(value: Value): boolean {
  return isZodSchema(value) || (isContainer(value) && Object.values(value).some(isZodSchema));
}
