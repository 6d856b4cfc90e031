// Registered symbols, because a project and its gateway may each load their own copy of this package.
const TOOL_ERROR = Symbol.for('toolwright.ToolError');
const CONTENT = Symbol.for('toolwright.content');
const RESULT = Symbol.for('toolwright.result');

/** A business error whose message the caller sees. Any other throw is logged and answered as `internal`. */
export class ToolError extends Error {
  override readonly name = 'ToolError';

  constructor(message: string, options?: ErrorOptions) {
    super(message, options);
    Object.defineProperty(this, TOOL_ERROR, { value: true });
  }
}

interface Annotated {
  annotations?: { audience?: ('user' | 'assistant')[]; priority?: number; lastModified?: string };
  _meta?: Record<string, unknown>;
}

export type ContentBlock = Annotated &
  (
    | { type: 'text'; text: string }
    | { type: 'image' | 'audio'; data: string; mimeType: string }
    | { type: 'resource_link'; uri: string; name: string; title?: string; description?: string; mimeType?: string }
    | { type: 'resource'; resource: { uri: string; mimeType?: string } & ({ text: string } | { blob: string }) }
  );

export interface Content {
  readonly [CONTENT]: true;
  readonly blocks: readonly ContentBlock[];
}

/** A result made of MCP content blocks: images, audio, resources and text. */
export function content(blocks: readonly ContentBlock[]): Content {
  return { [CONTENT]: true, blocks };
}

interface ResultParts<Structured> {
  readonly content: readonly ContentBlock[];
  readonly structuredContent?: Structured;
  readonly isError?: boolean | undefined;
  /** For the client, and not for the model. */
  readonly _meta?: Readonly<Record<string, unknown>> | undefined;
}

/** What `result()` returns. As a handler's declared return type, it gives the output schema of `Structured`. */
export interface McpResult<Structured = unknown> extends ResultParts<Structured> {
  readonly [RESULT]: true;
}

/** A whole MCP result. Unless it is an error, its `structuredContent` is pruned and checked like any other result. */
export function result(parts: ResultParts<unknown> & { readonly isError: true }): McpResult<never>;
export function result<Structured = undefined>(parts: ResultParts<Structured>): McpResult<Structured>;
export function result(parts: ResultParts<unknown>): McpResult {
  return { ...parts, [RESULT]: true };
}

export function isMcpResult(value: unknown): value is McpResult {
  return typeof value === 'object' && value !== null && RESULT in value;
}

export function isToolError(value: unknown): value is ToolError {
  return typeof value === 'object' && value !== null && TOOL_ERROR in value;
}

export function isContent(value: unknown): value is Content {
  return typeof value === 'object' && value !== null && CONTENT in value;
}
