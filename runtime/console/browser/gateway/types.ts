// What the routes answer, as far as the console reads it.
import type { GatewayInfo, Tool as ToolHelp } from '../../../client/answers.js';
import type { BuildReport } from '../../../shared/build-report.js';
import type { JsonObject } from '../../../shared/json.js';

export type Kind = 'tool' | 'resource' | 'prompt';

export interface Info extends GatewayInfo {
  readonly account: { readonly id: string; readonly name: string };
  readonly operator?: true;
  readonly build?: BuildReport;
}

export interface TreeNode {
  readonly kind: Kind | 'node';
  readonly path: string;
  readonly title?: string;
  readonly description?: string;
  readonly wireName?: string;
  /** How many of each kind lie below it. */
  readonly tools?: number;
  readonly resources?: number;
  readonly prompts?: number;
  readonly children?: TreeNode[];
}

interface Described {
  readonly path: string;
  readonly wireName: string;
  readonly title?: string;
  readonly description: string;
  readonly callable: boolean;
  readonly inputSchema: JsonObject;
  readonly _meta?: JsonObject;
}

export type Tool = Described & Pick<ToolHelp, 'kind' | 'annotations' | 'delivery' | 'device' | 'outputSchema'>;

export interface Resource extends Described {
  readonly kind: 'resource';
  readonly uri: string;
  readonly mimeType?: string;
}

export interface Prompt extends Described {
  readonly kind: 'prompt';
}

export type Entry = Tool | Resource | Prompt;
