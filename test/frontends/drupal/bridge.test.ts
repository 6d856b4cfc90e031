import { relative } from 'node:path';
import { expect, test } from 'vitest';
import { check, checkSite, fixtureSite, MODULE, phpFile } from './site.js';

const DO_EXECUTE = 'function doExecute($values): \\Drupal\\tool\\ExecutableResult { throw new \\Exception(); }';

function apiTool({
  module = 'acme',
  name = 'Echoes',
  id = "'acme:echo'",
  operation = 'Read',
  args = "permission: 'p'",
  body = '',
} = {}) {
  const uses = ['Attribute\\Tool', 'Tool\\ToolBase', 'Tool\\ToolOperation', 'TypedData\\InputDefinition'];
  const attribute = `#[Tool(id: ${id}, label: new TranslatableMarkup('Echo'), description: new TranslatableMarkup('Repeats.'), operation: ToolOperation::${operation}, ${args})]`;
  const directory = module === 'acme' ? MODULE : `web/modules/contrib/${module}`;
  return {
    [`${directory}/${module}.info.yml`]: 'name: A module',
    [`${directory}/src/Plugin/tool/Tool/${name}.php`]: phpFile(
      `${attribute}\nclass ${name} extends ToolBase { ${body} ${DO_EXECUTE} }`,
      {
        namespace: `Drupal\\${module}\\Plugin\\tool\\Tool`,
        uses: uses.map((each) => `Drupal\\tool\\${each}`),
      },
    ),
  };
}

function bridge({ folder = 'config/sync', id = 'echo', name = id, toolId = 'acme:echo', more = 'status: true' } = {}) {
  return {
    [`${folder}/mcp_server_tool_bridge.mcp_tool_config.${name}.yml`]: `id: ${id}\ntool_id: ${toolId}\n${more}\n`,
  };
}

const withInput = (args, type = 'string') =>
  check({
    ...apiTool({
      args: `permission: 'p', input_definitions: ['x' => new InputDefinition('${type}', '', '', ${args})]`,
    }),
    ...bridge(),
  });

test('a bridged tool has its name, schemas, hints and permissions', async () => {
  const { tools } = await checkSite(fixtureSite);
  const tool = tools.find(({ path }) => path === 'site/tool_api__tag_order');
  expect(tool).toMatchObject({
    title: 'Tag order',
    description: 'Adds tags to an order.',
    annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: true },
    permissions: ['view acme orders', 'refund acme orders'],
    provider: { kind: 'upstream', upstream: 'drupal', remoteName: 'tool_api__tag_order' },
  });
  expect(tool.inputSchema).toEqual({
    type: 'object',
    properties: {
      order: { type: 'string', title: 'Order', description: 'A handle.' },
      tags: {
        type: 'array',
        title: 'Tags',
        items: { type: 'string', maxLength: 20, pattern: '^[a-z/]+$' },
        minItems: 1,
        maxItems: 5,
      },
      mode: { type: ['string', 'null'], title: 'Mode', enum: ['add', 'set', null], default: 'add' },
      options: {
        type: ['object', 'null'],
        title: 'Options',
        properties: { weight: { type: 'number', minimum: 0, maximum: 1.5 } },
        required: ['weight'],
      },
    },
    required: ['order', 'tags'],
    additionalProperties: false,
  });
  expect(tool.outputSchema).toEqual({
    type: 'object',
    properties: { count: { type: 'integer', title: 'Count', description: 'How many it has now.' } },
  });
});

test.each([
  ['Explain', true],
  ['Read', true],
  ['Transform', true],
  ['Write', false],
  ['Trigger', false],
])('%s', async (operation, reads) => {
  const { marks, tools } = await check({ ...apiTool({ operation }), ...bridge() });
  expect(marks).toEqual([]);
  expect(tools[0].annotations).toMatchObject({ readOnlyHint: reads, idempotentHint: reads });
  expect(tools[0].outputSchema).toBeUndefined();
});

