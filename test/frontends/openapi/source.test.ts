import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Compiler, compile } from '../../../generator/compile.js';
import { compileFiles } from '../../support/compile.js';
import { openEditor } from '../../support/editor.js';
import { createProject, temporaryDirectory, writeFiles } from '../../support/project.js';
import { apiFiles, compileApi, found, json, posting, text } from './support.js';

const get = (operationId, more) => ({ get: { operationId, ...more } });
const paths = ({ tools }) => tools.map(({ path }) => path);
const urls = ({ tools }) => tools.map(({ provider }) => provider.url);

describe('names and choices', () => {
  const document = {
    paths: {
      '/issues': { ...get('issues/list'), delete: { operationId: 'issues/delete-all' }, post: {} },
      '/find': get('Find things!', { tags: ['search'] }),
      '/old': get('issues/old', { deprecated: true }),
    },
  };

  test('include and exclude take globs and tags, and a deprecated operation must be named', async () => {
    const source = { mount: 'x', include: ['issues/*', 'tag:search'], exclude: ['issues/delete-*', 'isues/list'] };
    const some = await compileApi(document, source);
    expect(paths(some)).toEqual(['x/Find_things', 'x/issues/list']);
    expect(found(some)).toEqual(['operation-deprecated deprecated', 'operation-unmatched "isues/list"']);
    expect(some.summary.disabled).toBe(3);
    const { tools } = await compileApi(document, { include: ['**', 'issues/old'], exclude: ['tag:*'] });
    expect(tools.map(({ path, annotations }) => [path, ...Object.values(annotations)])).toEqual([
      ['issues/delete-all', false, true, true, true],
      ['issues/list', true, false, true, true],
      ['issues/old', true, false, true, true],
      ['post_issues', false, true, false, true],
    ]);
  });

  test('names that are long, reserved or alike still suit every client', async () => {
    const ids = ['a-b', 'a_b', 'tb_help', 'long'.repeat(30), '名前'];
    const compiled = await compileApi({ paths: Object.fromEntries(ids.map((id, at) => [`/${at}`, get(id)])) });
    expect(found(compiled)).toEqual([]);
    expect(new Set(compiled.tools.map(({ wireName }) => wireName)).size).toBe(5);
  });

  test('an argument loses its accents, and tells of a name that its key cannot show', async () => {
    const parameters = ['année', 'durée'.normalize('NFD'), '名前'].map((name) => ({ name, in: 'query', schema: text }));
    const { tool } = await compileApi({ paths: { '/a': get('a', { parameters }) } });
    const value = { ...text, description: 'Sent as 名前.' };
    expect(tool('a').inputSchema.properties).toEqual({ annee: text, duree: text, value });
  });

  test('two sources give parts of one document their own permissions, also when a folder is checked', async () => {
    const source = { path: 'api/main.json', reads: 'openapi' };
    const sources = [
      { ...source, include: ['issues/list'], permission: 'read' },
      { ...source, include: ['post_*'], permission: 'write' },
    ];
    const { root } = createProject(apiFiles(document, {}, { sources }));
    for (const given of [undefined, ['api'], ['api/main.json']]) {
      const { entries } = await new Compiler({ root, paths: given }).run('check');
      expect(entries.map(({ permissions }) => permissions)).toEqual([['read'], ['write']]);
    }
  });

  test.each([
    [{ include: undefined }, 'enabled-missing "api/main.json"'],
    [{ permission: undefined }, 'access-unrestricted "api/main.json"'],
    [{ headers: { 'X-Key': '${KEY}' } }, 'config-invalid "headers"'],
    [{ query: { key: '${KEY}' } }, 'config-invalid "query"'],
    [{ baseUrl: 'https://a.example/?key=1' }, 'config-invalid "https://a.example/?key=1"'],
    [{ baseUrl: 'https://a.example', auth: 'none' }, 'credentials-missing "none"'],
    [{ path: 'api' }, 'config-invalid "api"'],
    [{ reads: undefined, permission: undefined }, 'config-invalid "include"'],
  ])('a source with %j is reported once', async (source, expected) => {
    expect(found(await compileApi({ paths: { '/a': get('a'), '/b': get('b') } }, source))).toEqual([expected]);
  });

  test('a source that sends no credentials is told that the document wants some', async () => {
    const document = { security: [{ key: [] }], paths: { '/a': get('a'), '/b': get('b', { security: [{}] }) } };
    expect(found(await compileApi(document))).toEqual(['operation-unauthenticated "api/main.json"']);
    expect(found(await compileApi(document, { include: ['b'] }))).toEqual([]);
  });
});

