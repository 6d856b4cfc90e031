import type { Call, CallRequest } from '../../call/call.js';
import type { Step } from '../../call/chain.js';
import type { Entry } from '../../catalog/catalog.js';
import type { RegistryPrompt, RegistryResource } from '../../shared/registry-kinds.js';
import type { ToolResult } from '../../shared/results.js';

export type ResourceEntry = RegistryResource & Entry & { readonly kind: 'resource' };
export type PromptEntry = RegistryPrompt & Entry & { readonly kind: 'prompt' };
export type ContentEntry = ResourceEntry | PromptEntry;

export interface ContentRequest extends CallRequest {
  /** What a read asks for. */
  readonly uri?: string;
}

export type ContentCall<Kind extends ContentEntry = ContentEntry> = Call<Kind> & { readonly request: ContentRequest };

/**
 * In the chain, a result has the form of a tool's, so that one middleware serves every kind. A read gives `resource`
 * blocks in `content`. Everything else is in `structuredContent`.
 */
export type ContentResult = ToolResult;

export type ContentStep = Step<ContentEntry, ContentResult>;
