import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startSite } from '../providers/support/remote.js';
import { compileFiles, LEAN, MANIFEST } from '../support/compile.js';
import { startIssuer } from '../support/issuer.js';
import { createProject, repository } from '../support/project.js';

const web = (id, fields, http) => ({
  ...MANIFEST,
  id,
  http: { method: 'GET', url: 'https://a.example/', ...http },
  ...fields,
});
const TOOLS = {
  'tools/get.tool.json': web('billing/eu/send', { permission: ['read invoices'] }),
  'tools/purge.tool.json': web('billing/purge'),
};
const CLIENT = 'clientId: a, clientSecret: "${B}"';
const signIn = (grant, more = '') =>
  `auth: { issuer: "https://id.example", resource: "https://t.example/~mcp", ${more} grants: [${grant}] }\n`;
const ALL = signIn('{ allow: ["**"] }');
const upstream = (settings) => `upstreams: { crm: { ${settings} } }\n`;
const OWN = `{ clientCredentials: { tokenUrl: "https://id.example/token", ${CLIENT} } }`;

async function problemsOf(config, files) {
  const { problems } = await compileFiles({ ...TOOLS, 'toolwright.config.yml': config, ...files });
  return problems().map(({ code, at, message, hint }) => [code, at, `${message} ${hint}`]);
}

test.each([
  signIn(
    '{ scope: "a b", claims: { g: [x, 1, true] }, allow: ["/billing/**:read", "${MORE}"], permissions: [read invoices] }',
  ),
  ALL.replace('https://id.example', 'http://127.0.0.1:${PORT}').replace('https://t.example', '${ORIGIN}'),
  ALL + upstream(`url: "https://c.example", auth: { tokenExchange: { ${CLIENT} } }, perCaller: { maxSessions: 5 }`),
  `credentials: { api: ${OWN} }\n${upstream('command: [x], perCaller: true')}`,
  upstream('command: [sh, -c, "x ${A:-b}"]'),
  'rateLimits:\n  # - { glob: "**", rate: 1/s }\n',
])('a sound configuration passes: %#', async (config) => {
  expect(await problemsOf(config)).toEqual([]);
});

