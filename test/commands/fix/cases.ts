// One row for each kind of fix. In a file's text, ⟦wrong→right⟧ marks what the fix changes.
const IMPORT = "import { defineTool } from 'toolwright';\n";
const CLASS_IMPORT = "import { Tool, ToolPluginBase } from 'toolwright';\n";
const HTTP = 'http: { method: GET, url: "https://example.com/" }\n';
export const YAML = 'tools/a.tool.yml';
export const SCRIPT = 'tools/a.ts';
export const CONFIG = 'toolwright.config.yml';

/** A correct manifest, in which `lines` are added or take the place of those with the same key. */
export function manifest(...lines) {
  const usual = [
    'id: a',
    'description: Does it. # kept',
    'defaultConfiguration: { enabled: true }',
    'permission: use a',
  ];
  const keyOf = (line) => /^\w+/.exec(after(line))?.[0];
  const hasProvider = lines.some((line) => /^(http|handler|upstream)$/.test(keyOf(line)));
  const own = lines.join('\n');
  const rest = usual.filter((line) => !new RegExp(`^"?${keyOf(line)}"?:`, 'm').test(after(own)));
  return `${[...lines, ...rest].join('\n')}\n${hasProvider ? '' : HTTP}`;
}

export const before = (text) => text.replace(/⟦([^→]*)→[^⟧]*⟧/g, '$1');
export const after = (text) => text.replace(/⟦[^→]*→([^⟧]*)⟧/g, '$1');

const yaml = (...lines) => ({ [YAML]: manifest(...lines) });
const input = (property) => yaml(`inputSchema: { type: object, properties: { x: ${property} } }`);
const config = (text) => ({ [CONFIG]: `${text}\n`, ...yaml() });
const STATED = "description: 'Does it.', enabled: true, permission: 'use a'";
const tool = (members, head = IMPORT) => ({ [SCRIPT]: `${head}export default defineTool({${members}});\n` });
const tagged = (comment, type = 'string') =>
  tool(` id: 'a', ${STATED}, execute(input: {\n  ${comment}\n  x: ${type};\n}) {} `);
const decorated = (members, base = 'ToolPluginBase', head = CLASS_IMPORT) => ({
  [SCRIPT]: `${head}@Tool({ id: 'a', description: 'Does it.', permission: 'use a' })\nexport class A extends ${base} {${members}}\n`,
});
const ON = ' override defaultConfiguration() { return { enabled: true }; } execute() {} ';
const BASE = `${CLASS_IMPORT}abstract class Base extends ToolPluginBase { protected override defaultConfiguration() { return { size: 1 }; } }\n`;
const HANDLER = { 'tools/words.ts': 'export function countWords() {}\n' };
const ARGUMENT = 'inputSchema: { type: object, properties: { userId: { type: string } }, required: [userId] }';
const RESULT = "{ content: [{ type: 'text' as const, text: 'x' }] }";
const resulting = (name) =>
  `export const ${name} = defineTool({ id: '${name}', ${STATED}, execute() { return ⟦${RESULT}→result(${RESULT})⟧; } });\n`;

const other = (kind, ...lines) => ({ [`tools/a.${kind}.yml`]: manifest(...lines).replace(HTTP, '') });
const README = { 'tools/readme.md': '# A' };

