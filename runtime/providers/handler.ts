import type { HandlerGateway } from '../authoring/client-gateway.js';
import { isContent, isMcpResult, isToolError } from '../authoring/results.js';
import { GatewayError } from '../shared/errors.js';
import { cloneJson, type Json, type JsonObject, valueAt } from '../shared/json.js';
import { lazy, memoise } from '../shared/lazy.js';
import type { Handler, HandlerBinding, HandlerProvider, RegistryTool, Validators } from '../shared/registry.js';
import { type ToolResult, toolResult } from '../shared/results.js';
import { timerDelay } from '../shared/timers.js';
import { toJson } from '../shared/to-json.js';
import { describeLibraryIssues, librarySchemaOf } from '../validation/library.js';
import { resultSchemaOf, type Validated, validatorsOf } from '../validation/load.js';
import { describeKeys } from '../validation/problems.js';
import { checkedBlocks } from './content-blocks.js';
import { withLazySignal } from './lazy-signal.js';
import type { ToolCall } from './provider.js';
import { wholeResult } from './whole-result.js';

/** The part of a handler's `gateway` that comes from the call. A device has no context. */
type Link = Omit<HandlerGateway, 'configuration'> & { readonly context?: unknown };

// Keyed on `load`, so that a caller may pass a fresh copy of a binding each time.
const loaderOf = memoise((load: HandlerBinding['load']) => lazy<Handler>(load));

export function loadHandler({ load }: HandlerBinding): Promise<Handler> {
  return loaderOf(load)();
}

/** What a library made of these arguments when it accepted them, so that its transforms run only once. */
const parsedInputs = new WeakMap<JsonObject, { readonly value: unknown }>();

/** Has the handler's library judge the arguments, if it has one. `runHandler` takes the object that this returns. */
export async function parseInput(tool: Validated, binding: HandlerBinding, given: JsonObject): Promise<JsonObject> {
  const input = { ...given };
  parsedInputs.set(input, await parse(binding, given, (await validatorsOf(tool)).hasLibraryInput));
  return input;
}

/** The same, in the gateway. A refinement may wait for anything, and the call's own timer has not started yet. */
export function parseInTime(tool: RegistryTool, provider: HandlerProvider, given: JsonObject): Promise<JsonObject> {
  const { timeoutMs } = tool;
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      reject(new GatewayError('timeout', `The tool did not check its arguments within its limit of ${timeoutMs} ms.`));
    }, timerDelay(timeoutMs));
    parseInput(tool, provider, given)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}

async function parse(
  binding: HandlerBinding,
  given: JsonObject,
  needsLibrary = false,
): Promise<{ readonly value: unknown }> {
  // A copy, because the gateway reads the arguments again if the handler asks a question.
  const value = cloneJson(given);
  const parsed = await guarded(async () => {
    const schema = librarySchemaOf(await loadHandler(binding), binding.derivative, 'inputSchema');
    // Nothing else has judged these arguments, so they must not pass.
    if (!schema && needsLibrary)
      throw new Error("The handler has lost its library's `inputSchema`. Run `toolwright generate`.");
    return schema ? schema.validate(value) : { value };
  });
  if (parsed.issues) throw new GatewayError('invalid_argument', describeLibraryIssues(parsed.issues, 'The arguments'));
  return parsed;
}

export function callHandler(call: ToolCall, provider: HandlerProvider): Promise<ToolResult> {
  return runHandler(provider, call.input, call, call.entry);
}

/** Runs a handler to its end, however long that takes. It throws only `GatewayError`. */
export async function runHandler(
  command: HandlerBinding,
  input: JsonObject,
  gateway: Link,
  tool?: Validated,
): Promise<ToolResult> {
  const { value } = parsedInputs.get(input) ?? (await parse(command, input));
  return guarded(async () => execute(await loadHandler(command), command, value, gateway, tool));
}

/** For whatever runs the project's own code. */
async function guarded<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (isToolError(error)) throw new GatewayError('tool_error', error.message);
    throw new GatewayError('internal', 'The tool failed. The cause is in the log.', { cause: error });
  }
}

/** A handler's second argument. */
export function gatewayFor(call: Link, configuration?: HandlerBinding['configuration']): HandlerGateway<never> {
  const fields: Omit<HandlerGateway<never> & Link, 'signal'> = {
    account: call.account,
    context: call.context,
    requestId: call.requestId,
    // A copy, so that one call cannot change the next one's configuration.
    configuration: (configuration ? copyOf(configuration) : {}) as never,
    progress: (update) => call.progress(update),
    elicit: (key, request) => call.elicit(key, request),
    sample: (key, request) => call.sample(key, request),
    roots: (key) => call.roots(key),
    log: (level, data) => call.log(level, data),
    resourceUpdated: (uri) => call.resourceUpdated(uri),
  };
  return withLazySignal(fields, () => call.signal);
}

async function execute(
  handler: Handler,
  command: HandlerBinding,
  input: unknown,
  gateway: Link,
  tool: Validated | undefined,
): Promise<ToolResult> {
  const returned: unknown = await handler.execute(input as never, gatewayFor(gateway, command.configuration));
  if (isContent(returned)) return { content: checkedBlocks(copyOf(returned.blocks)) };
  const output = librarySchemaOf(handler, command.derivative, 'outputSchema');
  const hasSchema = tool !== undefined && resultSchemaOf(tool) !== undefined;
  const dataOf = async (data: unknown): Promise<Json | undefined> => {
    const parsed = output ? await output.validate(data) : { value: data };
    if (parsed.issues) {
      throw new Error(`The result is off its schema. ${describeLibraryIssues(parsed.issues, 'The result')}`);
    }
    return copyOf(parsed.value, hasSchema ? (await validatorsOf(tool)).prune : undefined);
  };
  if (!isMcpResult(returned)) return toolResult(await dataOf(returned));
  const { structuredContent: data, ...parts } = returned;
  const structuredContent = parts.isError ? copyOf(data) : await dataOf(data);
  return wholeResult(copyOf(parts) as JsonObject, structuredContent, hasSchema);
}

/** What is pruned is never sent, so only the rest has to be something that JSON can carry. */
export function copyOf(value: unknown, prune?: Validators['prune']): Json | undefined {
  const { json: whole, losses } = toJson(value);
  const json = prune && whole !== undefined ? (prune(whole) as Json) : whole;
  const loss = losses.find(({ keys }) => valueAt(json, keys) !== undefined);
  if (loss) throw new Error(`${describeKeys(loss.keys, 'The result')} is ${loss.what}, which JSON cannot carry.`);
  return json;
}
