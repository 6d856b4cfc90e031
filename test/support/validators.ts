import { writeValidators } from '../../generator/emit/validators/index.js';
import { validatorSupport } from '../../runtime/validation/support/index.js';

/** The validators that a build writes for these schemas, without a project. */
export function generatedValidators(input, output, support = validatorSupport) {
  return new Function('support', writeValidators({ input, output }))(support);
}

export function prepareInput(schema, input) {
  const { prepare } = generatedValidators(schema);
  return prepare ? prepare(input) : input;
}

export function pruneResult(schema, result) {
  const { prune } = generatedValidators({}, schema);
  return prune ? prune(result) : result;
}
