// What the public routes answer, for the console and the commands. The gateway's own types would bring Node's with them.

import type { JsonObject } from '../shared/json.js';
import type { Operation } from '../shared/operation.js';
import type { Annotations, Delivery } from '../shared/registry.js';
import type { RegistryArgument } from '../shared/registry-kinds.js';

export interface GatewayInfo {
  readonly name: string;
  readonly search: boolean;
  readonly deliveryKey: string;
  readonly operations: boolean;
  readonly account: { readonly name: string };
}

export interface TreeNode {
  readonly kind: 'tool' | 'resource' | 'prompt' | 'node';
  readonly path: string;
  readonly title?: string;
  readonly description?: string;
  readonly wireName?: string;
  readonly callable?: boolean;
  /** A resource's URI, or its template. */
  readonly uri?: string;
  /** How many of each kind lie below it. */
  readonly tools?: number;
  readonly resources?: number;
  readonly prompts?: number;
  readonly children?: readonly TreeNode[];
}

export interface Presence {
  readonly id: string;
  readonly online: boolean;
  readonly lastSeenAt?: string;
}

export interface Tool extends TreeNode {
  readonly kind: 'tool';
  readonly inputSchema: JsonObject;
  readonly outputSchema?: JsonObject;
  readonly annotations: Annotations;
  readonly delivery: Delivery;
  readonly device?: Presence;
}

export interface ResourceOrPrompt extends TreeNode {
  readonly kind: 'resource' | 'prompt';
  readonly arguments: readonly RegistryArgument[];
  readonly inputSchema: JsonObject;
  readonly isTemplate?: boolean;
  readonly mimeType?: string;
}

export type Help = Tool | ResourceOrPrompt | (TreeNode & { readonly kind: 'node' });

export interface OperationsPage {
  readonly operations: readonly Operation[];
  readonly nextCursor?: string;
}
