import type { ToolResult } from '../providers/provider.js';
import { GatewayError } from '../shared/errors.js';
import { isDeeperThan, isObject, type Json, type JsonObject } from '../shared/json.js';
import type { JsonSchema, RegistryTool, Validators, ValidatorsLoader } from '../shared/registry.js';
import { describeIssues, kindOf } from './describe-issues.js';
import { checkFlat } from './flat.js';
import { prepareInput } from './prepare-input.js';

const loaded = new WeakMap<ValidatorsLoader, Promise<Validators>>();

function validatorsOf({ validators: load }: RegistryTool): Promise<Validators> {
  let validators = loaded.get(load);
  if (!validators) {
    validators = Promise.all([load(), import('./support.js')]).then(([generated, { validatorSupport }]) =>
      generated.default(validatorSupport),
    );
    loaded.set(load, validators);
    validators.catch(() => loaded.delete(load));
  }
  return validators;
}

/** What must hold before anything walks the arguments. */
export function checkArguments(given: unknown, maxDepth: number): JsonObject {
  if (given === undefined || given === null) return {};
  if (!isObject(given)) {
    throw new GatewayError('invalid_argument', `The arguments must be an object, not ${kindOf(given as Json)}.`);
  }
  if (isDeeperThan(given, maxDepth)) {
    throw new GatewayError('invalid_argument', `The arguments nest deeper than the limit of ${maxDepth} levels.`);
  }
  return given;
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