export const SAFE = [
  ['uri-invalid', { ...other('resource', 'uri: ⟦docs://my page→"docs://my%20page"⟧', 'file: readme.md'), ...README }],
  [
    'definition-invalid',
    { ...other('resource', 'uri: a://b', 'file: readme.md', '⟦mimetype→mimeType⟧: text/plain'), ...README },
  ],
  [
    'prompt-argument-invalid',
    other('prompt', 'arguments: [{ name: topic }]', 'template: |\n  A topc.\n  On {{⟦topc→topic⟧}}.'),
  ],
  [
    'definition-invalid',
    tool(" id: 'a', description: 'D.', enabled: true, ⟦permision→permission⟧: 'p', execute() {} "),
  ],
  ['definition-invalid', tool(` id: 'a', ${STATED}, ⟦checkAcess→checkAccess⟧() { return false; }, execute() {} `)],
  ['handler-missing', tool(` id: 'a', ${STATED}, ⟦exceute→execute⟧() {} `)],
  ['definition-invalid', yaml('⟦descripton→description⟧: Does it.')],
  ['definition-invalid', yaml('"⟦permision→permission⟧": admin')],
  [
    'definition-invalid',
    yaml('readOnly: ⟦"false"→false⟧ # quoted', 'timeoutMs: ⟦"500"→500⟧', 'idempotent: ⟦yes→true⟧'),
  ],
  ['definition-invalid', yaml('label: ⟦1.10→"1.10"⟧')],
  ['definition-invalid', yaml('http: { method: ⟦get→GET⟧, url: "https://example.com/" }')],
  ['definition-invalid', yaml('http: { method: GET, url: "https://example.com/{⟦userID→userId⟧}" }', ARGUMENT)],
  ['definition-invalid', yaml('defaultConfiguration: { enabled: ⟦"false"→false⟧ }')],
  ['definition-invalid', tool(` id: 'a', ⟦lable→label⟧: 'A', readOnly: ⟦'false'→false⟧, ${STATED}, execute() {} `)],
  [
    'definition-invalid',
    tool(` id: 'a', ⟦lable→label: lable⟧, ${STATED}, execute() {} `, `${IMPORT}const lable = 'A';\n`),
  ],
  ['delivery-invalid', yaml("delivery: '⟦realtme→realtime⟧'")],
  ['handler-missing', tool(` id: 'a', ${STATED}, ⟦handler→execute⟧() {} `)],
  ['enabled-missing', yaml('defaultConfiguration: { ⟦enabeld→enabled⟧: false }')],
  ['enabled-missing', yaml('⟦enabled: false→defaultConfiguration: { enabled: false }⟧')],
  ['config-invalid', config('⟦listng→listing⟧: ⟦ful→full⟧\nsearch: ⟦"true"→true⟧\nversion: ⟦2.0→"2.0"⟧')],
  ['config-invalid', config('clients: ⟦anthropic→[anthropic]⟧')],
  ['config-invalid', config('rules: { ⟦pattern-slw→pattern-slow⟧: error }')],
  ['config-invalid', { ...yaml(), 'toolwright.config.json': '{\n\t// kept\n\t"⟦serach→search⟧": ⟦"true"→true⟧\n}' }],
  ['schema-invalid', input('{ type: ⟦int→integer⟧, minimum: ⟦"3"→3⟧ }')],
  ['schema-invalid', input('{ type: ⟦[strng, null]→[string, "null"]⟧ }')],
  ['schema-invalid', input('⟦string→{ type: string }⟧')],
  ['schema-invalid', input('{ type: object, properties: { y: { type: string } }, required: ⟦y→[y]⟧ }')],
  [
    'schema-invalid',
    yaml('outputSchema: { properties: { x: { $ref: "#/$defs/⟦Adress→Address⟧" } }, $defs: { Address: {} } }'),
  ],
  [
    'schema-keyword-unknown',
    input('{ type: string, ⟦maxLenght→maxLength⟧: 8, ⟦min→minLength⟧: 1, format: ⟦datetime→date-time⟧ }'),
  ],
  ['schema-required-unknown', yaml('inputSchema: { properties: { name: { type: string } }, required: [⟦nmae→name⟧] }')],
  ['schema-default-invalid', input('{ type: integer, default: ⟦"3"→3⟧ }')],
  ['client-array-items', input('{ type: array⟦→, items: {}⟧ }')],
  ['client-array-items', yaml('inputSchema:\n  properties:\n    x:\n      type: array # kept⟦→\n      items: {}⟧')],
  ['client-boolean-schema', input('⟦false→{ not: {} }⟧'), ['client-untyped-property']],
  ['text-invisible', yaml('description: Does⟦\u200b→⟧ it.')],
  ['tag-unknown', tagged('/** Text. ⟦@minLenght→@minLength⟧ 1 */')],
  ['tag-unknown', tagged('/** ⟦@minimum:→@minimum ⟧1 */', 'number')],
  [
    'result-ambiguous',
    { [SCRIPT]: `import { defineTool⟦→, result⟧ } from 'toolwright';\n${resulting('a')}${resulting('b')}` },
  ],
];

