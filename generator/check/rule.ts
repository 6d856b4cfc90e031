import type { JsonObject } from '../../runtime/shared/json.js';
import type { Client, Config } from '../config/config.js';
import type { Code } from '../diagnostics/catalogue/index.js';
import type { Finding } from '../diagnostics/finding.js';
import type { Span } from '../model/places.js';
import type { Tool } from '../model/tool.js';
import type { SchemaKeys } from '../schema/walk.js';

const CLIENT_NAMES: Readonly<Record<Client, string>> = {
  anthropic: 'Anthropic',
  openai: 'OpenAI',
  bedrock: 'Bedrock',
  vscode: 'VS Code',
  cursor: 'Cursor',
  gemini: 'Gemini',
  'openai-strict': "OpenAI's strict mode",
};

/** For a fault in an MCP SDK or in the protocol, which any client may share. */
export const EVERY_CLIENT = Object.keys(CLIENT_NAMES) as Client[];

export interface RuleContext {
  readonly config: Config;
  /** Those of the rule's clients that the project names. */
  readonly clients: readonly Client[];
  /** The same, for a sentence: "Anthropic and Bedrock". */
  readonly who: string;
  readonly report: (finding: Omit<Finding, 'code' | 'tool'>) => void;
}

/** Messages leave out the tool's path where the subject is a schema, so that one which tools share is reported once. */
export interface Rule<Subject> {
  readonly code: Code;
  /** Absent for a rule that holds whoever the clients are. */
  readonly clients?: readonly Client[];
  readonly check: (subject: Subject, context: RuleContext) => void;
}

/** One schema within a tool's input or output schema. */
export interface SchemaNode {
  readonly schema: JsonObject;
  readonly root: JsonObject;
  readonly keys: SchemaKeys;
  readonly side: 'input' | 'output';
  readonly tool: Tool;
  /** Where the value, or the key, of a member was written; with no keys, of this schema itself. */
  readonly valueSpan: (...keys: SchemaKeys) => Span;
  readonly keySpan: (...keys: SchemaKeys) => Span;
}

export function nameClients(clients: readonly Client[]): string {
  const names = clients.map((client) => CLIENT_NAMES[client]);
  return names.length < 2 ? names.join() : `${names.slice(0, -1).join(', ')} and ${names.at(-1)}`;
}
