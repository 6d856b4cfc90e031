import type { Client, Config } from '../config/config.js';
import type { Report } from '../diagnostics/finding.js';
import { locate, type Span } from '../model/places.js';
import { fieldSpan, type Tool } from '../model/tool.js';
import { type SchemaKeys, walkSchema } from '../schema/walk.js';
import { clientSchemaRules } from './client-schema-rules.js';
import { listRules, toolRules } from './client-tool-rules.js';
import { headerRule } from './header-rule.js';
import { invisibleRules } from './invisible-rules.js';
import { keywordRules } from './keyword-rules.js';
import { nameClients, type Rule, type RuleContext } from './rule.js';
import { schemaRules } from './schema-rules.js';
import { subsetRules } from './subset-rules.js';

const NODE_RULES = [
  ...schemaRules,
  ...keywordRules,
  invisibleRules.node,
  ...clientSchemaRules,
  headerRule,
  ...subsetRules,
];
const TOOL_RULES = [...toolRules, invisibleRules.tool];
const LIST_RULES = [...listRules, invisibleRules.list];

/** The rules that look at one tool. Watch mode keeps their findings for as long as the tool and config are unchanged. */
export function checkToolPortability(tool: Tool, config: Config, report: Report): void {
  const reportOnTool: Report = (finding) => report({ ...finding, tool: tool.path });
  select(TOOL_RULES, config, reportOnTool)(tool);
  const checkNode = select(NODE_RULES, config, reportOnTool);
  // As written and not as advertised, since the parts that delivery adds are sound and have no source.
  for (const [side, root] of [
    ['input', tool.argumentSchema],
    ['output', tool.resultSchema],
  ] as const) {
    if (!root) continue;
    walkSchema(root, (schema, keys) => {
      const spanOf = (more: SchemaKeys, part: 'key' | 'value'): Span => {
        const place = locate(root, [...keys, ...more]) ?? locate(tool.fields, [`${side}Schema`]);
        return place?.[part] ?? place?.value ?? fieldSpan(tool);
      };
      const valueSpan = (...more: SchemaKeys): Span => spanOf(more, 'value');
      const keySpan = (...more: SchemaKeys): Span => spanOf(more, 'key');
      checkNode({ schema, root, keys, side, tool, valueSpan, keySpan });
    });
  }
}

/** The rules that look at the tools together. */
export function checkListPortability(tools: readonly Tool[], config: Config, report: Report): void {
  select(LIST_RULES, config, report)(tools);
}

/** One check made of the rules that the project has on. */
function select<Subject>(rules: readonly Rule<Subject>[], config: Config, report: Report): (subject: Subject) => void {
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