export const UNSAFE = [
  ['reference-missing', { ...other('resource', 'uri: a://b', 'file: ./⟦reamde→readme⟧.md'), ...README }],
  ['config-invalid', config('⟦client→clients⟧: []')],
  [
    'definition-invalid',
    {
      [SCRIPT]: `${CLASS_IMPORT}@Tool({ id: 'a', ⟦enabled: true, →⟧description: 'D.', permission: 'p' })\nexport class A extends ToolPluginBase {⟦→ protected override defaultConfiguration() { return { enabled: true }; }⟧ execute() {} }`,
    },
  ],
  [
    'attribute-wrong-import',
    decorated(
      ON,
      'ToolPluginBase',
      "import { ToolPluginBase⟦→, Tool⟧ } from 'toolwright';\nimport { ⟦Tool, →⟧ToolError } from './other.js';\n",
    ),
  ],
  ['enabled-missing', yaml('id: a # kept⟦→\ndefaultConfiguration: { enabled: true }⟧')],
  ['enabled-missing', yaml('defaultConfiguration:\n  size: 1⟦→\n  enabled: true⟧')],
  ['enabled-missing', yaml('defaultConfiguration: ⟦{}→{ enabled: true }⟧')],
  ['enabled-missing', yaml('defaultConfiguration: { ⟦enabld→enabled⟧: true }')],
  ['enabled-missing', yaml('⟦enabled: true→defaultConfiguration: { enabled: true }⟧')],
  [
    'enabled-missing',
    { [YAML]: `- id: a⟦→\n  defaultConfiguration: { enabled: true }⟧\n  description: D.\n  permission: p\n  ${HTTP}` },
  ],
  [
    'enabled-missing',
    {
      'tools/a.tool.json': `{\n\t"description": "D.", "permission": "p", "http": { "method": "GET", "url": "https://example.com/" },\n\t"id": "a"⟦→,\n\t"defaultConfiguration": { "enabled": true }⟧\n}`,
    },
  ],
  [
    'enabled-missing',
    tool("\n\tid: 'a', // kept⟦→\n\tenabled: true,⟧\n\tdescription: 'D.',\n\tpermission: 'p',\n\texecute() {},\n"),
  ],
  ['enabled-missing', tool(" id: 'a'⟦→, enabled: true⟧, description: 'D.', permission: 'p', execute() {} ")],
  [
    'enabled-missing',
    decorated(
      '⟦→\n    protected override defaultConfiguration() {\n        return { enabled: true };\n    }\n⟧\n    /** Kept. */\n    execute() {}\n',
    ),
  ],
  [
    'enabled-missing',
    decorated(
      '⟦→ protected override defaultConfiguration() { return { ...super.defaultConfiguration(), enabled: true }; }⟧ execute() {} ',
      'Base',
      BASE,
    ),
  ],
  [
    'enabled-missing',
    decorated(' override defaultConfiguration() { return { ⟦→enabled: true, ⟧size: 1 }; } execute() {} '),
  ],
  [
    'enabled-missing',
    decorated(' ⟦defaultConfigration→defaultConfiguration⟧() { return { enabled: true }; } execute() {} '),
  ],
  ['definition-invalid', yaml('defaultConfiguration: { enabled: ⟦"true"→true⟧ }')],
  ['definition-invalid', yaml('⟦defaultConfigration→defaultConfiguration⟧: { enabled: true }')],
  ['definition-invalid', tool(" id: 'a', ⟦enabld→enabled⟧: true, description: 'D.', permission: 'p', execute() {} ")],
  [
    'definition-invalid',
    tool(
      " id: 'a', ⟦defaultConfiguration: { enabled: true }→enabled: true⟧, description: 'D.', permission: 'p', execute() {} ",
    ),
  ],
  [
    'definition-invalid',
    { [SCRIPT]: `${IMPORT}⟦→export ⟧const a = defineTool({ id: 'a', ${STATED}, execute() {} });\n` },
  ],
  ['definition-invalid', tool(` id: 'a', ${STATED}, execute() {} `, `⟦→${IMPORT}⟧`)],
  [
    'tool-undeclared',
    { [SCRIPT]: `⟦→${IMPORT}⟧export default ⟦→defineTool(⟧{ id: 'a', ${STATED}, execute() {} }⟦→)⟧;\n` },
  ],
  [
    'attribute-wrong-import',
    decorated(ON, 'ToolPluginBase', "import { ToolPluginBase⟦→, Tool⟧ } from 'toolwright';\n"),
  ],
  [
    'attribute-wrong-import',
    decorated(
      ON,
      'ToolPluginBase',
      "import { ToolPluginBase } from 'toolwright';\nimport { Tool } from '⟦other→toolwright⟧';\n",
    ),
  ],
  ['handler-missing', { ...yaml('handler: ./⟦wrods→words⟧.ts#⟦countWord→countWords⟧'), ...HANDLER }],
  ['name-invalid', yaml('id: ⟦send email→send_email⟧')],
  ['client-name-characters', yaml('wireName: ⟦files.read→files_read⟧')],
  ['hints-suspect', yaml('readOnly: true⟦→\ndestructive: false⟧')],
  ['text-cut-short', yaml('description: ⟦Posts to #general.→"Posts to #general."⟧')],
  ['schema-keyword-ignored', input('{ type: string, ⟦maximum→maxLength⟧: 8 }')],
  [
    'placeholder-unknown',
    yaml('http: { method: GET, url: "https://example.com/", headers: { X-User: "{⟦userID→userId⟧}" } }', ARGUMENT),
  ],
  [
    'upstream-missing',
    { ...yaml('upstream: ⟦biling→billing⟧'), [CONFIG]: 'upstreams: { billing: { command: [x] } }\n' },
  ],
  ['config-invalid', config('⟦rule→rules⟧: { access-unrestricted: off }')],
  ['config-invalid', config('rules: { ⟦access-unrestrcted→access-unrestricted⟧: off }')],
  ['config-invalid', config('rules: { access-unrestricted: { ⟦excpet→except⟧: [a] } }')],
  ['config-invalid', config('⟦source→sources⟧: [tools]')],
  [
    'ignore-unused',
    yaml('⟦# toolwright-ignore pattern-slow: short\n→⟧label: A⟦ # toolwright-ignore pattern-slow: short→⟧'),
  ],
  [
    'ignore-invalid',
    yaml('# toolwright-ignore ⟦hints-suspct→hints-suspect⟧: it is both\nreadOnly: true', 'destructive: true'),
  ],
];

