// Runs the project's own code for a resource or a prompt, with all that a tool's handler has.
import type { HandlerGateway } from '../../authoring/client-gateway.js';
import { isMcpResult, ToolError } from '../../authoring/results.js';
import { copyOf, loadHandler, runHandler } from '../../providers/handler.js';
import { GatewayError } from '../../shared/errors.js';
import type { Json } from '../../shared/json.js';
import type { CodeProvider } from '../../shared/registry-kinds.js';
import { errorText } from '../../shared/results.js';
import type { ContentCall } from './types.js';

export function loadCode<Loaded>(provider: CodeProvider<Loaded>): Promise<Loaded> {
  return loadHandler(provider as never) as Promise<Loaded>;
}

/** A `ToolError` reaches the caller. Any other throw is `internal`, and its cause goes to the log. */
export async function runCode<Result>(
  call: ContentCall,
  work: (input: never, gateway: HandlerGateway<never>) => Promise<Result>,
): Promise<Result> {
  const { kind, provider } = call.entry;
  const configuration = provider.kind === 'handler' ? provider.configuration : undefined;
  let result: Result | undefined;
  const execute = async (input: never, gateway: HandlerGateway<never>): Promise<void> => {
    result = await work(input, gateway);
  };
  await runHandler({ configuration, load: async () => ({ execute }) }, call.input, call).catch((error) => {
    if (error.code !== 'internal') throw error;
    throw new GatewayError('internal', `The ${kind} failed. The cause is in the log.`, { cause: error.cause });
  });
  return result as Result;
}

/** MCP has no failed result for a read or a prompt, so one becomes an error. */
export function throwIfFailed(returned: unknown): void {
  if (isMcpResult(returned) && returned.isError) throw new ToolError(errorText({ content: returned.content }));
}

/** The data in what a handler or a middleware returned. It may be the result that `next()` gave, changed. */
export function dataOf(returned: unknown): Json | undefined {
  throwIfFailed(returned);
  return copyOf(isMcpResult(returned) ? returned.structuredContent : returned);
}