describe('where requests go', () => {
  const own = (url) => ({ servers: [{ url }] });
  const document = {
    paths: {
      '/a': get('a'),
      '/b': { ...own('https://uploads.example'), ...get('b') },
      '/c': get('c', own('https://api.example/v1/beta')),
      '/d': get('d', own('/admin')),
      '/e': get('e', own('https://safe.example/v1.evil.example')),
      '@evil.example/f': get('f'),
      '/%2e%2e/g': get('g'),
    },
  };

  test('with a baseUrl, only to what the configuration names', async () => {
    const source = { baseUrl: 'https://safe.example/v1', auth: 'api' };
    const config = {
      credentials: {
        api: { clientCredentials: { tokenUrl: 'https://id.example', clientId: 'a', clientSecret: '${S}' } },
      },
    };
    const compiled = await compileApi(document, source, config);
    expect(urls(compiled)).toEqual(['/a', '/beta/c', '/@evil.example/f'].map((path) => source.baseUrl + path));
    expect(compiled.tool('a').provider.auth).toBe('api');
    expect(found(compiled)).toEqual(
      ['servers', 'servers', 'servers', 'get'].map((at) => `operation-unsupported ${at}`),
    );
    const named = await compileApi(document, { ...source, servers: { 'https://uploads.example': '${UP}' } }, config);
    expect(named.tool('b').provider.url).toBe('${UP}/b');
  });

  test("without one, to the document's servers", async () => {
    expect(urls(await compileApi(document, { include: ['a', 'b', 'd'] }))).toEqual([
      'https://api.example/v1/a',
      'https://uploads.example/b',
      'https://api.example/admin/d',
    ]);
  });

  test.each(['/v1', 'https://evil.example/${TOKEN}', 'https://{host}/', 'file:///etc'])(
    '%s needs a baseUrl',
    async (url) => {
      expect(found(await compileApi({ ...own(url), paths: { '/a': get('a') } }))).toEqual([
        'config-invalid "api/main.json"',
      ]);
    },
  );
});

test('a required Accept or Content-Type is sent unless the source sets it, and a YAML body keeps its schema', async () => {
  const header = (name) => ({ name, in: 'header', required: true, schema: { enum: ['${A}/b', 'text/csv'] } });
  const requestBody = { content: { 'application/yaml': { schema: { properties: { a: text } } } } };
  const item = { ...get('a', { parameters: [header('accept'), header('content-type')] }), put: { requestBody } };
  const source = { baseUrl: 'https://a.example', headers: { accept: 'a/b' } };
  const { tool } = await compileApi({ paths: { '/a': item } }, source);
  expect(tool('a').provider.headers).toEqual({ 'Content-Type': 'text/csv', accept: 'a/b' });
  expect(tool('put_a').provider.body).toEqual({ format: 'json', contentType: 'application/yaml' });
});

test('of several types of body, the one that says most is chosen', async () => {
  const form = { schema: { properties: { file: { type: 'string', format: 'binary' } } } };
  const types = [
    'image/png',
    'text/xml',
    'application/x-www-form-urlencoded',
    'multipart/form-data',
    'application/json-patch+json',
    'application/json',
  ];
  const offering = (_, at) => {
    const content = Object.fromEntries(types.slice(0, at + 1).map((type) => [type, form]));
    return [`/${at}`, { put: { requestBody: { content } } }];
  };
  const { tools } = await compileApi({ paths: Object.fromEntries(types.map(offering)) });
  expect(tools.map(({ provider }) => provider.body.contentType)).toEqual(types);
});

