import { metadataOf } from '../authoring/class-form.js';
import type { ClientGateway } from '../authoring/client-gateway.js';
import { isContent, isMcpResult, isToolError } from '../authoring/results.js';
import { GatewayError } from '../shared/errors.js';
import { getOwn, type Json, type JsonObject, valueAt } from '../shared/json.js';
import { lazy, memoise } from '../shared/lazy.js';
import type { Handler, HandlerBinding, HandlerProvider, JsonSchema } from '../shared/registry.js';
import { type ToolResult, toolResult } from '../shared/results.js';
import { toJson } from '../shared/to-json.js';
import { describeKeys, joinProblems } from '../validation/problems.js';
import { pruneResult } from '../validation/prune-result.js';
import { resultSchemaOf } from '../validation/validate.js';
import { checkedBlocks } from './content-blocks.js';
import { withLazySignal } from './lazy-signal.js';
import type { ToolCall } from './provider.js';
import { wholeResult } from './whole-result.js';

interface StandardIssue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[];
}

type StandardResult = { readonly value: unknown; readonly issues?: undefined } | { readonly issues: StandardIssue[] };

/** The Standard Schema interface, through which Zod's refinements and transforms run. */
interface StandardSchema {
  validate(value: unknown): StandardResult | Promise<StandardResult>;
}

interface LoadedHandler {
  readonly handler: Handler;
  readonly input: StandardSchema | undefined;
  readonly output: StandardSchema | undefined;
}

// Keyed on `load`, so that a caller may pass a fresh copy of a binding each time.
const loaderOf = memoise((load: HandlerBinding['load']) => lazy<Handler>(load));

export function loadHandler({ load }: HandlerBinding): Promise<Handler> {
  return loaderOf(load)();
}

export function callHandler(call: ToolCall, provider: HandlerProvider): Promise<ToolResult> {
  return runHandler({ ...provider, resultSchema: resultSchemaOf(call.entry) }, call.input, call);
}

/** Runs a handler to its end, however long that takes. It throws only `GatewayError`. */
export async function runHandler(
  command: HandlerBinding & { resultSchema?: JsonSchema },
  input: JsonObject,
  gateway: Omit<ClientGateway, 'configuration'>,
): Promise<ToolResult> {
  let inputIssues: StandardIssue[];
  try {
    const loaded = withSchemas(await loadHandler(command), command.derivative);
    const parsed = loaded.input ? await loaded.input.validate(input) : { value: input };
    if (!parsed.issues) return await execute(loaded, command, parsed.value, gateway);
    inputIssues = parsed.issues;
  } catch (error) {
    if (isToolError(error)) throw new GatewayError('tool_error', error.message);
    throw new GatewayError('internal', 'The tool failed. The cause is in the log.', { cause: error });
  }
  throw new GatewayError('invalid_argument', describeIssues(inputIssues, 'The arguments'));
}

function withSchemas(handler: Handler, derivative: string | undefined): LoadedHandler {
  const metadata = metadataOf(handler);
  const overrides = derivative === undefined ? undefined : getOwn(metadata.derivatives ?? {}, derivative);
  const standard = (field: 'inputSchema' | 'outputSchema'): StandardSchema | undefined =>
    (overrides?.[field] ?? metadata[field])?.['~standard'] as StandardSchema | undefined;
  return { handler, input: standard('inputSchema'), output: standard('outputSchema') };
}

async function execute(
  { handler, output }: LoadedHandler,
  command: HandlerBinding & { resultSchema?: JsonSchema },
  input: unknown,
  gateway: Omit<ClientGateway, 'configuration'>,
): Promise<ToolResult> {
  const fields: Omit<ClientGateway<never>, 'signal'> = {
    account: gateway.account,
    // A copy, so that one call cannot change the next one's configuration.
    configuration: (command.configuration ? copyOf(command.configuration) : {}) as never,
    progress: (update) => gateway.progress(update),
    elicit: (key, request) => gateway.elicit(key, request),
  };
  const returned: unknown = await handler.execute(
    input as never,
    withLazySignal(fields, () => gateway.signal),
  );
  if (isContent(returned)) return { content: checkedBlocks(copyOf(returned.blocks)) };
  if (!isMcpResult(returned)) return toolResult(await dataOf(returned, output, command.resultSchema));
  const { structuredContent: data, ...parts } = returned;
  const structuredContent = parts.isError ? copyOf(data) : await dataOf(data, output, command.resultSchema);
  return wholeResult(copyOf(parts) as JsonObject, structuredContent, command.resultSchema !== undefined);
}

async function dataOf(
  returned: unknown,
  output: StandardSchema | undefined,
  resultSchema: JsonSchema | undefined,
): Promise<Json | undefined> {
  const parsed = output ? await output.validate(returned) : { value: returned };
  if (parsed.issues) throw new Error(`The result is off its schema. ${describeIssues(parsed.issues, 'The result')}`);
  return copyOf(parsed.value, resultSchema);
}

/** What is pruned is never sent, so only the rest has to be something that JSON can carry. */
function copyOf(value: unknown, schema?: JsonSchema): Json | undefined {
  const { json, losses } = toJson(value);
  if (schema && json !== undefined) pruneResult(schema, json);
  const loss = losses.find(({ keys }) => valueAt(json, keys) !== undefined);
  if (loss) throw new Error(`${describeKeys(loss.keys, 'The result')} is ${loss.what}, which JSON cannot carry.`);
  return json;
}

function describeIssues(issues: readonly StandardIssue[], whole: string): string {
  return joinProblems(
    issues.map(({ path = [], message }) => {
      const keys = path.map((step) => (typeof step === 'object' ? step.key : step));
      const named = keys.map((key) => (typeof key === 'number' ? key : String(key)));
      return `${describeKeys(named, whole)}: ${message.replace(/\.$/, '')}.`;
    }),
  );
}
