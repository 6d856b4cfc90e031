import { GatewayError } from '../shared/errors.js';
import type { JsonObject } from '../shared/json.js';
import type { JsonSchema, RegistryTool } from '../shared/registry.js';
import { type ToolResult, toolResult } from '../shared/results.js';
import { describeIssues } from './describe-issues.js';
import { checkFlat, prepareFlat } from './flat.js';
import { type Validated, validatorsOf } from './load.js';
import { measure } from './support/shapes.js';

export { validatorsOf };

/** The arguments with defaults filled in and optional `null`s left out. What did not change is shared with `given`. */
export async function validateInput(tool: Validated, given: JsonObject): Promise<JsonObject> {
  const { prepare, input: validate } = await validatorsOf(tool);
  const input = prepare ? (prepare(given) as JsonObject) : given;
  if (validate(input)) return input;
  const issues = validate.errors ?? [];
  // A default can break a rule such as `oneOf`. Another server does without it, but a handler's types promise it.
  const isRemote = 'provider' in tool && (tool.provider.kind === 'upstream' || tool.provider.kind === 'http');
  if (isRemote && input !== given && validate(given)) return given;
  throw new GatewayError('invalid_argument', describeIssues(issues, given));
}

export function validateFlatInput(schema: JsonSchema, given: JsonObject, whole?: string): JsonObject {
  const input = prepareFlat(schema, given);
  const issues = checkFlat(schema, input);
  if (issues.length === 0) return input;
  const problems = describeIssues(issues, given);
  throw new GatewayError('invalid_argument', whole ? `${whole} ${problems}` : problems);
}

/** A result that is off its schema is the tool's fault, so the details go to the log and not to the caller. */
export async function checkResult(tool: RegistryTool, { structuredContent }: ToolResult): Promise<void> {
  const validate = (await validatorsOf(tool)).output;
  if (!validate || (structuredContent && validate(structuredContent))) return;
  const problems = structuredContent
    ? describeIssues(validate.errors ?? [], structuredContent, 'The result')
    : 'The result must be an object.';
  throw new GatewayError('internal', 'The tool ran, but its result does not match its output schema.', {
    cause: problems,
  });
}

/** For a result that was not made by a handler, which prunes its own. */
export async function prunedResult(tool: RegistryTool, result: ToolResult): Promise<ToolResult> {
  if (!result.structuredContent) return result;
  const { value, losses } = measure((await validatorsOf(tool)).prune, result.structuredContent);
  return losses > 0 ? toolResult(value) : result;
}
