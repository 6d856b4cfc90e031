// Each case is part of a manifest that trips one rule, at the text between « and », and a near miss that does not.
const input = (schema) => `inputSchema: ${schema}`;
const x = (schema) => input(`{ properties: { x: ${schema} } }`);
const nested = (schema) => x(`{ type: array, items: { type: object, properties: { y: ${schema} } } }`);
const result = (schema) => `outputSchema: { properties: { x: ${schema} } }`;
const closed = (schema) => `{ type: object, additionalProperties: false, required: [x], properties: { x: ${schema} } }`;
const strict = (schema) => input(closed(schema));
const wrapped = (levels, schema) => (levels === 0 ? schema : wrapped(levels - 1, closed(schema)));
const letters = (length) => 'a'.repeat(length);

/** Rows of: the clients, what the message says, the tripping text, the near miss, and any other severity. */
const TABLE = {
  'client-name-length': [
    ['vscode', '46 for VS Code', `id: «${letters(47)}»`, `id: ${letters(46)}`],
    ['bedrock', '53 for Bedrock', `wireName: «${letters(54)}»`, `wireName: ${letters(53)}`],
    ['cursor', '56 for Cursor', `id: «${letters(57)}»`, `id: ${letters(56)}`],
  ],
  'client-name-characters': [
    ['anthropic, cursor', 'a dot, which Anthropic and Cursor', 'wireName: «a.b»', 'wireName: 2-Fast_'],
    ['gemini', 'neither a letter', 'wireName: «2fast»', 'wireName: _a.b-c'],
  ],
  'client-name-folded': [['openai', 'treats `tb-help` as `tb_help`', 'wireName: «tb-help»', 'wireName: tbx-help']],
  'client-property-key': [
    [
      'anthropic',
      'holds `$`, which Anthropic',
      input('{ properties: { «$top»: { type: string } } }'),
      x('{ type: object, properties: { $top: { type: string } } }'),
    ],
    [
      'bedrock',
      'over 64',
      input(`{ properties: { «${letters(65)}»: {} } }`),
      input(`{ properties: { a.b-${letters(60)}: {} } }`),
    ],
  ],
  'client-description-empty': [['bedrock', 'Bedrock', 'description: «" "»', 'description: a']],
  'client-description-length': [
    ['openai', '1,024 for OpenAI', `description: «${letters(1025)}»`, `description: ${letters(1024)}`],
    ['anthropic', '2,048 for Anthropic', `description: «${letters(2049)}»`, `description: ${letters(2048)}`],
  ],
  'client-schema-size': [
    [
      'openai',
      '5,001 bytes',
      `«inputSchema»: { description: ${letters(4951)} }`,
      input(`{ description: ${letters(4950)} }`),
    ],
  ],
  'client-root-union': [
    [
      'anthropic',
      '`oneOf` at its root, which Anthropic',
      input('{ «oneOf»: [{ required: [a] }] }'),
      x('{ oneOf: [{ type: string }] }'),
    ],
    [
      'anthropic, openai',
      '`not` at its root, which OpenAI',
      input('{ «not»: { required: [a] } }'),
      'outputSchema: { not: { required: [a] } }',
    ],
  ],
  'client-array-items': [
    ['openai, vscode', 'OpenAI and VS Code', nested('{ type: «array» }'), nested('{ type: array, items: {} }')],
    ['vscode', 'array has no', x('{ type: «[array, "null"]» }'), result('{ type: array }')],
    [
      'openai',
      'which OpenAI will',
      x('{ type: «array», prefixItems: [{}] }'),
      x('{ type: array, prefixItems: [{}], items: {} }'),
    ],
  ],
  'client-lookaround': [
    [
      'openai',
      '`(?<!…)`, which OpenAI',
      nested("{ pattern: «'a(?<!b)'» }"),
      nested("{ pattern: '(?<n>a)[(?=]\\(?!' }"),
    ],
  ],
  'client-pattern-property': [
    [
      'openai',
      '`\\p{L}`, which OpenAI',
      nested("{ pattern: «'^[a\\p{L}]$'» }"),
      nested("{ pattern: '^\\\\p{2}\\}$' }"),
    ],
    ['openai', '`\\P{Lu}`', x("{ patternProperties: { «'\\P{Lu}'»: {} } }"), result("{ pattern: '\\P{Lu}' }")],
  ],
  'client-output-multiple': [
    ['cursor', '`multipleOf: 0.01`', result('{ multipleOf: «0.01» }'), x('{ multipleOf: 0.01 }')],
    ['gemini', 'SDK v1', result('{ multipleOf: «1.1» }'), result('{ multipleOf: 0.25 }')],
  ],
  'client-boolean-schema': [
    ['cursor', 'SDK v1', x('«false»'), nested('false')],
    ['gemini', '`x` is `false`', result('«false»'), result('true')],
  ],
  'client-output-tuple': [
    ['cursor', 'Cursor', result('{ «prefixItems»: [{}], items: false }'), x('{ prefixItems: [{}], items: false }')],
    [
      'openai',
      'leading members',
      result('{ «prefixItems»: [{ type: string }], items: { type: number } }'),
      result('{ prefixItems: [{ type: integer }], items: { type: number } }'),
    ],
  ],
  'client-untyped-property': [
    [
      'anthropic',
      'has no `type`, so Anthropic',
      input('{ properties: { «x»: {} } }'),
      x('{ anyOf: [{ type: integer }, { type: "null" }] }'),
    ],
    ['anthropic', '`x` has no', input('{ properties: { «x»: { enum: [1, 2] } } }'), x('{ enum: [a, b] }')],
    [
      'anthropic',
      'behind a `$ref`',
      input('{ properties: { «x»: { $ref: "#/$defs/n" } }, $defs: { n: { items: { $ref: "#/$defs/n" } } } }'),
      x('{ $ref: "#", type: object }'),
    ],
  ],
  'client-header-invalid': [
    [
      'cursor',
      'not a header name',
      x('{ type: string, x-mcp-header: «A B» }'),
      x('{ type: string, x-mcp-header: A-B }'),
    ],
    [
      'cursor',
      'not a string, an integer',
      x('{ type: number, x-mcp-header: «A» }'),
      x('{ type: integer, x-mcp-header: A }'),
    ],
    [
      'cursor',
      'nested only through `properties`',
      nested('{ type: string, x-mcp-header: «A» }'),
      x('{ properties: { items: { type: string, x-mcp-header: A } } }'),
    ],
    [
      'cursor',
      'a second time',
      x('{ type: string, x-mcp-header: A }, y: { type: string, x-mcp-header: «a» }'),
      x('{ type: string, x-mcp-header: A }, y: { type: string, x-mcp-header: B }'),
    ],
  ],
  'client-gemini-schema': [
    ['gemini', '`const`, which Gemini', nested('{ «const»: a }'), nested('{ type: string, enum: [a] }')],
    ['gemini', 'is a list', x('{ type: «[string, "null"]» }'), result('{ type: [string, "null"] }')],
    ['gemini', 'not a string', x('{ type: integer, enum: [«1»] }'), x('{ type: string, enum: ["1"] }')],
    ['gemini', 'empty', x('{ type: string, enum: [a, «""»] }'), x('{ type: string, enum: [a, " "] }')],
    [
      'gemini',
      '`$ref`',
      x('{ type: object, properties: { y: { $ref: «"#/properties/x"» } } }'),
      x('{ $ref: "#/properties/y" }, y: { type: string }'),
    ],
    ['gemini', 'no `type`', x('{ type: array, «items»: {} }'), x('{ type: string, not: { maxLength: 1 } }')],
    [
      'gemini',
      'no `type`',
      x('{ type: string, oneOf: [«{ maxLength: 1 }»] }'),
      x('{ oneOf: [{ type: string }] }'),
      'warning',
    ],
  ],
  'client-strict-schema': [
    [
      'openai-strict',
      "open, which OpenAI's strict mode",
      strict('{ type: object, «additionalProperties»: true }'),
      strict(closed('{}')),
    ],
    [
      'openai-strict',
      '`x` is optional',
      input('{ additionalProperties: false, properties: { «x»: {} } }'),
      strict('{}'),
    ],
    ['openai-strict', '`uri`', strict('{ type: string, format: «uri» }'), strict('{ type: string, format: email }')],
    [
      'openai-strict',
      'over 10 levels',
      input(wrapped(9, '{ type: array, «items»: { type: array, items: {} } }')),
      input(wrapped(10, '{ type: string }')),
    ],
  ],
  'client-subset-keyword': [
    ['openai-strict', '`allOf`', strict('{ «allOf»: [{ type: string }] }'), strict('{ oneOf: [{ type: string }] }')],
  ],
  'schema-required-unknown': [
    [
      null,
      '`nmae` is required',
      x('{ properties: { name: {} }, required: [name, «nmae»], additionalProperties: false }'),
      x('{ properties: { name: {} }, required: [name, nmae] }'),
    ],
    [
      null,
      '`constructor`',
      result('{ required: [«constructor»], additionalProperties: false }'),
      result('{ required: [constructor], patternProperties: { ^c: {} }, additionalProperties: false }'),
    ],
    [
      null,
      '`citty` is required, but the object describes',
      input('{ required: [«citty»], properties: { city: {} } }'),
      input('{ required: [town, name, names], properties: { city: {}, names: {} } }'),
      'warning',
    ],
  ],
  'schema-bounds-crossed': [
    [
      null,
      '`minimum: 2` and `maximum: 1`',
      nested('{ minimum: «2», maximum: 1 }'),
      nested('{ minimum: 1, maximum: 1 }'),
    ],
    [
      null,
      'No integer',
      x('{ type: integer, exclusiveMinimum: «1», exclusiveMaximum: 2 }'),
      x('{ type: number, exclusiveMinimum: 1, exclusiveMaximum: 2 }'),
    ],
    [null, 'No string', result('{ minLength: «2», maxLength: 1 }'), result('{ minLength: 2, maxItems: 1 }')],
    [null, 'No array', x('{ minItems: «1», maxItems: 0 }'), x('{ minItems: 0, maxItems: 0 }')],
  ],
  'schema-default-invalid': [
    [
      null,
      '`"3"` fails `type: "integer"`',
      nested('{ type: integer, default: «"3"» }'),
      nested('{ type: integer, default: 3 }'),
    ],
    [
      null,
      '`format: "date"`',
      x('{ items: { format: date }, default: «[today]» }'),
      x('{ items: { format: day }, default: [today] }'),
    ],
    [null, '`multipleOf: 0.01`', x('{ multipleOf: 0.01, default: «0.075» }'), x('{ multipleOf: 0.01, default: 0.07 }')],
    [
      null,
      '`null`',
      x('{ type: string, default: «null» }'),
      x('{ anyOf: [{ type: string }, { type: "null" }], default: null }'),
      'warning',
    ],
  ],
  'schema-enum-invalid': [
    [null, '`1` is listed', nested('{ type: string, enum: [a, «1»] }'), nested('{ enum: [a, 1] }')],
    [null, '`maxLength: 1`', x('{ maxLength: 1, const: «ab» }'), x('{ maxLength: 1, const: 🙂 }')],
  ],
  'schema-keyword-unknown': [
    [
      null,
      '`maxLenght`',
      nested('{ «maxLenght»: 1 }'),
      nested('{ x-maxLength: 1, nullable: true, example: 1, note: a }'),
    ],
    [null, '`additional_properties`', input('{ «additional_properties»: false }'), input('{ discriminator: {} }')],
    [null, '`city`', input('{ «city»: { type: string } }'), input('{ x-city: { type: string }, xml: { name: a } }')],
    [null, '`or a town`', x('{ description: A city, «or a town» }'), x('{ description: "A city, or a town" }')],
    [null, '`dateTime` is not a format', nested('{ format: «dateTime» }'), nested('{ format: ulid }')],
  ],
  'schema-keyword-ignored': [
    [null, 'type string', nested('{ type: string, «maximum»: 9 }'), nested('{ type: [string, number], maximum: 9 }')],
    [null, 'type array or null', result('{ type: [array, "null"], «pattern»: a }'), result('{ pattern: a }')],
  ],
  'pattern-slow': [
    [null, '`(a+)+`', nested('{ pattern: «^(a+)+$» }'), nested('{ pattern: ^(a+b)+$ }')],
    [
      null,
      '`(a|aa)*`',
      result('{ patternProperties: { «^(a|aa)*$»: {} } }'),
      result('{ patternProperties: { ^(a|ba)*$: {} } }'),
    ],
  ],
  'text-invisible': [
    [null, '(U+202E), after "Safe"', 'description: «Safe\u202e.»', 'description: مرحبا\u200f 👩\u200d💻'],
    [
      null,
      '`description` holds 2 invisible',
      nested('{ description: «a\u{E0068}\u{E0069}» }'),
      nested('{ description: ⚠\ufe0f }'),
    ],
    [null, '`enum` holds', x('{ enum: [a, «a\u200b»] }'), x('{ enum: [a, a\u00a0b] }')],
    [null, 'This key', x('{ properties: { «a\u200db»: {} } }'), x('{ properties: { می\u200cخ: {} } }')],
    [null, 'The label', 'label: «"\\e[2J"»', 'label: "a\\tb"'],
  ],
};

export const CASES = Object.entries(TABLE).flatMap(([code, rows]) =>
  rows.map(([clients, says, trips, nearMiss, severity]) => ({ code, clients, says, trips, nearMiss, severity })),
);