test.each([
  [
    "multiple: TRUE, constraints: ['AllowedValues' => ['a', 'b']]",
    { type: 'array', items: { type: 'string', enum: ['a', 'b'] } },
  ],
  [
    "multiple: TRUE, constraints: ['Count' => ['max' => 3], 'Length' => ['max' => 9]]",
    { type: 'array', items: { type: 'string', maxLength: 9 }, maxItems: 3 },
  ],
  ["constraints: ['Choice' => ['callback' => 'f'], 'Other' => \\Far\\Unread::X]", { type: 'string' }],
  ["constraints: ['Regex' => '#^a\\#$#']", { type: 'string', pattern: '^a#$' }],
  ["constraints: ['Regex' => ['pattern' => '/^a$/i']]", { type: 'string' }],
  ["constraints: ['Regex' => ['pattern' => '/\\Aa++/']]", { type: 'string' }],
  ["constraints: ['Regex' => ['pattern' => '/a/', 'match' => FALSE]]", { type: 'string' }],
])('an input with %s', async (args, schema) => {
  const { marks, tools } = await withInput(args);
  expect([marks, tools[0].inputSchema.properties.x]).toEqual([[], schema]);
});

test.each([
  ['boolean', 'default_value: 0', false],
  ['integer', "default_value: '10'", 10],
  ['string', 'default_value: 10', '10'],
  ['integer', 'default_value: TRUE', 1],
  ['float', "multiple: TRUE, default_value: '1.5'", [1.5]],
])('a %s with %s has the default that typed data makes of it', async (type, args, expected) => {
  const { marks, tools } = await withInput(args, type);
  expect([marks, tools[0].inputSchema.properties.x.default]).toEqual([[], expected]);
});

test('an empty array is no default for a single value', async () => {
  expect((await withInput('default_value: []')).marks).toEqual(['php-suspect: []']);
  expect((await withInput('multiple: TRUE, default_value: []')).marks).toEqual([]);
});

test('a default that no cast mends is an error', async () => {
  expect((await withInput("default_value: 'ten'", 'integer')).marks).toEqual(["schema-default-invalid: 'ten'"]);
});

test.each([
  ['staus: false', ['bridge-key-unknown: staus']],
  ['enabled: false', ['bridge-key-unknown: enabled']],
  ['descripton: Mine.', ['bridge-key-unknown: descripton']],
  ['uuid: a\nlangcode: en\ndependencies: {}\nlabel: A\nstatus: true', []],
])('a config with %j', async (more, expected) => {
  expect((await check({ ...apiTool(), ...bridge({ more }) })).marks).toEqual(expected);
});

test('an unbridged tool is counted, and a value that only the site knows is no mistake in it', async () => {
  const { marks, tools, summary } = await check(apiTool({ args: 'permission: \\Drupal\\far\\Away::PERMISSION' }));
  expect([marks, tools, summary.unbridged]).toEqual([[], [], 1]);
});

test('a config leads from its `tool_id` to the id of the plugin', async () => {
  const files = { ...apiTool(), ...bridge() };
  const { root, tools } = await check(files);
  const [{ from, to }] = tools[0].definition.links;
  const written = ({ file, start, end }) => files[relative(root, file)].slice(start, end);
  expect([written(from), written(to)]).toEqual(['acme:echo', "'acme:echo'"]);
});

test('a disabled config leaves its tool unbridged', async () => {
  const { marks, tools, summary } = await check({ ...apiTool(), ...bridge({ more: 'status: false' }) });
  expect([marks, tools, summary.unbridged]).toEqual([[], [], 1]);
});

