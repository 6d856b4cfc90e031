import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  ErrorCode,
  McpError,
  ProgressNotificationSchema,
  type Request,
  ResultSchema,
} from '@modelcontextprotocol/sdk/types.js';
import type { Progress } from '../../authoring/client-gateway.js';
import { messageOf } from '../../shared/errors.js';
import { isObject, type JsonObject, valueAt } from '../../shared/json.js';
import { CONTRACT, type Upstream } from '../../shared/registry.js';
import { LONGEST_TIMER_MS } from '../../shared/timers.js';
import { Deadline } from './deadline.js';
import { Failure, requireVariables } from './failure.js';
import { HttpLink } from './http-link.js';
import type { Link, LinkOptions } from './link.js';
import { StdioLink } from './stdio-link.js';

interface RemoteCall {
  readonly name: string;
  readonly input: JsonObject;
  readonly onProgress: (update: Progress) => void;
}

// Longer than most calls wait, so that a slow starter is ready for the next one.
const CONNECT_TIMEOUT_MS = 60_000;
const MAX_LISTED = 20_000;
const NOT_JSON =
  'sent an answer that is not valid MCP: it is not JSON. Check that the server prints no warnings into it';

/** One MCP session with an upstream. Every rejection is a `Failure`. */
export class Session {
  readonly ready: Promise<void>;
  readonly #client = new Client({ name: 'toolwright', version: String(CONTRACT) });
  readonly #link: Link;
  readonly #progressListeners = new Map<unknown, RemoteCall['onProgress']>();
  #nextProgressToken = 1;
  #taskTools = new Set<unknown>();
  #hasFailed = false;

  constructor(
    upstream: Upstream,
    private readonly options: LinkOptions,
  ) {
    requireVariables(upstream, options.env);
    this.#link = 'url' in upstream ? new HttpLink(upstream, options) : new StdioLink(upstream, options);
    // The SDK's own routing drops an update that arrives in the same chunk as the result.
    this.#client.setNotificationHandler(ProgressNotificationSchema, ({ params }) => {
      const { progressToken, _meta, ...update } = params;
      this.#progressListeners.get(progressToken)?.(update);
    });
    this.ready = this.#connect();
  }

  get isUsable(): boolean {
    return !this.#hasFailed && !this.#link.loss;
  }

  /** As the server sent them: the SDK's `listTools` refuses the whole list for one odd schema. */
  async listTools(deadline: Deadline): Promise<JsonObject[]> {
    let tools: JsonObject[] = [];
    const cursors = new Set<string>();
    for (let params = {}; ; ) {
      const { tools: page, nextCursor: cursor } = await this.#request({ method: 'tools/list', params }, deadline);
      if (!Array.isArray(page)) throw new Failure('tool_error', 'answered tools/list without a list of tools');
      tools = tools.concat(page.filter(isObject));
      if (tools.length > MAX_LISTED) throw new Failure('tool_error', 'lists more than the limit of 20,000 tools');
      if (typeof cursor !== 'string' || cursor === '') return tools;
      if (cursors.has(cursor)) throw new Failure('tool_error', 'repeats a page of its tool list without end');
      cursors.add(cursor);
      params = { cursor };
    }
  }

  async callTool({ name, input, onProgress }: RemoteCall, deadline: Deadline): Promise<JsonObject> {
    const progressToken = this.#nextProgressToken++;
    const params = { name, arguments: input, _meta: { progressToken } };
    this.#progressListeners.set(progressToken, onProgress);
    try {
      if (this.#taskTools.has(name)) return await this.#runTask(params, deadline);
      return await this.#request({ method: 'tools/call', params }, deadline);
    } finally {
      this.#progressListeners.delete(progressToken);
    }
  }

  close(): Promise<void> {
    return this.#link.close();
  }

  async #connect(): Promise<void> {
    const deadline = new Deadline(CONNECT_TIMEOUT_MS);
    try {
      await deadline.beforeDispatch(this.#client.connect(this.#link, { timeout: LONGEST_TIMER_MS }));
      if (this.#client.getServerCapabilities()?.tasks?.requests?.tools?.call) {
        const tools = await this.listTools(deadline);
        const required = tools.filter((tool) => valueAt(tool, ['execution', 'taskSupport']) === 'required');
        this.#taskTools = new Set(required.map((tool) => tool.name));
      }
    } catch (error) {
      this.#hasFailed = true;
      // However the handshake failed, no tool was called.
      const failure = this.#explain(error);
      throw failure.isRetryable ? failure : new Failure('unavailable', failure.message);
    } finally {
      deadline.release();
    }
  }

  /** For a tool that runs only as an MCP task. `tasks/result` answers when the task ends. */
  async #runTask(params: JsonObject, deadline: Deadline): Promise<JsonObject> {
    const started = await this.#request({ method: 'tools/call', params: { ...params, task: {} } }, deadline);
    const taskId = valueAt(started, ['task', 'taskId']);
    if (taskId === undefined) return started;
    try {
      return await this.#request({ method: 'tasks/result', params: { taskId } }, deadline);
    } catch (error) {
      this.#client.request({ method: 'tasks/cancel', params: { taskId } }, ResultSchema).catch(() => {});
      throw (error as Failure).afterDispatch();
    }
  }

  async #request(request: Request, deadline: Deadline): Promise<JsonObject> {
    if (deadline.signal.aborted) throw deadline.failure('unavailable');
    const { loss } = this.#link;
    if (loss) throw new Failure('unavailable', loss.message, { isSessionExpired: true });
    // The SDK never stops listening to a signal, and would later cancel a request that has long been answered.
    const own = new Deadline(LONGEST_TIMER_MS, deadline.signal);
    try {
      const options = { signal: own.signal, timeout: LONGEST_TIMER_MS };
      return (await this.#client.request(request, ResultSchema, options)) as JsonObject;
    } catch (error) {
      throw deadline.signal.aborted ? deadline.failure('result_unknown') : this.#explain(error);
    } finally {
      own.release();
    }
  }

  #explain(error: unknown): Failure {
    if (error instanceof Failure) return error;
    if (error instanceof StreamableHTTPError) {
      const predicate = `redirects elsewhere (HTTP ${error.code}); give the final address as its \`url\``;
      return new Failure('result_unknown', predicate);
    }
    const words = this.options.secrets.quote(messageOf(error).replace(/^(?:MCP error -?\d+: )+/, ''));
    if (!(error instanceof McpError)) {
      if (error instanceof SyntaxError) return new Failure('result_unknown', NOT_JSON);
      // A parser's message quotes a fragment of its input, which may be part of a secret.
      const keys = this.options.secrets.quote(keysOfIssue(error));
      const detail = (error as Error).name === 'Error' ? `: ${words}` : keys && `, at ${keys}`;
      return new Failure('result_unknown', `sent an answer that is not valid MCP${detail}`);
    }
    if (error.data instanceof Failure) return error.data;
    const { loss } = this.#link;
    if (loss && error.code === ErrorCode.ConnectionClosed) return loss.afterDispatch();
    const hint = error.code === ErrorCode.InvalidParams ? ' (the tool may be missing, denied or changed there)' : '';
    return new Failure('tool_error', `answered with error ${error.code}${hint}: ${words}`);
  }
}

/** Where the SDK's schema first refused a message, such as `capabilities.tools`; empty if it does not say. */
function keysOfIssue(error: unknown): string {
  const path = valueAt(error, ['issues', 0, 'path']);
  return Array.isArray(path) ? path.join('.') : '';
}
