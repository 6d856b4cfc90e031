import type { Catalogue } from './entry.js';

const REQUEST_FAILS = 'The whole model request fails, so every other tool is lost as well.';

const clientCodes = {
  'client-name-length': {
    severity: 'warning',
    summary: "A wire name is too long once a client has put the server's name in front.",
    consequence: 'A model API fails the whole request, and an editor drops the tool.',
    fix: 'Shorten the id, or set `wireName` or `maxWireNameLength`.',
    evidence:
      "anthropic, openai, bedrock: 64 characters with a prefix such as `mcp__<server>__` (vendor documentation; mims-harvard/ToolUniverse#65), though Anthropic now often takes 128. vscode: 46 (vendor source). gemini: 64 (vendor documentation). cursor: 60 for both names (executeautomation/mcp-playwright#145). The project's `name` stands for the server's.",
  },
  'client-name-characters': {
    severity: 'error',
    fixable: 'unsafe',
    summary: 'A wire name contains a dot. For Gemini, the name does not start with a letter or `_`.',
    consequence: REQUEST_FAILS,
    fix: 'Change the `wireName`. To keep a name that your clients already accept, turn this rule off.',
    example: { language: 'yaml', wrong: 'wireName: files.read', right: 'wireName: files_read' },
    evidence:
      'anthropic, openai, bedrock, vscode, cursor: only `a-z A-Z 0-9 _ -` (vendor documentation; microsoft/wassette#56). gemini: dots too, but a letter or `_` first (vendor documentation).',
  },
  'client-name-folded': {
    severity: 'warning',
    summary: 'Two wire names differ only in that one has `-` where the other has `_`.',
    consequence: 'Codex turns `-` into `_`, so the model cannot tell the two tools apart by name.',
    fix: 'Rename one of them, or give it a `wireName`.',
    evidence: 'openai: openai/codex#8174.',
  },
  'client-property-key': {
    severity: 'error',
    summary:
      'The name of a top-level input is empty, is over 64 characters long, or has a character outside `a-z A-Z 0-9 _ . -`.',
    consequence: REQUEST_FAILS,
    fix: 'Rename the property, using 1 to 64 characters from `a-z A-Z 0-9 _ . -`.',
    example: { language: 'yaml', wrong: '"ids[]": { type: string }', right: 'ids: { type: string }' },
    evidence:
      'anthropic, bedrock: vendor documentation; vantage-sh/vantage-mcp-server#43. The SDK clients accept any key, so tests with them miss it. The default `~delivery` key draws one warning for the project, which `deliveryKey: _delivery` ends.',
  },
  'client-description-empty': {
    severity: 'error',
    summary: "A tool's description is empty.",
    consequence: REQUEST_FAILS,
    fix: 'Say what the tool does, and when to use it.',
    evidence: 'bedrock: vendor documentation.',
  },
  'client-description-length': {
    severity: 'warning',
    summary: "A tool's description, or the server's `instructions`, is longer than a client accepts.",
    consequence: 'Claude Code cuts it short, and OpenAI has failed whole requests over it.',
    fix: "Shorten it, and move what concerns one argument to that property's description.",
    evidence:
      'openai: over 1,024 characters failed in 2025 (modelcontextprotocol/servers#799). anthropic: Claude Code cuts at 2 KB (vendor documentation).',
  },
  'client-schema-size': {
    severity: 'warning',
    summary: 'An input schema is over 5,000 bytes.',
    consequence: 'The client silently strips detail from the schema, so the model sees less of it.',
    fix: 'Shorten its descriptions, or split the tool.',
    evidence: "openai: Codex's source.",
  },
  'client-tool-count': {
    severity: 'warning',
    summary: 'The tool list has more tools than a client accepts.',
    consequence: 'Every model request fails for a user who can see all of the tools.',
    fix: 'Set `listing: compact`, or give each key a scope that shows fewer tools.',
    evidence:
      "openai, vscode: 128; gemini: 512 (zed-industries/zed#32946). The limit is over all of a user's servers. The gateway's own `tb_` tools count.",
  },
  'client-root-union': {
    severity: 'error',
    summary: 'An input schema has `anyOf`, `oneOf`, `allOf`, `enum` or `not` at its root.',
    consequence: REQUEST_FAILS,
    fix: 'Move it into a property, or make a separate tool for each alternative.',
    example: {
      language: 'ts',
      wrong: 'execute(input: ById | ByName)',
      right: 'execute(input: { user: ById | ByName })',
    },
    evidence:
      'anthropic, openai: vendor documentation; makenotion/notion-mcp-server#340. `enum` and `not` concern only openai.',
  },
  'client-array-items': {
    severity: 'error',
    fixable: 'safe',
    summary: 'An array in an input schema has no `items`.',
    consequence: REQUEST_FAILS,
    fix: 'Add `items` to say what the array holds. `items: {}` allows any value.',
    example: {
      language: 'yaml',
      wrong: 'tags: { type: array }',
      right: 'tags: { type: array, items: { type: string } }',
    },
    evidence: 'openai, vscode: vendor documentation; digitalocean-labs/mcp-digitalocean#265.',
  },
  'client-lookaround': {
    severity: 'warning',
    summary: 'A pattern in an input schema has a lookahead or a lookbehind.',
    consequence: 'The whole model request may fail.',
    fix: 'Write the pattern without it, or use a `format`.',
    example: { language: 'yaml', wrong: 'pattern: ^(?!-)[a-z-]+$', right: 'pattern: ^[a-z][a-z-]*$' },
    evidence:
      'openai, perhaps only in strict mode: SmartBear/smartbear-mcp#491. Some releases of Zod 4 write one for `z.email()`.',
  },
  'client-pattern-property': {
    severity: 'warning',
    summary: 'A pattern in an input schema has a Unicode property escape, such as `\\p{L}`.',
    consequence: REQUEST_FAILS,
    fix: 'List the characters or their ranges, or check the value in the handler.',
    example: { language: 'yaml', wrong: 'pattern: ^\\p{L}+$', right: 'pattern: ^[A-Za-zÀ-ž]+$' },
    evidence: 'openai: agigante80/actual-mcp-server#293; langfuse/langfuse#14770.',
  },
  'client-output-multiple': {
    severity: 'warning',
    summary: 'An output schema has a `multipleOf` that floating point cannot represent exactly, such as 0.01.',
    consequence: 'The client refuses a correct result, such as 0.07, after the tool has run.',
    fix: 'Remove `multipleOf` and state the precision in the description, or return whole units such as cents.',
    example: {
      language: 'yaml',
      wrong: 'price: { type: number, multipleOf: 0.01 }',
      right: 'cents: { type: integer }',
    },
    evidence: 'Any client: reproduced with `@modelcontextprotocol/sdk` 1.32.',
  },
  'client-boolean-schema': {
    severity: 'error',
    fixable: 'safe',
    summary: "A top-level property's schema is `false`.",
    consequence: "The client refuses the tool list, so all of the server's tools vanish.",
    fix: 'Remove the property and close the object, or write `{ not: {} }`.',
    evidence: 'Any client: reproduced with `@modelcontextprotocol/sdk` 1.32, which does not look at deeper properties.',
  },
  'client-output-tuple': {
    severity: 'warning',
    summary:
      'A tuple in an output schema has an `items`, such as `false`, that the members in its `prefixItems` do not satisfy.',
    consequence: 'The client refuses a correct result, after the tool has run.',
    fix: 'Make `items` allow every member, and limit the length with `maxItems`.',
    example: { language: 'yaml', wrong: 'items: false', right: 'items: {}\nmaxItems: 2' },
    evidence:
      'Any client: reproduced with `@modelcontextprotocol/sdk` 1.32, whose validator does not know `prefixItems`.',
  },
  'client-untyped-property': {
    severity: 'warning',
    summary: 'A top-level input has no inline `type`.',
    consequence: 'A number or an object arrives as JSON text, so the call fails or does something else.',
    fix: 'Give it a `type`, or a union of types.',
    example: { language: 'ts', wrong: 'value: unknown;', right: 'value: string | number | boolean;' },
    evidence:
      'anthropic: anthropics/claude-code#82652 for `{}`, which also shows that an inline union arrives intact; anthropics/claude-code#18260 for `$ref`.',
  },
  'client-header-invalid': {
    severity: 'warning',
    summary: 'An `x-mcp-header` is misplaced, malformed or repeated.',
    consequence: 'The tool is missing from the list, with no error.',
    fix: 'Put it on a string, integer or boolean property that is outside any array or union, and use a valid header name that no other property has.',
    example: { language: 'yaml', wrong: 'x-mcp-header: Tenant Id', right: 'x-mcp-header: Tenant-Id' },
    evidence: "Any HTTP client of protocol 2026-07-28: the specification, and `@modelcontextprotocol/client`'s source.",
  },
  'client-gemini-schema': {
    severity: 'error',
    summary:
      'An input schema has a `$ref`, or a value with no `type`. A schema written as JSON Schema is also reported for `const`, a list of types, or an enum member that is empty or not a string.',
    consequence: REQUEST_FAILS,
    fix: 'Give each value one `type`, and use only enums of strings.',
    example: { language: 'yaml', wrong: 'mode: { const: fast }', right: 'mode: { type: string, enum: [fast] }' },
    evidence: 'gemini: zed-industries/zed#45552.',
  },
  'client-strict-schema': {
    severity: 'error',
    summary:
      'An input schema has an open object, an optional property or over 10 levels. A schema written as JSON Schema is also reported for `format: uri`.',
    consequence: REQUEST_FAILS,
    fix: 'Close every object, and make every property required. Allow `null` where a value is optional.',
    example: { language: 'ts', wrong: 'limit?: number;', right: 'limit: number | null;' },
    evidence: 'openai-strict: vendor documentation.',
  },
  'client-subset-keyword': {
    severity: 'warning',
    summary: "An input schema cannot be rewritten to suit OpenAI's strict mode, or to suit both that mode and Gemini.",
    consequence: REQUEST_FAILS,
    fix: 'Merge the parts of an `allOf`, use `listing: full`, and name only one of `gemini` and `openai-strict`.',
    evidence:
      'openai-strict: vendor documentation; docker/docker-agent#4155. gemini refuses `additionalProperties`: promptfoo/promptfoo#6902.',
  },
} as const satisfies Catalogue;