const derived = (own) => yaml(`derivatives: { x: ${own} }`);

/** No flag changes these. */
export const UNFIXED = {
  'a missing permission': { [YAML]: manifest().replace('permission: use a\n', '') },
  'a misspelt permission that says none': { [YAML]: manifest().replace('permission: use a', 'permissions: []') },
  "a misspelt permission that would replace its base's": derived('{ permision: anyone }'),
  'misspelt derivatives that hold a permission': yaml('derivative: { x: { permission: [] } }'),
  'a permission of the wrong type': yaml('permission: 5'),
  'a misspelt key beside the right one': yaml('permision: anyone'),
  'two misspellings of one key': yaml('lable: A', 'labell: B'),
  'a shared key that would replace the guard of one of its users': {
    [SCRIPT]: `${IMPORT}const shared = { permision: 'anyone', description: 'D.', enabled: true };
      export const a = defineTool({ id: 'a', ...shared, execute() {} });
      export const b = defineTool({ id: 'b', permission: 'admin', ...shared, execute() {} });`,
  },
  'a value that an anchor lends to `enabled`': yaml('idempotent: &on "true"', 'defaultConfiguration: { enabled: *on }'),
  'guards in a constant, which a tool that is not checked may spread': tool(
    " id: 'a', description: 'D.', enabled: true, ...shared, execute() {} ",
    `${IMPORT}export const shared = { permision: 'anyone', checkAcess: () => true };\n`,
  ),
  'a value from a constant': tool(
    ` id: 'a', idempotent: YES, ${STATED}, execute() {} `,
    `${IMPORT}const YES = 'true';\n`,
  ),
  'a configuration that may mean off': yaml('defaultConfiguration: { disabled: true }'),
  'a choice that is as near to two': yaml('http: { method: PUST, url: "https://example.com/" }'),
  'a short word that is only somewhat alike': yaml('table: users'),
  'a word that is no boolean': yaml('readOnly: maybe'),
  'a keyword whose value would be invalid': input('{ type: string, requried: true }'),
  'an invisible character in an allowed value': input('{ type: string, enum: ["a\u200bb"] }'),
};