describe('files', () => {
  const yaml = (body) => `openapi: 3.1.0\nservers: [{ url: 'https://api.example' }]\n${body}`;
  const referring = (reference) => posting(undefined, { $ref: reference });

  test('one odd operation is reported where it stands, and the others are served', async () => {
    const compiled = await compileApi({
      paths: {
        '/good': get('good', { responses: { 200: json({ $ref: '#/nothing' }) } }),
        '/broken': referring('#/nothing'),
        '/remote': referring('https://schemas.example/a.json'),
        '/item': { $ref: '#/paths/~1item' },
        '/trace': { trace: {} },
        '/search': get('search', { requestBody: { required: true, ...json(text) } }),
        '/header': get('header', { parameters: [{ name: 'a\nb', in: 'header' }] }),
        '/name': posting('name', { properties: { a: { properties: { '\ud800': text } } } }),
      },
    });
    expect(paths(compiled)).toEqual(['good']);
    const places = [
      '#/nothing',
      'https://schemas.example/a.json',
      '#/paths/~1item',
      'trace',
      'requestBody',
      'a\\nb',
      '\\ud800',
    ];
    expect(found(compiled)).toEqual(places.map((at) => `operation-unsupported ${at}`));
  });

  test('a reference reads no file that is hidden, or outside the project', async () => {
    const outside = temporaryDirectory();
    const secret = { description: 'The secret.' };
    writeFiles(outside, { 'a.json': secret });
    const references = [
      join(outside, 'a.json'),
      'link.json',
      '../.private/a.json',
      '../a.txt',
      '../toolwright.config.json',
    ];
    const files = apiFiles({ paths: Object.fromEntries(references.map((it, at) => [`/${at}`, referring(it)])) });
    const { root } = createProject({ ...files, '.private/a.json': secret, 'a.txt': JSON.stringify(secret) });
    symlinkSync(join(outside, 'a.json'), join(root, 'api/link.json'));
    const { entries, diagnostics } = await compile({ root });
    expect(entries).toEqual([]);
    expect(diagnostics.map(({ message }) => message)).toEqual(
      references.map(() => expect.stringContaining('does not name a file')),
    );
  });

  test('an edit to a file that the document refers to is seen, and nothing else makes it be read again', async () => {
    const project = createProject({
      ...apiFiles(yaml('paths: { /a: { $ref: parts/a.yml } }')),
      'api/parts/a.yml': 'get: { operationId: a, parameters: [$ref: ../../shared.json#/limit] }',
      'shared.json': { limit: { name: 'limit', in: 'query' } },
    });
    const compiler = new Compiler({ root: project.root });
    const check = async () => (await compiler.run('check')).entries[0];
    const first = await check();
    compiler.refresh();
    expect(await check()).toBe(first);
    project.write({ 'shared.json': { limit: { name: 'size', in: 'query' } } });
    expect(compiler.refresh()).toBe(true);
    expect([first, await check()].map((it) => Object.keys(it.inputSchema.properties))).toEqual([['limit'], ['size']]);
  });

  test('an editor shows findings on unsaved text, and finds each tool', async () => {
    const editor = await openEditor(
      createProject(apiFiles(yaml('paths: { /a: { get: { operationId: pets } } }'))).root,
    );
    expect(await editor.symbols()).toEqual([expect.stringMatching(/^pets at api\/main.yaml/)]);
    await editor.replace('api/main.yaml', 'get', 'trace');
    expect(JSON.stringify(await editor.findings())).toContain('operation-unsupported');
  });

  test('a BOM, CRLF, comments, anchors and a size over 2 MB change nothing', async () => {
    const clean = await compileApi({
      servers: [{ url: 'https://api.example' }],
      paths: { '/a': get('a', { summary: 'Ä\nb' }) },
    });
    const body = `x-shared: &it\n  summary: |-\n    Ä\n    b\npaths:\n  /a:\n    get: { <<: *it, operationId: a } # c\nx-big: ${'a'.repeat(2_200_000)}`;
    const commented = apiFiles({
      servers: [{ url: 'https://api.example' }],
      paths: { '/a': get('a', { summary: 'Ä\nb' }) },
    });
    commented['api/main.json'] = `// Saved by hand.\r\n${commented['api/main.json'].replace(/^ +/gm, '\t')}`;
    const shown = ({ tools: [{ description, inputSchema, provider }] }) => ({ description, inputSchema, provider });
    expect(shown(await compileApi(`\ufeff${yaml(body).replaceAll('\n', '\r\n')}`))).toEqual(shown(clean));
    expect(shown(await compileFiles(commented))).toEqual(shown(clean));
  });

  test('a JSON string of many megabytes is read, and so are the comments around it', async () => {
    const summary = 'a \\" // b \\';
    const files = apiFiles({ paths: { '/a': get('a', { summary }) }, 'x-logo': 'a'.repeat(9_000_000) });
    files['api/main.json'] = `// Saved by hand.\n${files['api/main.json'].replace('"operationId"', '/* " */ $&')}`;
    expect((await compileFiles(files)).tools).toMatchObject([{ path: 'a', description: summary }]);
  });

  test.each([
    ['Markdown fence', `\`\`\`yaml\n${yaml('paths: {}')}\n\`\`\`\n`],
    ['no-break space', yaml('paths:\n  /a:\n    get:\u00a0{}\n    put: {}')],
  ])('a %s from pasted text is named', async (cause, document) => {
    const { diagnostics } = await compileApi(document);
    expect(diagnostics).toMatchObject([{ code: 'syntax-error', hint: expect.stringContaining(cause) }]);
  });

  test('a file with too many values is refused', async () => {
    const { diagnostics } = await compileApi(yaml(`a: [${'0,'.repeat(3_500_000)}]`));
    expect(diagnostics).toMatchObject([{ code: 'limit-exceeded', message: expect.stringContaining('3.5 million') }]);
  });

  test('the files of one document share its limit on values', async () => {
    const part = (id, count) => `get: { operationId: ${id} }\nx-list: [${'0,'.repeat(count)}]`;
    const compiled = await compileFiles({
      ...apiFiles({ paths: { '/a': { $ref: 'a.yml' }, '/b': { $ref: 'b.yml' } } }),
      'api/a.yml': part('a', 100_000),
      'api/b.yml': part('b', 3_450_000),
    });
    expect(paths(compiled)).toEqual(['a']);
    expect(compiled.diagnostics).toMatchObject([{ file: 'api/b.yml', hint: expect.stringContaining('3.5 million') }]);
  });

  test('a file in another encoding is refused, but U+FFFD in UTF-8 is only text', async () => {
    const document = (summary) => yaml(`paths: { /a: { get: { summary: ${summary} } } }`);
    const latin1 = await compileFiles({ ...apiFiles(''), 'api/main.yaml': Buffer.from(document('Café'), 'latin1') });
    expect(latin1.diagnostics).toMatchObject([{ message: 'This is not UTF-8 text.', line: 3 }]);
    expect(found(await compileApi(document('Caf\ufffd')))).toEqual([]);
  });

  test('an operation that a repeated key or a method in capitals hides is reported', async () => {
    const compiled = await compileApi(
      yaml(`x-shared: &it { get: {} }
paths:
  /a: { get: {} }
  /a: { put: {}, put: {}, POST: {} }
  /b: { <<: *it, get: {} }`),
    );
    expect(paths(compiled)).toEqual(['get_b', 'put_a']);
    expect(found(compiled)).toEqual(['/a', 'put', 'POST'].map((at) => `operation-unsupported ${at}`));
  });

  const many = Array.from({ length: 1000 }, (_, at) => `k${at}`);
  const laughs = Array.from({ length: 30 }, (_, at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`).join('\n');
  test.each([
    ['aliases that multiply', yaml(`a0: &a0 [x]\n${laughs}`), 'limit-exceeded'],
    ['merges that multiply', yaml(`a: &a {${many}}\nb: [${'{ <<: *a },'.repeat(1000)}]`), 'limit-exceeded'],
    ['an alias inside its anchor', yaml('a: &a [*a]'), 'syntax-error'],
    ['endless brackets', yaml(`a: ${'['.repeat(100_000)}`), 'syntax-error'],
    ['a mistake in the syntax', yaml('a: b: c'), 'syntax-error'],
    ['another version', 'openapi: 4.0.0', 'definition-invalid'],
    ['nothing', '', 'definition-invalid'],
  ])('a document with %s gets one error', async (_, document, code) => {
    expect((await compileApi(document)).diagnostics).toMatchObject([
      { code, file: 'api/main.yaml', severity: 'error' },
    ]);
  });
});