/** These hold whoever the clients are. */
const schemaCodes = {
  'schema-required-unknown': {
    severity: 'error',
    fixable: 'safe',
    summary:
      '`required` names a property that a closed object does not have. On an open object, a likely misspelling is a warning.',
    consequence: 'A value that has only the described properties is always refused.',
    fix: 'Add it to `properties`, or remove it from `required`.',
  },
  'schema-bounds-crossed': {
    severity: 'error',
    summary: 'A lower bound is above its upper bound.',
    consequence: 'No value of that type is valid.',
    fix: 'Swap or correct the bounds.',
    example: { language: 'yaml', wrong: '{ minimum: 10, maximum: 1 }', right: '{ minimum: 1, maximum: 10 }' },
  },
  'schema-default-invalid': {
    severity: 'error',
    fixable: 'safe',
    summary:
      'A `default` does not satisfy its own schema. This is only a warning if the default is `null` or is in an output schema.',
    consequence: 'A call that relies on the default, or copies it, gets a value that the schema forbids.',
    fix: 'Correct the default or the schema, or remove the default.',
    example: { language: 'yaml', wrong: '{ type: integer, default: "3" }', right: '{ type: integer, default: 3 }' },
  },
  'schema-enum-invalid': {
    severity: 'warning',
    summary: 'A member of `enum`, or a `const`, does not satisfy the rest of its schema.',
    consequence: 'The model is offered a value that is always refused.',
    fix: 'Correct or remove the value, or widen the schema.',
    example: { language: 'yaml', wrong: '{ type: string, enum: [1, 2] }', right: '{ type: integer, enum: [1, 2] }' },
  },
  'schema-keyword-unknown': {
    severity: 'warning',
    fixable: 'safe',
    summary: 'A schema has what looks like a misspelt keyword or format, or a property outside `properties`.',
    consequence: 'Validators ignore it, so nothing enforces it.',
    fix: 'Correct the spelling. Start a key of your own with `x-`.',
    example: { language: 'yaml', wrong: 'maxLenght: 80', right: 'maxLength: 80' },
  },
  'schema-keyword-ignored': {
    severity: 'warning',
    fixable: 'unsafe',
    summary: "A keyword does not apply to the schema's type, such as `maximum` on a string.",
    consequence: 'Validators ignore it, so nothing enforces it.',
    fix: 'Use the keyword for this type, or correct the type. For the members of an array, move it into `items`.',
    example: { language: 'yaml', wrong: '{ type: string, maximum: 80 }', right: '{ type: string, maxLength: 80 }' },
  },
  'pattern-slow': {
    severity: 'warning',
    summary: 'A pattern can take exponential or polynomial time.',
    consequence: 'One value that nearly matches can stall the gateway for every caller.',
    fix: 'Rewrite the pattern so that text can match it in only one way, for example by requiring a separator between repetitions.',
    example: { language: 'yaml', wrong: 'pattern: ^(\\w+-?)+$', right: 'pattern: ^\\w+(-\\w+)*$' },
    evidence:
      'Static analysis with scslre and refa. It can miss exponential time in a loop that holds lookaround or a backreference. It looks for polynomial time in inputs only, and finds it where one repeated character causes it.',
  },
  'text-invisible': {
    severity: 'warning',
    fixable: 'safe',
    summary: 'Text that a model reads holds invisible or bidirectional control characters.',
    consequence: 'The model reads something other than what a reviewer sees, which can hide instructions.',
    fix: 'Remove them. Joiners and marks that an emoji or a script needs are not reported.',
  },
} as const satisfies Catalogue;

export const portabilityCodes = { ...clientCodes, ...schemaCodes };