test.each([
  [{}, { toolId: 'acme:ecko' }, 'bridge-tool-missing: acme:ecko'],
  [{}, { id: 'Echo-1' }, 'name-invalid: Echo-1'],
  [{}, { id: 'e'.repeat(55) }, `name-invalid: ${'e'.repeat(55)}`],
  [{}, { name: 'other' }, 'name-invalid: echo'],
  [{}, { more: 'status: no' }, 'definition-invalid: no'],
  [{}, { toolId: '[a]' }, 'definition-invalid: [a]'],
  [{ operation: 'Reed' }, {}, 'definition-invalid: ToolOperation::Reed'],
  [{ body: ']' }, {}, 'syntax-error: ]'],
  [{ id: 'Gone::ID' }, {}, 'value-not-static: Gone'],
  [
    { args: "permission: 'p', deriver: \\Far\\D::class" },
    { toolId: 'acme:echo:node' },
    'deriver-dynamic: acme:echo:node',
  ],
  [{ args: "permission: 'a+b'" }, {}, "access-unknown: 'a+b'"],
  [{ args: "permission: 'a,b+c'" }, {}, "attribute-argument-invalid: 'a,b+c'"],
  [{ args: "permission: 'p', input_definitions: ['x' => new \\Far\\Own()]" }, {}, 'value-not-static: new \\Far\\Own()'],
])('%j bridged by %j', async (tool, config, mark) => {
  expect((await check({ ...apiTool(tool), ...bridge(config) })).marks).toEqual([mark]);
});

test('a tool with neither a permission nor an access check is refused by the Tool API', async () => {
  const { marks } = await check({ ...apiTool({ args: '' }), ...bridge() });
  expect(marks).toEqual(['access-unrestricted: echo', 'method-missing: Echoes']);
});

test('an id of 54 characters fits', async () => {
  const { marks, tools } = await check({ ...apiTool(), ...bridge({ id: 'e'.repeat(54) }) });
  expect([marks, tools[0].wireName.length]).toEqual([[], 64]);
});

test('two tools with the bridged id are an error', async () => {
  const { marks } = await check({ ...apiTool(), ...apiTool({ name: 'Twin' }), ...bridge() });
  expect(marks).toEqual(["name-duplicate: 'acme:echo'"]);
});

test("the Tool API's form of `checkAccess()` adds to the declared permission", async () => {
  const body = `function checkAccess(array $values, $account, bool $return_as_object = FALSE): bool|AccessResult {
    $access = AccessResult::allowedIfHasPermission($account, 'q');
    return $return_as_object ? $access : $access->isAllowed();
  }`;
  const { marks, tools } = await check({ ...apiTool({ body }), ...bridge() });
  expect([marks, tools[0].permissions]).toEqual([[], ['p', 'q']]);
});

test("the site's exported config wins over what a module ships", async () => {
  const shipped = { ...apiTool(), ...bridge({ folder: `${MODULE}/config/optional`, more: 'description: Shipped.' }) };
  const exported = bridge({ folder: 'deploy', more: 'description: Exported.' });
  const descriptions = async (config) =>
    (await check({ ...shipped, ...exported }, { config })).tools.map((tool) => tool.description);
  expect(await descriptions({})).toEqual(['Shipped.']);
  expect(await descriptions({ drupal: { configDirectory: 'deploy' } })).toEqual(['Exported.']);
});

test("a contributed module's tool is compiled only if its config is under the sources", async () => {
  const exported = await check({
    ...apiTool(),
    ...apiTool({ module: 'far', id: "'far'" }),
    ...bridge({ toolId: 'far' }),
  });
  expect([exported.marks, exported.tools]).toEqual([[], []]);
  const shipped = await check({ ...apiTool({ module: 'far' }), ...bridge({ folder: `${MODULE}/config/install` }) });
  expect([shipped.marks, shipped.tools.map(({ provider }) => provider.upstream)]).toEqual([[], ['site']]);
});

test('a dangling id is only a warning when neither the folder was named nor the contributed modules are there', async () => {
  const files = { ...apiTool(), ...bridge({ toolId: 'tool_belt:log' }) };
  const severities = async (more, config) =>
    (await check({ ...files, ...more }, { config })).diagnostics.map(({ severity }) => severity);
  expect(await severities({})).toEqual(['warning']);
  expect(await severities({ 'web/modules/contrib/tool/tool.info.yml': 'name: Tool' })).toEqual(['error']);
  expect(await severities({}, { drupal: { configDirectory: 'config/sync' } })).toEqual(['error']);
});
