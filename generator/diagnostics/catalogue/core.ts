import type { Catalogue } from './entry.js';

const fatal = { severity: 'error', fixed: true } as const;

export const coreCodes = {
  'syntax-error': {
    ...fatal,
    summary: 'A file cannot be read or parsed.',
    consequence: 'Nothing that the file declares can be used.',
    fix: 'Correct the syntax at the marked place.',
  },
  'config-invalid': {
    ...fatal,
    summary: 'The configuration, or the tsconfig that it relies on, has an unknown key or a wrong value.',
    consequence: 'The build would not do what the file says.',
    fix: 'Correct the key or value; `toolwright/schemas/config.schema.json` lists them all.',
  },
  'definition-invalid': {
    ...fatal,
    summary: 'A definition has a missing, unknown or wrong field, or is declared where the registry cannot reach it.',
    consequence: 'The tool would be missing, or would not behave as written.',
    fix: 'Correct the field, and export the definition from the top level of its file.',
    example: {
      language: 'ts',
      wrong: "const ping = defineTool({ id: 'ping', … });",
      right: "export const ping = defineTool({ id: 'ping', … });",
    },
  },
  'value-not-static': {
    ...fatal,
    summary: 'A value in a definition cannot be known without running code.',
    consequence: 'A build runs none of your code, so the value cannot be checked or put in the registry.',
    fix: 'Use literals, constants, enums, JSON imports, spreads and template strings. Read anything else inside `execute`.',
    example: { language: 'ts', wrong: 'description: describe(),', right: 'description: `Forecast for ${REGION}.`,' },
  },
  'name-invalid': {
    ...fatal,
    summary: 'An id, a device id or a wire name is not well formed.',
    consequence: 'Servers skip such a tool, and model APIs refuse the whole request.',
    fix: 'An id has 1 to 64 of `a-z A-Z 0-9 . _ / -`, with no empty, `.` or `..` segment. A wire name is a letter, then letters, digits or `_`.',
    example: { language: 'yaml', wrong: 'id: send email', right: 'id: mail/send' },
  },
  'name-duplicate': {
    ...fatal,
    summary: 'Two tools have the same path.',
    consequence: 'Only one of them could ever be called.',
    fix: 'Rename one of them, or give its source a `mount`.',
  },
  'name-reserved': {
    ...fatal,
    summary: 'A wire name starts with `tb_`.',
    consequence: "It could hide one of the gateway's own tools, such as `tb_help`.",
    fix: 'Change the id, or set `wireName`.',
  },
  'wire-name-collision': {
    ...fatal,
    summary: 'Two different paths have the same wire name.',
    consequence: 'A client could not tell the two tools apart.',
    fix: 'Rename one of them, or give it a `wireName`.',
    example: { language: 'yaml', wrong: '- id: user.get\n- id: user-get', right: '- id: user.get\n- id: user-find' },
  },
  'enabled-missing': {
    ...fatal,
    summary: 'A definition does not say whether it is enabled.',
    consequence: 'A tool is off until it says otherwise, so this one would never be listed.',
    fix: 'State `enabled`: in `defineTool` directly, and in a class or a manifest under `defaultConfiguration`.',
    example: { language: 'yaml', wrong: 'id: ping', right: 'id: ping\ndefaultConfiguration: { enabled: true }' },
  },
  'schema-invalid': {
    ...fatal,
    summary: 'A schema is not valid JSON Schema, or refers to something outside itself.',
    consequence: 'No validator can be built from it, and model APIs refuse the whole request.',
    fix: 'Correct the keyword. Copy a referenced schema into `$defs`: references to files and URLs are never followed.',
    example: { language: 'yaml', wrong: 'count: { type: int }', right: 'count: { type: integer }' },
  },
  'schema-root-type': {
    severity: 'warning',
    summary: "An input schema's root has a type other than `object`.",
    consequence: 'Arguments are always an object, so the root is sent as `type: object`.',
    fix: 'Make the root an object, and move the value into one of its properties.',
  },
  'type-unsupported': {
    ...fatal,
    summary: 'A TypeScript or Zod type has no JSON Schema.',
    consequence: 'The value cannot cross the wire as JSON, and a model could not be told what to send.',
    fix: 'Use strings, numbers, booleans, null, arrays and plain objects, or `unknown` for any JSON value.',
    example: {
      language: 'ts',
      wrong: 'interface Input { since: Date }',
      right: 'interface Input { /** @format date-time */ since: string }',
    },
  },
  'tag-unknown': {
    severity: 'warning',
    summary: 'A doc comment has a tag that looks like a misspelt schema tag.',
    consequence: 'The constraint is left out of the schema, so nothing enforces it.',
    fix: 'Correct the spelling.',
    example: { language: 'ts', wrong: '/** @minLenght 1 */', right: '/** @minLength 1 */' },
  },
  'handler-missing': {
    ...fatal,
    summary: 'Nothing can run the tool: its provider, its `execute`, or the file or export that it names is missing.',
    consequence: 'The tool would be listed, and every call would fail.',
    fix: 'Give a manifest one of `handler`, `upstream` or `http`, and a TypeScript tool an `execute`.',
    example: { language: 'yaml', wrong: 'handler: unlock', right: 'handler: ./door.ts#unlock' },
  },
  'delivery-invalid': {
    ...fatal,
    summary: '`delivery` or `device` does not fit the rest of the definition.',
    consequence: 'A call could not be delivered as the tool advertises.',
    fix: 'Use `realtime`, `mailbox` or `both`, on a tool with a `device` and a handler, guarded by `permission`.',
  },
  'attribute-wrong-import': {
    ...fatal,
    summary: "A tool class has some other library's `Tool` decorator or attribute.",
    consequence: 'The tool is never found.',
    fix: 'Import `Tool` from the same place as the base class.',
  },
  'limit-exceeded': {
    ...fatal,
    summary: 'A file, a schema or the number of tools is past a limit.',
    consequence: 'The build stops here, so that it cannot run out of time or memory.',
    fix: 'Split or simplify it. The limits are 2 MB a file, 20,000 tools, 64 levels of nesting and 1 MB an expanded schema.',
  },
  'no-tools': {
    ...fatal,
    summary: 'No definition of any kind was found.',
    consequence: 'The gateway would serve nothing.',
    fix: 'Put tools under `tools/`, name their folder in `sources` or on the command line, or run `toolwright init`.',
  },
  'access-unrestricted': {
    severity: 'warning',
    summary: 'A tool has neither a `permission` nor a `checkAccess`.',
    consequence: 'Anyone who can reach the tool may call it.',
    fix: 'Name a `permission`, or say "none, on purpose" with `permission: []`.',
  },
  'hints-suspect': {
    severity: 'warning',
    summary: "A tool's hints contradict each other or its name.",
    consequence: 'Clients ask the user for a confirmation that is not needed.',
    fix: 'For a tool that only reads, set `readOnly` to true and `destructive` to false.',
  },
  'upstream-missing': {
    severity: 'warning',
    summary: 'A tool that lives elsewhere has no configured upstream.',
    consequence: 'The tool is listed, but every call answers `unavailable`.',
    fix: "Add the server under `upstreams`, and name it in the tool's `upstream` or in its source's.",
  },
} as const satisfies Catalogue;