test.each([
  [signIn('{ allow: [billing] }'), 'grant-unmatched', 'billing', 'write `billing/**`'],
  [signIn('{ allow: ["biling/**:read"] }'), 'grant-unmatched', '"biling/**:read"', '`billing/**`'],
  [signIn('{ deny: [billing/prge] }'), 'grant-unmatched', 'billing/prge', '`billing/purge`'],
  [signIn('{ deny: [billing__purge] }'), 'grant-unmatched', 'billing__purge', 'wire name'],
  [signIn('{ permissions: [read invoice] }'), 'grant-permission-unused', 'read invoice', '`read invoices`'],
  [signIn('{ allow: ["**:admin"] }'), 'config-invalid', '"**:admin"', 'only `read`'],
  [signIn('{ deny: ["**:call"] }'), 'config-invalid', '"**:call"', 'every action'],
  [signIn('{ deny: [billing/purge/] }'), 'config-invalid', 'billing/purge/', 'end it with `/**`'],
  [signIn('{ scope: null, allow: ["**"] }'), 'config-invalid', 'null', '`auth.grants'],
  [signIn('{ claims: null, allow: ["**"] }'), 'config-invalid', 'null', '`auth.grants'],
  [signIn('{ claims: { g: [] }, deny: ["**"] }'), 'config-invalid', '[]', 'not empty'],
  [signIn('{ scope: a }'), 'config-invalid', '{ scope: a }', 'no effect'],
  [signIn('{ scope: " ", allow: ["**"] }'), 'config-invalid', '" "', 'not an OAuth scope'],
  [signIn('{ scopes: a, allow: ["**"] }'), 'config-invalid', 'scopes', '`scope`'],
  [signIn('{ claims: { a: { b: c } }, allow: ["**"] }'), 'config-invalid', '{ b: c }', 'must be text'],
  [signIn(''), 'config-invalid', '[]', 'not empty'],
  [signIn('{ scope: read, allow: ["**"] }', 'scopes: [raed],'), 'config-invalid', '[raed]', 'matches no grant'],
  [signIn('{ allow: ["**"] }', 'algorithms: [HS256],'), 'config-invalid', 'HS256', 'RS256'],
  [
    signIn('{ allow: ["**"] }', 'introspection: { clientId: a, clientSecret: 12345 },'),
    'config-invalid',
    '12345',
    'it is a number',
  ],
  [`credentials: { api: ${OWN.replace('${B}', '${B:-x}')} }`, 'config-invalid', '"${B:-x}"', 'not start a variable'],
  [signIn('{ claims: { g: ["${A}${B"] }, deny: ["**"] }'), 'config-invalid', '"${A}${B"', 'not start a variable'],
  [ALL.replace('https://id', 'http://id'), 'config-invalid', '"http://id.example"', 'https'],
  [ALL.replace('~mcp', '~mcp#x'), 'config-invalid', '"https://t.example/~mcp#x"', 'fragment'],
  [`credentials: { api: { tokenExchange: { ${CLIENT} } } }`, 'config-invalid', 'tokenExchange', 'without `auth`'],
  [
    `credentials: { api: ${OWN} }\n${upstream('url: "https://c.example", auth: apl')}`,
    'config-invalid',
    'apl',
    '`api`',
  ],
  [`credentials: { api: ${OWN} }\n${upstream('command: [x], auth: api')}`, 'config-invalid', 'auth', '`env`'],
  ['credentials: { api: {} }', 'config-invalid', 'api', 'exactly one'],
  ['credentials: { api: host }', 'credentials-missing', 'host', 'no `credentials` hook'],
  [`credentials: { api: ${OWN.replace('https', 'http')} }`, 'config-invalid', '"http://id.example/token"', 'https'],
  [upstream(`command: [x], auth: ${OWN}`), 'config-invalid', 'auth', '`env`'],
  [
    upstream(`url: "https://c.example", headers: { authorization: x }, auth: ${OWN}`),
    'config-invalid',
    'authorization',
    'replace',
  ],
  [upstream('command: [x], perCaller: { maxSessions: 0 }'), 'config-invalid', '0', 'at least 1'],
])('%s is refused', async (config, code, at, words) => {
  expect(await problemsOf(config)).toEqual([[code, at, expect.stringContaining(words)]]);
});

test('resources and prompts count as entries', async () => {
  const common = "description: 'One.', enabled: true";
  const source = `import { definePrompt, defineResource } from 'toolwright';
    export const a = defineResource({ id: 'docs/page', uri: 'docs://page', ${common}, permission: 'read docs', read: () => '' });
    export const b = definePrompt({ id: 'review', ${common}, permission: 'review', render: () => '' });`;
  const config = signIn('{ allow: ["docs/**", review], permissions: [read docs, review] }');
  expect(await problemsOf(config, { 'tools/content.ts': source })).toEqual([]);
});

test("the guide's settings are valid, also with CRLF and a byte order mark", async () => {
  const page = readFileSync(join(repository, 'docs/sign-in.md'), 'utf8');
  const samples = Array.from(
    page.matchAll(/^```yaml\n([^`]*)/gm),
    ([, text]) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
  );
  const files = Object.fromEntries(
    ['get_total', 'refund'].map((id) => [
      `tools/${id}.tool.json`,
      web(`billing/${id}`, { readOnly: id !== 'refund', destructive: false }),
    ]),
  );
  expect(await Promise.all(samples.map((sample) => problemsOf(sample, files)))).toEqual([[], []]);
});

