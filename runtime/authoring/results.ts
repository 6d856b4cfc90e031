// Registered symbols, because a project and its gateway may each load their own copy of this package.
const TOOL_ERROR = Symbol.for('toolwright.ToolError');
const CONTENT = Symbol.for('toolwright.content');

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

export function isToolError(value: unknown): value is ToolError {
  return typeof value === 'object' && value !== null && TOOL_ERROR in value;
}

export function isContent(value: unknown): value is Content {
  return typeof value === 'object' && value !== null && CONTENT in value;
}
