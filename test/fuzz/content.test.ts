// Resources, prompts, Apps and the settings for access. FUZZ_CASES sets how many cases there are of each kind.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { Compiler } from '../../generator/compile.js';
import { rendererOf } from '../../runtime/features/content/prompts/template.js';
import { MANIFEST } from '../support/compile.js';
import { createProject } from '../support/project.js';
import { words } from './requests.js';
import { expectClearVerdict, filled, withSlips, withWrongMember } from './support.js';

const CASES = Number(process.env.FUZZ_CASES ?? 200);
const PATIENCE = { timeout: 120_000 + CASES * 200 };

const joined = (part, maxLength) => fc.array(part, { minLength: 1, maxLength }).map((all) => all.join(''));
const broken = (data) => fc.oneof(withSlips(stringify(data)), withWrongMember(data));
const UPSTREAMS = { crm: { url: 'http://127.0.0.1:1/' } };

/** Compiles all the cases as one project, and then again without those that were refused. `ID` is each one's own. */
async function acceptedOf(cases, numRuns, files = {}) {
  const project = createProject({ 'toolwright.config.yml': { upstreams: UPSTREAMS }, 'tools/a.md': 'A', ...files });
  const named = fc.sample(cases, { seed: 19, numRuns }).map((each, index) => {
    return Object.entries(each).map((file) => file.map((text) => text.replaceAll('ID', `case${index}x`)));
  });
  project.write(Object.fromEntries(named.flat()));
  const compiler = new Compiler({ root: project.root });
  const { diagnostics } = await expectClearVerdict(compiler);
  const refused = new Set(diagnostics.filter(({ severity }) => severity === 'error').map(({ file }) => file));
  const dropped = named.filter((own) => own.some(([name]) => refused.has(name)));
  project.write(Object.fromEntries(dropped.map(([[manifest]]) => [manifest, ''])));
  const accepted = await expectClearVerdict(compiler);
  expect(accepted.diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
  expect(Math.min(dropped.length, accepted.entries.length)).toBeGreaterThan(numRuns / 50);
  return accepted;
}

const manifest = (kind, fields) => ({
  [`tools/ID.${kind}.json`]: JSON.stringify({ id: 'ID', ...MANIFEST, ...fields }),
});

test('resource manifests', PATIENCE, async () => {
  const resource = {
    id: 'ID',
    ...MANIFEST,
    uri: 'ID://pages/{slug}',
    file: './{slug}.md',
    mimeType: 'text/markdown',
    size: 1,
    icons: [{ src: 'data:,', sizes: ['any'] }],
    annotations: { audience: ['user'], priority: 1, lastModified: '2026-01-31T12:00:00Z' },
    inputSchema: { type: 'object', properties: { slug: { type: 'string', enum: ['a'], maxLength: 9 } } },
  };
  await acceptedOf(
    broken(resource).map((text) => ({ 'tools/ID.resource.yml': text })),
    CASES,
  );
});

test('prompt manifests', PATIENCE, async () => {
  const prompt = {
    id: 'ID',
    ...MANIFEST,
    arguments: [{ name: 'a', title: 'A', required: true, type: 'string', enum: ['x'], default: 'x' }, { name: 'b' }],
    messages: [
      { role: 'user', template: '{{a}}' },
      { role: 'assistant', template: '{{#if b}}\nYes\n{{/if}}' },
    ],
  };
  await acceptedOf(
    broken(prompt).map((text) => ({ 'tools/ID.prompt.yml': text })),
    CASES,
  );
});

test('URI templates', PATIENCE, async () => {
  const piece = words('/ / / a . : ? # % %41 é \\ { } {} {a} {b} {+c} {+d} {?e,f} {&g} {/h*} {i:3} {__proto__} \ud83d');
  const uris = joined(piece, 5).map((rest) => manifest('resource', { uri: `ID://${rest}`, upstream: 'crm' }));
  await acceptedOf(uris, CASES);
});

test('a prompt template that is accepted renders the value of its argument', PATIENCE, async () => {
  const names = words('a a a log each lookup if else this true length constructor __proto__ helperMissing 1');
  const { text } = fc.letrec((tie) => ({
    text: joined(
      fc.oneof(
        { maxDepth: 3 },
        fc.oneof(
          words(
            'x \n \r \u2028 \\ \\{{ \' " ` {{!c}} {{!--c--}} {{NAME}} {{{NAME}}} {{~NAME~}} {{&NAME}} {{this.NAME}}',
          ),
          words('x {{ }} {{else}} {{^}} {{../NAME}} {{"NAME"}} {{@NAME}} {{>p}} {{*d}} {{{{r}}}} {{(NAME)}} {{.}} \0'),
        ),
        filled('{{§if NAME}}§{{/if}}', words('# # ^'), tie('text')),
        filled('{{#unless NAME}}§{{else§}}§{{/unless}}', tie('text'), fc.constantFrom('', ' if NAME'), tie('text')),
      ),
      2,
    ),
  }));
  const prompts = fc.tuple(names, words('{{NAME}} {{[NAME]}} {{./NAME}}'), text).map(([name, first, rest]) => {
    return manifest('prompt', { arguments: [{ name }], template: (first + rest).replaceAll('NAME', name) });
  });
  const { entries, files } = await acceptedOf(prompts, CASES);
  for (const { wireName, arguments: all, provider } of entries) {
    const parts = new Function(files.get(`assets/${wireName}.mjs`).replace('export default', 'return'))();
    const [render, { template }] = [rendererOf(parts), provider.messages[0]];
    expect(render({ [all[0].name]: '<&>' })[0].content, template).toMatch(/^<&>/);
    expect(render({})[0].content, template).not.toMatch(/object|function|undefined/);
  }
});

test("Apps' pages", PATIENCE, async () => {
  const address = words('a.png a.png a.css a.js a.js no.js . % #a //cdn.test/a http://[ a.png,a.png ""');
  const piece = fc.oneof(
    words('<svg> <math> <template> <table> <select> <noscript> <b> <p> </p> </body> </script> <!-- <frameset> \r \0 é'),
    filled('<§ §=§>', words('img image source video'), words('src srcset href xlink:href poster'), address),
    filled('<link rel="§ §" href=§>', words('icon stylesheet'), words('icon stylesheet'), address),
    filled('<script § src=§>§', words('defer type=module id=a'), address, words('</script> </script> x')),
    filled(
      '<script type=§>§</script>',
      words('module importmap'),
      words('import"./a.js" ( {"imports":{"*":1,"**":1}}'),
    ),
    filled('<style>§</style>', words('@import"a.css"; a{b:url(a.png)} url( a{b:url(no)}')),
  );
  const pages = joined(piece, 4).map((html) => ({
    ...manifest('resource', { uri: 'ui://ID', file: '../app/ID.html' }),
    'app/ID.html': html,
  }));
  await acceptedOf(pages, CASES / 2, { 'app/a.png': 'P', 'app/a.css': 'a\n{color:red}', 'app/a.js': 'alert(1)' });
});

/** Compiles each text in turn as one file of a project, and gives the codes that came up. */
async function codesOf(file, texts, files, paths) {
  const project = createProject(files);
  const compiler = new Compiler({ root: project.root, paths });
  const codes = new Set();
  for (const text of fc.sample(texts, { seed: 19, numRuns: CASES })) {
    project.write({ [file]: text });
    const { diagnostics } = await expectClearVerdict(compiler);
    for (const { code } of diagnostics.length > 0 ? diagnostics : [{ code: 'none' }]) codes.add(code);
  }
  return [...codes];
}

test('sign-in, rate limits, credentials and upstreams', PATIENCE, async () => {
  const client = { clientId: 'gateway', clientSecret: '${SECRET}', authMethod: 'client_secret_post' };
  const config = {
    auth: {
      issuer: 'http://127.0.0.1:1',
      resource: 'http://127.0.0.1:1/~mcp',
      scopes: ['read'],
      introspection: { ...client, cacheSeconds: 1 },
      grants: [{ scope: 'read', claims: { groups: ['a'] }, allow: ['a/*:read'], deny: ['a/b'], permissions: ['p'] }],
    },
    rateLimits: [{ glob: 'a/**', rate: '10/min' }],
    credentials: { api: { clientCredentials: { ...client, tokenUrl: 'http://127.0.0.1:1/token' } } },
    upstreams: {
      crm: { ...UPSTREAMS.crm, headers: { A: 'b' }, auth: 'api', forward: ['roots'], perCaller: { maxSessions: 1 } },
      erp: { ...UPSTREAMS.crm, auth: { tokenExchange: client } },
      local: { command: ['node'], env: { A: 'b' } },
    },
  };
  const files = { 'tools/a.tool.yml': { id: 'a/b', ...MANIFEST, permission: 'p', upstream: 'crm' } };
  expect(await codesOf('toolwright.config.yml', broken(config), files)).toEqual(
    expect.arrayContaining(['none', 'config-invalid', 'syntax-error']),
  );
});

const MODULE = 'modules/acme';
const PLUGIN = `${MODULE}/src/Plugin/mcp_server/ResourceProvider/Hours.php`;
const SITE = {
  [`${MODULE}/acme.info.yml`]: 'name: Acme\ntype: module\n',
  [PLUGIN]: String.raw`<?php
namespace Drupal\acme\Plugin\mcp_server\ResourceProvider;
use Drupal\mcp_server\Attribute\ResourceProvider;
#[ResourceProvider(id: self::ID, label: new \Drupal\Core\StringTranslation\TranslatableMarkup('Hours'))]
final class Hours extends \Drupal\mcp_server\Plugin\ResourceProviderBase { const ID = 'hours'; }
`,
};

test.each([
  ['resource plugins', PLUGIN, withSlips(SITE[PLUGIN]), 'syntax-error'],
  [
    'lists of enabled plugins',
    'config/sync/mcp_server.resource_providers.yml',
    broken({ plugins: [{ id: 'hours', enabled: true }] }),
    'enabled-missing',
  ],
  [
    'prompt configs',
    `${MODULE}/config/install/mcp_server.mcp_prompt_config.greet.yml`,
    broken({
      id: 'greet',
      status: true,
      arguments: [{ machine_name: 'guest' }],
      messages: [{ role: 'user', content: [{ type: 'text', text: 'Greet {{ guest }}.' }] }],
    }),
    'prompt-argument-invalid',
  ],
])("Drupal's %s", PATIENCE, async (_, file, texts, code) => {
  expect(await codesOf(file, texts, SITE, ['modules'])).toEqual(expect.arrayContaining(['none', code]));
});
