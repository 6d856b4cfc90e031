import { CallToolResultSchema } from '@modelcontextprotocol/sdk/types.js';
import type { Progress } from '../authoring/client-gateway.js';
import type { ContentBlock } from '../authoring/results.js';
import { GatewayError } from '../shared/errors.js';
import { isObject, type JsonObject } from '../shared/json.js';
import type { Log } from '../shared/log.js';
import type { Upstream, UpstreamProvider } from '../shared/registry.js';
import { type ToolResult, toolResult } from '../shared/results.js';
import type { Environment } from '../shared/variables.js';
import type { ToolCall } from './provider.js';
import { Connection } from './remote/connection.js';
import { Deadline } from './remote/deadline.js';
import { Failure } from './remote/failure.js';
import type { Secrets } from './remote/secrets.js';

export interface UpstreamPool {
  call(call: ToolCall, provider: UpstreamProvider): Promise<ToolResult>;
  close(): Promise<void>;
}

interface UpstreamPoolOptions {
  /** The environment as it was when the gateway started. */
  readonly env: Environment;
  /** Where `command` upstreams start. */
  readonly cwd: string;
  readonly maxResponseBytes: number;
  readonly log: Log;
}

export function createUpstreamPool(upstreams: readonly Upstream[], options: UpstreamPoolOptions): UpstreamPool {
  const connections = new Map<string | undefined, Connection>(
    upstreams.map((upstream) => [upstream.name, new Connection(upstream, options)]),
  );
  return {
    async call(call, provider): Promise<ToolResult> {
      const connection = connections.get(provider.upstream);
      if (connection) return callUpstream(connection, call, provider);
      const fix = 'Add the server under `upstreams` in the configuration, and name it as `upstream` on the source.';
      throw new GatewayError('unavailable', `No upstream is configured for "${call.entry.path}". ${fix}`);
    },
    async close(): Promise<void> {
      await Promise.all([...connections.values()].map((connection) => connection.close()));
    },
  };
}

async function callUpstream(connection: Connection, call: ToolCall, provider: UpstreamProvider): Promise<ToolResult> {
  const deadline = new Deadline(call.entry.timeoutMs, call.signal);
  // A caller that has gone away cannot be told, and that is no reason to fail the call.
  const onProgress = (update: Progress): void => void call.progress(update).catch(() => {});
  const remoteCall = { name: provider.remoteName, input: call.input, onProgress };
  try {
    const answer = await connection.use(deadline, (session) => session.callTool(remoteCall, deadline));
    return readAnswer(answer, connection.secrets);
  } catch (error) {
    throw error instanceof Failure ? error.toGatewayError(`The upstream "${provider.upstream}"`) : error;
  } finally {
    deadline.release();
  }
}

function readAnswer(answer: JsonObject, secrets: Secrets): ToolResult {
  const parsed = CallToolResultSchema.safeParse({ content: answer.content ?? [] });
  if (!parsed.success) throw new Failure('result_unknown', 'sent a result whose content is not valid MCP');
  const content = parsed.data.content as ContentBlock[];
  // PHP writes an empty map as `[]`.
  const isEmptyList = Array.isArray(answer.structuredContent) && answer.structuredContent.length === 0;
  const structuredContent = isEmptyList ? {} : answer.structuredContent;
  if (answer.isError !== true) return isObject(structuredContent) ? { content, structuredContent } : { content };
  // Errors are text, because clients check any `structuredContent` against the schema of a success.
  const blocks = content.length === 0 ? toolResult(answer.structuredContent).content : content;
  return { content: blocks.map((block) => redactBlock(block, secrets)), isError: true };
}

function redactBlock(block: ContentBlock, secrets: Secrets): ContentBlock {
  // Not in names and encoded bytes, which a chance match would break.
  const redact = (key: string, value: unknown): unknown =>
    typeof value === 'string' && !/^(?:type|mimeType|data|blob)$/.test(key) ? secrets.redact(value) : value;
  return JSON.parse(JSON.stringify(block, redact));
}
