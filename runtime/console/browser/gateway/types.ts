// What the routes answer, where the console reads more of it than the commands do.
import type { GatewayInfo, ResourceOrPrompt, Tool as ToolHelp } from '../../../client/answers.js';
import type { BuildReport } from '../../../shared/build-report.js';
import type { JsonObject } from '../../../shared/json.js';

export type { TreeNode } from '../../../client/answers.js';

export interface Info extends GatewayInfo {
  readonly account: { readonly id: string; readonly name: string };
  readonly operator?: true;
  readonly build?: BuildReport;
}

interface Listed {
  readonly wireName: string;
  readonly _meta?: JsonObject;
}

export type Tool = ToolHelp & Listed;

export type Entry = Tool | (ResourceOrPrompt & Listed & ({ kind: 'resource'; uri: string } | { kind: 'prompt' }));

export type Kind = Entry['kind'];
