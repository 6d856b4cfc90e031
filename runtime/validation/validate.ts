import { GatewayError } from '../shared/errors.js';
import type { JsonObject } from '../shared/json.js';
import { lazy, memoise } from '../shared/lazy.js';
import type { JsonSchema, RegistryTool, Validators, ValidatorsLoader } from '../shared/registry.js';
import { type ToolResult, toolResult } from '../shared/results.js';
import { describeIssues } from './describe-issues.js';
import { checkFlat } from './flat.js';
import { prepareInput } from './prepare-input.js';
import { pruneResult } from './prune-result.js';

const loaderOf = memoise((load: ValidatorsLoader) =>
  lazy(async (): Promise<Validators> => {
    const [generated, { validatorSupport }] = await Promise.all([load(), import('./support.js')]);
    return generated.default(validatorSupport);
  }),
);

function validatorsOf(tool: RegistryTool): Promise<Validators> {
  return loaderOf(tool.validators)();
}

export async function validateInput(tool: RegistryTool, given: JsonObject): Promise<JsonObject> {
  const validate = (await validatorsOf(tool)).input;
  const input = prepareInput(tool.inputSchema, given);
  if (validate(input)) return input;
  throw new GatewayError('invalid_argument', describeIssues(validate.errors ?? [], tool.inputSchema, input));
}

export function validateFlatInput(schema: JsonSchema, given: JsonObject, whole?: string): JsonObject {
  const input = prepareInput(schema, given);
  const issues = checkFlat(schema, input);
  if (issues.length === 0) return input;
  const problems = describeIssues(issues, schema, input);
  throw new GatewayError('invalid_argument', whole ? `${whole} ${problems}` : problems);
}

export function resultSchemaOf(tool: RegistryTool): JsonSchema | undefined {
  return tool.resultSchema ?? (tool.delivery === 'realtime' ? tool.outputSchema : undefined);
}

/** A result that is off its schema is the tool's fault, so the details go to the log and not to the caller. */
export async function checkResult(tool: RegistryTool, { structuredContent }: ToolResult): Promise<void> {
  const validate = (await validatorsOf(tool)).output;
  if (!validate || (structuredContent && validate(structuredContent))) return;
  const problems = structuredContent
    ? describeIssues(validate.errors ?? [], resultSchemaOf(tool) ?? {}, structuredContent, 'The result')
    : 'The result must be an object.';
  throw new GatewayError('internal', 'The tool ran, but its result does not match its output schema.', {
    cause: problems,
  });
}

/** For a result that was not made by a handler, which prunes its own. */
export function prunedResult(tool: RegistryTool, result: ToolResult): ToolResult {
  const schema = resultSchemaOf(tool);
  const { structuredContent } = result;
  return schema && structuredContent && pruneResult(schema, structuredContent) ? toolResult(structuredContent) : result;
}
