import type { ContentBlock } from '../../authoring/results.js';
import type { Json, JsonObject } from '../../shared/json.js';
import type { HttpProvider, RegistryTool } from '../../shared/registry.js';
import { type ToolResult, toolResult } from '../../shared/results.js';
import { loadValidation } from '../../validation/index.js';
import { quoteLargeNumbers } from '../remote/exact-json.js';
import { Failure } from '../remote/failure.js';
import { mediaTypeOf } from '../remote/network.js';
import { credentialsOf, type Secrets } from '../remote/secrets.js';

/** A response that says that the request has succeeded. */
export interface Success {
  readonly response: Response;
  readonly bytes: Buffer;
}

/** The body alone. */
export function bareResult(success: Success, tool: RegistryTool): ToolResult {
  const { response, bytes } = success;
  if (bytes.length === 0) return toolResult(`HTTP ${response.status}`);
  const format = formatOf(response);
  if (!format) return { content: [binaryBlock(success, tool)] };
  const value = decode(success, format);
  if (value === undefined) throw new Failure('result_unknown', `sent ${format} that cannot be read`);
  return toolResult(value);
}

/** `{ status, headers, body }`. The request has been carried out, so a body that cannot be read is passed on as it is. */
export async function wrappedResult(
  success: Success,
  tool: RegistryTool,
  provider: HttpProvider,
  secretsOf: (settings: HttpProvider) => Secrets,
): Promise<ToolResult> {
  const { response } = success;
  // A link to the next page may repeat a key from the query, in a header or in the body.
  const [secrets, credentials] = [secretsOf(provider), secretsOf(credentialsOf(provider))];
  const head = headOf(response, provider, secrets);
  if (success.bytes.length === 0) return toolResult(head);
  const format = mediaTypeOf(response).startsWith('application/x-amz-json') ? 'JSON' : formatOf(response);
  let body = format && decode(success, format, credentials);
  if (body === undefined && format) body = decode(success, 'text', credentials);
  const isBinary = body === undefined;
  if (body === undefined) {
    // Latin-1 has one character for each byte, so the other bytes stay as they are.
    const bytes = Buffer.from(credentials.redactDistinctive(success.bytes.toString('latin1')), 'latin1');
    if (!tool.outputSchema) return { content: [...toolResult(head).content, binaryBlock({ response, bytes }, tool)] };
    body = { contentType: mediaTypeOf(response), base64: bytes.toString('base64') };
  }
  const result = toolResult({ ...head, body });
  if (!provider.keepsUnexpectedBody) return result;
  // Clients refuse a result that is off the output schema, and the caller would then repeat a write.
  const { prunedResult, validatorsOf } = await loadValidation();
  const pruned = await prunedResult(tool, result);
  const fits = !isBinary && (await validatorsOf(tool)).output?.(pruned.structuredContent);
  return fits ? pruned : toolResult({ ...head, unexpectedBody: body });
}

/** For a write that has succeeded, though the rest of its answer could not be had. */
export function unreadResult(response: Response, why: Failure, provider: HttpProvider, secrets: Secrets): ToolResult {
  const notRead = why.describe('The service accepted the request, but then');
  return toolResult({ ...headOf(response, provider, secrets), unexpectedBody: { notRead } });
}

function headOf(response: Response, { responseHeaders = [] }: HttpProvider, secrets: Secrets): JsonObject {
  const headers = responseHeaders.flatMap((name) => {
    const value = response.headers.get(name);
    return value === null ? [] : [[name, secrets.redactDistinctive(value)]];
  });
  return { status: response.status, headers: Object.fromEntries(headers) };
}

function formatOf(response: Response): 'JSON' | 'text' | undefined {
  const mimeType = mediaTypeOf(response);
  if (/[/+]json$/.test(mimeType)) return 'JSON';
  // SVG is among these, since model APIs refuse it as an image.
  return /^$|^text\/|(?:xml|csv|yaml|ndjson|javascript|urlencoded)$/.test(mimeType) ? 'text' : undefined;
}

/** Only a wrapped result gives `secrets`. It can pass bytes on, so it never replaces those that are not valid text. */
function decode({ response, bytes }: Success, format: 'JSON' | 'text', secrets?: Secrets): Json | undefined {
  const charset = /;\s*charset="?([^\s";]+)/i.exec(response.headers.get('content-type') ?? '')?.[1];
  try {
    const whole = new TextDecoder(format === 'JSON' ? undefined : charset, { fatal: secrets !== undefined }).decode(
      bytes,
    );
    const text = secrets?.redactDistinctive(whole) ?? whole;
    return format === 'JSON' ? JSON.parse(quoteLargeNumbers(text, () => false)) : text;
  } catch {
    return undefined;
  }
}

function binaryBlock({ response, bytes }: Success, { path }: RegistryTool): ContentBlock {
  const mimeType = mediaTypeOf(response);
  const kind = /^(?:image|audio)(?=\/)/.exec(mimeType)?.[0] as 'image' | 'audio' | undefined;
  if (kind) return { type: kind, data: bytes.toString('base64'), mimeType };
  // Named after the tool, since the real URL may hold a credential.
  return { type: 'resource', resource: { uri: `toolwright:${path}`, mimeType, blob: bytes.toString('base64') } };
}
