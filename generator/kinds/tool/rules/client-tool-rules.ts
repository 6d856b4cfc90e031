import { DEFAULT_DELIVERY_KEY } from '../../../../runtime/shared/contract.js';
import { repeats } from '../../../check/conflicts.js';
import { nameClients, type Rule } from '../../../check/rule.js';
import type { Client } from '../../../config/config.js';
import { count, grouped } from '../../../diagnostics/count.js';
import { quoted } from '../../../diagnostics/wording.js';
import { fieldSpan, wireNameSpan } from '../../../model/entry.js';
import { locate } from '../../../model/places.js';
import { MAX_CODEX_SCHEMA_BYTES } from '../listed-schema.js';
import type { Tool } from '../tool.js';
import { PORTABLE_KEY } from './client-schema-rules.js';

type Limits = Partial<Record<Client, number>>;

const DESCRIPTION_LIMITS: Limits = { openai: 1024, anthropic: 2048 };
const TOOL_LIMITS: Limits = { openai: 128, vscode: 128, gemini: 512 };

/** The limits that `amount` is past: the least of them, and all as "46 for VS Code, 53 for Anthropic and OpenAI". */
function exceeded(
  amount: number,
  limits: Limits,
  clients: readonly Client[],
): { least: number; text: string } | undefined {
  const passed = clients.map((client) => limits[client] ?? Infinity).filter((limit) => amount > limit);
  if (passed.length === 0) return undefined;
  const ordered = [...new Set(passed)].sort((left, right) => left - right);
  const parts = ordered.map(
    (limit) => `${grouped(limit)} for ${nameClients(clients.filter((client) => limits[client] === limit))}`,
  );
  return { least: Math.min(...passed), text: parts.join(', ') };
}

export const toolRules: Rule<Tool>[] = [
  {
    code: 'client-name-length',
    clients: ['anthropic', 'openai', 'bedrock', 'vscode', 'cursor', 'gemini'],
    check(tool, { config, clients, report }) {
      // Users choose the name under which a client knows a server. The project's, without a scope, is the likely one.
      const server = config.name.slice(config.name.lastIndexOf('/') + 1);
      const room = 64 - `mcp__${server}__`.length;
      const limits = {
        anthropic: room,
        openai: room,
        bedrock: room,
        vscode: 46,
        cursor: 60 - server.length,
        gemini: 64,
      };
      const past = exceeded(tool.wireName.length, limits, clients);
      if (!past) return;
      report({
        message: `The wire name \`${tool.wireName}\` has ${count(tool.wireName.length, 'character')}; on a server named ${quoted(server)}, the limit is ${past.text}.`,
        hint:
          past.least < 24
            ? 'Give the project a shorter `name`, and have users add the server under it.'
            : `Give the tool a shorter \`wireName\`, or set \`maxWireNameLength: ${past.least}\`.`,
        span: wireNameSpan(tool),
      });
    },
  },
  {
    code: 'client-description-empty',
    clients: ['bedrock'],
    check(tool, { who, report }) {
      if (tool.description.trim() !== '') return;
      report({ message: `The description is empty, which ${who} will refuse.`, span: fieldSpan(tool, 'description') });
    },
  },
  {
    code: 'client-description-length',
    clients: ['openai', 'anthropic'],
    check(tool, { clients, report }) {
      const { length } = [...tool.description];
      const past = exceeded(length, DESCRIPTION_LIMITS, clients);
      if (!past) return;
      const message = `The description has ${count(length, 'character')}; the limit is ${past.text}.`;
      report({ message, span: fieldSpan(tool, 'description') });
    },
  },
  {
    code: 'client-schema-size',
    clients: ['openai'],
    check(tool, { report }) {
      const bytes = Buffer.byteLength(JSON.stringify(tool.listedSchema ?? tool.inputSchema));
      if (bytes <= MAX_CODEX_SCHEMA_BYTES) return;
      report({
        message: `The input schema has ${count(bytes, 'byte')}; OpenAI's Codex strips detail from one over ${count(MAX_CODEX_SCHEMA_BYTES, 'byte')}.`,
        span: tool.places.inputSchema?.key ?? fieldSpan(tool, 'inputSchema'),
      });
    },
  },
];

export const listRules: Rule<readonly Tool[]>[] = [
  {
    // On some disks, the files of the two devices would be one.
    code: 'name-invalid',
    check(tools, { report }) {
      for (const [tool, first] of repeats(tools, ({ device }) => device?.toLowerCase())) {
        if (tool.device === first.device) continue;
        report({
          message: `The devices \`${tool.device}\` and \`${first.device}\` differ only in case.`,
          hint: 'Spell them the same, or rename one.',
          span: fieldSpan(tool, 'device'),
          related: [{ message: 'the other spelling', span: fieldSpan(first, 'device') }],
        });
      }
    },
  },
  {
    code: 'client-tool-count',
    clients: ['openai', 'vscode', 'gemini'],
    check(tools, { config, clients, report }) {
      if (config.listing === 'compact') return;
      // tb_help and tb_list_nodes, and tb_search and tb_device_operations where they apply.
      const own =
        (config.controlTools ? 2 : 0) + Number(config.search) + Number(tools.some((tool) => tool.device !== undefined));
      const past = exceeded(tools.length + own, TOOL_LIMITS, clients);
      if (!past) return;
      const listed = `${count(tools.length + own, 'tool')}${own > 0 ? `, with the gateway's own ${own}` : ''}`;
      report({ message: `The list has ${listed}; the limit is ${past.text}.` });
    },
  },
  {
    code: 'client-description-length',
    clients: ['anthropic'],
    check(_tools, { config, clients, report }) {
      const { length } = [...(config.instructions ?? '')];
      const past = exceeded(length, DESCRIPTION_LIMITS, clients);
      if (!past) return;
      report({
        message: `The instructions have ${count(length, 'character')}; the limit is ${past.text}.`,
        hint: "Shorten them, and move what concerns one tool to that tool's description.",
        span: locate(config.written, ['instructions'])?.value,
      });
    },
  },
  {
    code: 'client-subset-keyword',
    clients: ['openai-strict'],
    check(_tools, { config: { clients, listing, written }, who, report }) {
      if (clients.includes('gemini')) {
        report({
          message: `Every object has \`additionalProperties: false\` for ${who}, and Gemini will refuse that keyword.`,
          hint: 'Remove one of the two from `clients`.',
          span: locate(written, ['clients', clients.indexOf('gemini')])?.value,
        });
      }
      if (listing !== 'compact') return;
      report({
        message: `\`tb_call\` takes a tool's arguments as an open object, which ${who} will refuse.`,
        hint: 'Use `listing: full`, and give each key a scope that shows few enough tools.',
        span: locate(written, ['listing'])?.value,
      });
    },
  },
  {
    code: 'client-property-key',
    clients: ['anthropic', 'bedrock'],
    check(tools, { config, who, report }) {
      const first = tools.find((tool) => tool.delivery !== 'realtime');
      if (!first || PORTABLE_KEY.test(config.deliveryKey)) return;
      report({
        message: `The delivery argument is advertised as ${quoted(config.deliveryKey)}, a key that ${who} will refuse.`,
        hint: `Set \`deliveryKey: _delivery\` in toolwright.config.yml. The gateway still accepts \`${DEFAULT_DELIVERY_KEY}\`.`,
        severity: config.deliveryKey === DEFAULT_DELIVERY_KEY ? 'warning' : 'error',
        span: locate(config.written, ['deliveryKey'])?.value ?? fieldSpan(first, 'delivery'),
      });
    },
  },
];
