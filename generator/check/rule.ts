import type { Client, Config } from '../config/config.js';
import type { Code } from '../diagnostics/catalogue/index.js';
import type { Finding, Report } from '../diagnostics/finding.js';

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
  readonly report: (finding: Omit<Finding, 'code' | 'entry'>) => void;
}

/** Messages leave out the entry's path where the subject is a schema, so that one which entries share is reported once. */
export interface Rule<Subject> {
  readonly code: Code;
  /** Absent for a rule that holds whoever the clients are. */
  readonly clients?: readonly Client[];
  readonly check: (subject: Subject, context: RuleContext) => void;
}

export function nameClients(clients: readonly Client[]): string {
  const names = clients.map((client) => CLIENT_NAMES[client]);
  return names.length < 2 ? names.join() : `${names.slice(0, -1).join(', ')} and ${names.at(-1)}`;
}

/** One check made of the rules that the project has on. */
export function selectRules<Subject>(
  rules: readonly Rule<Subject>[],
  config: Config,
  report: Report,
): (subject: Subject) => void {
  // Strict mode adds to OpenAI's own limits.
  const isNamed = (client: Client): boolean =>
    config.clients.includes(client) || (client === 'openai' && config.clients.includes('openai-strict'));
  const checks = rules.flatMap(({ code, clients: affected, check }) => {
    const clients = affected?.filter(isNamed) ?? [];
    if ((affected && clients.length === 0) || config.rules.get(code)?.level === 'off') return [];
    const context: RuleContext = {
      config,
      clients,
      who: nameClients(clients),
      report: (finding) => report({ code, ...finding }),
    };
    return [(subject: Subject) => check(subject, context)];
  });
  return (subject) => {
    for (const check of checks) check(subject);
  };
}
