import { type Rule, selectRules } from '../../../check/rule.js';
import { keywordRules } from '../../../check/schema/keyword-rules.js';
import { nodesOf } from '../../../check/schema/node.js';
import { valueRules } from '../../../check/schema/value-rules.js';
import type { Config } from '../../../config/config.js';
import type { Finding, Report } from '../../../diagnostics/finding.js';
import { placeIn } from '../../../model/places.js';
import type { SchemaKeys } from '../../../schema/walk.js';
import type { Tool, ToolNode } from '../tool.js';
import { foldedNameRule, nameRules } from './client-name-rules.js';
import { clientSchemaRules } from './client-schema-rules.js';
import { listRules, toolRules } from './client-tool-rules.js';
import { deviceRule } from './device-rule.js';
import { headerRule } from './header-rule.js';
import { invisibleRules } from './invisible-rules.js';
import { subsetRules } from './subset-rules.js';

const NODE_RULES: Rule<ToolNode>[] = [
  ...valueRules,
  ...keywordRules,
  invisibleRules.node,
  ...clientSchemaRules,
  headerRule,
  ...subsetRules,
];
const TOOL_RULES = [...nameRules, ...toolRules, invisibleRules.tool, deviceRule];
const LIST_RULES = [foldedNameRule, ...listRules, invisibleRules.list];

/** The rules that would find fault with the stand-in for a part that cannot be known. */
const NEED_WHOLE_SCHEMA = /^client-(untyped-property|gemini-schema|strict-schema)$/;

export function checkTool(tool: Tool, config: Config, report: Report, earlier: readonly Finding[]): void {
  // A `type` or `$ref` that was refused has been left out, and its absence is no second problem.
  const hasRefusals = earlier.some(({ code }) => code === 'schema-invalid');
  const isPartlyKnown = tool.definition.form === 'sdk' && tool.definition.reported.includes('inputSchema');
  const reportOnTool: Report = (finding) => {
    if (isPartlyKnown && NEED_WHOLE_SCHEMA.test(finding.code)) return;
    if (!hasRefusals || finding.code !== 'client-untyped-property') report({ ...finding, entry: tool.path });
  };
  selectRules(TOOL_RULES, config, reportOnTool)(tool);
  const checkNode = selectRules(NODE_RULES, config, reportOnTool);
  for (const side of ['input', 'output'] as const) {
    // As written and not as advertised, since the parts that delivery adds are sound and have no source.
    const root = side === 'input' ? tool.argumentSchema : tool.resultSchema;
    if (!root) continue;
    const isLibrary = tool.librarySchemas.includes(`${side}Schema`);
    const placeAt = (keys: SchemaKeys) => placeIn(tool.schemaPlaces[side], keys) ?? tool.places[`${side}Schema`];
    for (const node of nodesOf({ root, side, isLibrary }, placeAt, tool.definition.span)) {
      checkNode(Object.assign(node, { tool }));
    }
  }
}

export function checkToolList(tools: readonly Tool[], config: Config, report: Report): void {
  selectRules(LIST_RULES, config, report)(tools);
}
