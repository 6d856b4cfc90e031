// The host's side of the MCP Apps protocol. The App is code from a tool's author, so every message is only a request.
import { messageOf } from '../../../shared/errors.js';
import { isObject, type JsonObject, valueAt } from '../../../shared/json.js';
import type { Call } from '../calls/call.js';
import { askMcp, CLIENT_INFO } from '../gateway/mcp.js';
import type { Tool } from '../gateway/types.js';
import type { Confirm, Session } from '../session.js';

const PROTOCOL_VERSION = '2026-01-26';
const METHOD_NOT_FOUND = -32601;
const REFUSED = -32000;
const MAX_HEIGHT = 800;

export interface Host {
  /** The call whose result the App shows. */
  readonly call: Call;
  /** The user's answer for each tool that makes changes but is not destructive. It lasts as long as the preview. */
  readonly consents: Map<string, ReturnType<Confirm>>;
  session(): Session;
  post(message: object): void;
  onHeight(pixels: number): void;
  onCall(call: Call): void;
  /** Something that a chat client would act on, and that the console only shows. */
  onEvent(method: string, params: JsonObject): void;
}

export async function hearApp(host: Host, posted: unknown): Promise<void> {
  const message = asJson(posted);
  if (!isObject(message) || typeof message.method !== 'string') return;
  const { id, method } = message;
  const params = isObject(message.params) ? message.params : {};
  if (id === undefined) return hearNotice(host, method, params);
  const reply = await answer(host, method, params).then(
    (result) => (result ? { result } : { error: { code: METHOD_NOT_FOUND, message: `The console has no ${method}.` } }),
    (error: unknown) => ({ error: { code: REFUSED, message: messageOf(error) } }),
  );
  host.post({ jsonrpc: '2.0', id, ...reply });
}

/** A posted message can hold what JSON cannot, and the user must see exactly what is sent. */
function asJson(posted: unknown): unknown {
  try {
    return JSON.parse(JSON.stringify(posted));
  } catch {
    return undefined;
  }
}

function hearNotice({ call, post, onHeight, onEvent }: Host, method: string, params: JsonObject): void {
  if (method === 'ui/notifications/initialized') {
    post({ jsonrpc: '2.0', method: 'ui/notifications/tool-input', params: { arguments: call.order.input } });
    post({ jsonrpc: '2.0', method: 'ui/notifications/tool-result', params: call.result });
  } else if (method === 'ui/notifications/size-changed' && typeof params.height === 'number') {
    onHeight(Math.min(params.height, MAX_HEIGHT));
  } else if (method === 'notifications/message') {
    onEvent(method, params);
  }
}

async function answer(host: Host, method: string, params: JsonObject): Promise<object | undefined> {
  switch (method) {
    case 'ui/initialize':
      return greeting(host.call);
    case 'tools/call':
      return callTool(host, params);
    case 'resources/read':
      return askMcp(host.session().api, { method, params: { uri: String(params.uri) } });
    case 'ui/request-display-mode':
      return { mode: 'inline' };
    case 'ui/open-link':
    case 'ui/message':
    case 'ui/update-model-context':
      host.onEvent(method, params);
      return {};
    default:
      return method === 'ping' ? {} : undefined;
  }
}

function greeting({ order: { entry } }: Call): object {
  const { wireName: name, description, inputSchema } = entry;
  return {
    protocolVersion: PROTOCOL_VERSION,
    hostInfo: CLIENT_INFO,
    hostCapabilities: {
      serverTools: {},
      serverResources: {},
      openLinks: {},
      logging: {},
      message: { text: {} },
      updateModelContext: { text: {}, structuredContent: {} },
    },
    hostContext: {
      toolInfo: { tool: { name, description, inputSchema } },
      theme: matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light',
      displayMode: 'inline',
      availableDisplayModes: ['inline'],
      containerDimensions: { maxHeight: MAX_HEIGHT },
      locale: navigator.language,
      platform: 'web',
    },
  };
}

/** A destructive tool is left to `Calls`, which asks before each call. */
async function mayCall({ consents, session }: Host, { path, annotations }: Tool, input: JsonObject): Promise<boolean> {
  if (annotations.readOnlyHint || annotations.destructiveHint) return true;
  const consent =
    consents.get(path) ??
    session().confirm({
      title: `Let the App call ${path}?`,
      text: 'This tool makes changes. Your answer also holds for the App’s later calls to it, until the App is shown anew.',
      value: input,
      action: 'Allow it',
    });
  consents.set(path, consent);
  const answer = await consent;
  if (answer === undefined) consents.delete(path);
  return answer === true;
}

/** Only the name and the arguments are taken from the App. */
async function callTool(host: Host, { name, arguments: input = {} }: JsonObject): Promise<object> {
  const session = host.session();
  const found = session.tree.entries.find(({ kind, wireName }) => kind === 'tool' && wireName === name);
  const entry = found && (await session.api.entry(found.path));
  if (entry?.kind !== 'tool') throw new Error(`Unknown tool: ${name}`);
  const visibility = valueAt(entry._meta, ['ui', 'visibility']) ?? 'app';
  if (![visibility].flat().includes('app')) throw new Error(`${name} is not visible to Apps.`);
  if (!isObject(input)) throw new Error('The arguments must be an object.');
  const call = (await mayCall(host, entry, input)) && (await session.calls.start(session, { entry, input }, true));
  if (!call) throw new Error('The user did not confirm the call.');
  host.onCall(call);
  await call.ended;
  if (call.result) return call.result;
  throw call.error ?? new Error('The user cancelled the call.');
}