test("a manifest's `auth` must be in the configuration", async () => {
  const files = { 'tools/purge.tool.json': web('billing/purge', {}, { auth: 'apl' }) };
  expect(await problemsOf(`credentials: { api: ${OWN} }`, files)).toEqual([
    ['credentials-missing', expect.any(String), expect.stringContaining('`api`')],
  ]);
});

test('a host module may give credentials, but may not authenticate beside `auth`', async () => {
  const host =
    "import { defineHost } from 'toolwright';\nexport default defineHost({ authenticate() {}, credentials() {} });";
  expect(await problemsOf(`${ALL}credentials: { api: host }`, { 'toolwright.host.ts': host })).toEqual([
    ['config-invalid', 'auth', expect.stringContaining('`authenticate`')],
  ]);
});

describe('commands', () => {
  test('`import` and `verify` use client credentials, and `verify` names those that fail', async () => {
    const issuer = await startIssuer();
    const site = await startSite({
      list: () => ({ tools: [{ name: 'find', description: 'Finds.', inputSchema: { type: 'object' } }] }),
      intercept: (_message, response, { headers }) =>
        !issuer.issued.has(headers.authorization?.slice(7)) && response.writeHead(401).end(),
    });
    const clientCredentials = { tokenUrl: `${issuer.url}/token`, clientId: 'gateway', clientSecret: '${CRM_SECRET}' };
    const project = createProject({
      ...LEAN,
      'tools/other.tool.json': { ...MANIFEST, id: 'other', upstream: 'exchanged' },
      'toolwright.config.json': {
        auth: issuer.options().registry.auth,
        upstreams: {
          crm: { url: site.url, auth: 'own' },
          exchanged: { url: site.url, auth: { tokenExchange: issuer.client } },
        },
        credentials: {
          own: { clientCredentials },
          api: { clientCredentials: { ...clientCredentials, clientId: 'wrong' } },
        },
      },
    });
    const env = { CRM_SECRET: issuer.client.clientSecret };
    expect(await project.run(['import', 'crm', '--permission', 'use crm'], { env })).toMatchObject({ code: 0 });
    expect((await project.run(['import', 'exchanged', '--permission', 'x'])).stderr).toContain('has no caller');
    const { checked, problems } = JSON.parse((await project.spawn(['verify', '--json'], { env })).stdout);
    expect(checked).toMatchObject({ issuers: 1, upstreams: 2, credentials: 2, variables: 1 });
    expect(problems).toEqual([
      { group: 'credentials', name: 'api', message: expect.stringContaining('HTTP 401, invalid_client') },
    ]);
  });
});

test('`serve` does not start without a variable of `auth`', async () => {
  const config = ALL.replace('https://id.example', '${ISSUER}');
  const project = createProject({ ...TOOLS, 'toolwright.config.yml': config });
  expect(await project.spawn(['serve', '--port', '0'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('error: Sign-in cannot start. `auth` lacks a variable. ISSUER is not set.'),
  });
});

test('`verify` asks for no place for a store that sign-in does not need', async () => {
  const config = ALL.replace('https://id.example', (await startIssuer()).url);
  const project = createProject({ ...TOOLS, 'toolwright.config.yml': config });
  const verify = async (...flags) => JSON.parse((await project.spawn(['verify', '--json', ...flags])).stdout);
  const { checked, problems } = await verify();
  expect([checked.issuers, checked.stores, problems]).toEqual([1, undefined, []]);
  expect((await verify('--store', 'toolwright.config.yml/store.db')).problems).toMatchObject([{ group: 'stores' }]);
});

test("another program's form of variable in an upstream's header is a warning, and the project still builds", async () => {
  const config = upstream('url: "https://c.example", headers: { A: "${env:B}" }');
  const { problems, files } = await compileFiles({ ...TOOLS, 'toolwright.config.yml': config });
  expect(problems()).toMatchObject([{ code: 'variable-malformed', severity: 'warning', at: '"${env:B}"' }]);
  expect(files.get('registry.ts')).toContain('${env:B}');
});
