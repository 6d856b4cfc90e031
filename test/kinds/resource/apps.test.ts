import { describe, expect, it } from 'vitest';
import { Compiler } from '../../../generator/compile.js';
import { compileFiles, MANIFEST } from '../../support/compile.js';

const HTTP = { method: 'GET', url: 'http://127.0.0.1:1/' };
const app = (more = {}) => ({ id: 'view', uri: 'ui://acme/view', file: '../app/view.html', ...MANIFEST, ...more });
const tool = (more = {}) => ({ id: 'show', ui: 'view', http: HTTP, ...MANIFEST, ...more });
const project = (html, files = {}, resource = {}) => ({
  'tools/view.resource.yml': app(resource),
  'app/view.html': html,
  ...files,
});

async function htmlOf({ files, diagnostics }) {
  expect(diagnostics).toEqual([]);
  return (await import(`data:text/javascript,${encodeURIComponent(files.get('assets/view.mjs'))}`)).default.read();
}

/** Runs the page's scripts as an HTML parser finds them, and returns the global names that they leave. */
async function run(html) {
  const [{ parse }, { runInNewContext }] = await Promise.all([import('parse5'), import('node:vm')]);
  const scriptsIn = (node) => (node.tagName === 'script' ? [node] : (node.childNodes ?? []).flatMap(scriptsIn));
  const globals = { log: [] };
  for (const { childNodes } of scriptsIn(parse(html))) runInNewContext(childNodes[0]?.value ?? '', globals);
  return globals;
}

const WHOLE = project(
  `<!doctype html>
<html><head>
<link rel="stylesheet" href="style.css" media="screen">
<style>p { background: url(dot.png) }</style>
<script defer src="late.js"></script>
<script src="/plain.js?v=1"></script>
<script type="application/json">{ "src": "kept.js" }</script>
</head><body><!-- <script src="gone.js"></script> -->
<img src="my%20dot.png" srcset="dot.png 2x, data:image/png;base64,AA== 3x" alt="é">
<script type="module" src="./main.js"></script>
<script type="module">import { next } from './count.ts'; log.push(next());</script>
</body></html>`,
  {
    'app/style.css': '@import "base.css"; b::after { content: "</style>" }',
    'app/base.css': 'a { color: red }',
    'app/extra.css': 'i { color: blue }',
    'app/dot.png': Buffer.from([0x89, 0xff]),
    'app/my dot.png': Buffer.from([1]),
    'app/plain.js': 'function clicked() {}\nlog.push("plain");',
    'app/late.js': 'log.push("late");',
    'app/count.ts': 'let count: number = 0;\nexport const next = () => ++count;',
    'app/main.ts':
      'import "./extra.css";\nimport { next } from "./count.js";\nlog.push("<!-- <script> </script>", next());',
  },
);

describe("an App's page", () => {
  it('becomes one document that behaves as its files did', async () => {
    const html = await htmlOf(await compileFiles(WHOLE));
    expect(html).toContain('<style media="screen">a{color:red}b:after{content:"<\\/style>"}</style>');
    expect(html).toContain('<style>i{color:#00f}</style>');
    expect(html).toMatch(/p\{background:url\(data:image\/png/);
    expect(html).toContain(
      '<img src="data:image/png;base64,AQ==" srcset="data:image/png;base64,if8= 2x, data:image/png;base64,AA== 3x" alt="é">',
    );
    const { log, clicked } = await run(html.replace(/<script type="application\/json">.*/, ''));
    expect(log).toEqual(['plain', '<!-- <script> </script>', 1, 2, 'late']);
    expect(clicked).toBeTypeOf('function');
  });

  it('is the same in another folder, with CRLF and a byte order mark', async () => {
    const saved = Object.entries(WHOLE).map(([name, text]) => [
      name,
      typeof text === 'string' ? `\ufeff${text.replaceAll('\n', '\r\n')}` : text,
    ]);
    const [clean, other] = [await compileFiles(WHOLE), await compileFiles(Object.fromEntries(saved))];
    expect([...other.files]).toEqual([...clean.files]);
  });

  it('is built again when a script, an image or a missing import changes', async () => {
    const { project: files } = await compileFiles(
      project('<img src=a.png><script type=module src=a.ts></script>', {
        'app/a.ts': 'import "./parts/b"',
        'app/a.png': Buffer.from([0xff]),
      }),
    );
    const compiler = new Compiler({ root: files.root });
    expect((await compiler.run('emit')).diagnostics).toMatchObject([
      { code: 'reference-missing', file: 'app/a.ts', column: 8 },
    ]);
    for (const [change, expected] of [
      [{ 'app/parts/b.ts': 'alert(1)' }, 'alert(1)'],
      [{ 'app/parts/b.ts': 'alert(2)' }, 'alert(2)'],
      [{ 'app/a.png': Buffer.from([0xfe]) }, 'base64,/g=='],
    ]) {
      files.write(change);
      expect(compiler.refresh()).toBe(true);
      expect(await htmlOf(await compiler.run('emit'))).toContain(expected);
    }
    expect(compiler.refresh()).toBe(false);
  });

  it.each([
    ['<script src="no.js"></script>', {}, 'reference-missing', 'src="no.js"'],
    [
      '<p>é</p>\n<script type=module>/* é */ import "no-such-package"</script>',
      {},
      'reference-missing',
      '"no-such-package"',
    ],
    ['<script src=a.ts></script>', { 'app/a.ts': '\nlet é = ;' }, 'syntax-error', ';'],
    [
      '<link rel=stylesheet href=a.css>',
      { 'app/a.css': 'a { background: url(no.png) }' },
      'reference-missing',
      'no.png',
    ],
    [
      '<script src="https://cdn.example.com/a.js"></script>',
      {},
      'app-origin-blocked',
      'src="https://cdn.example.com/a.js"',
    ],
    ['<p>\n<p><style>a { color: red }\n b { background: url(no.png) }</style>', {}, 'reference-missing', 'no.png'],
    [Buffer.from('<p>\ncafé</p>', 'latin1'), {}, 'syntax-error', '\ufffd'],
    ['<script src=a.js></script>', { 'app/a.js': Buffer.from('alert("é")', 'latin1') }, 'syntax-error', '\ufffd'],
    [
      '<link rel=stylesheet href=a.css>',
      { 'app/a.css': Buffer.from('\ufeffa {}', 'utf16le') },
      'syntax-error',
      '\ufffd',
    ],
  ])('%s is reported at its place', async (html, files, code, at) => {
    expect((await compileFiles(project(html, files))).problems()).toMatchObject([
      { code, at: expect.stringContaining(at) },
    ]);
  });

  it('may hold the replacement character itself', async () => {
    expect(await htmlOf(await compileFiles(project('<p>\ufffd')))).toBe('<p>\ufffd');
  });

  it('may nest 512 elements, with `html` and `body`', async () => {
    const problemsAt = async (depth) => (await compileFiles(project(`${'<div>'.repeat(depth - 3)}<hr><b>`))).problems();
    expect(await problemsAt(512)).toEqual([]);
    expect(await problemsAt(513)).toMatchObject([{ code: 'limit-exceeded', at: '<b>' }]);
  });

  it('may not grow past what the gateway serves', async () => {
    const html = `${'<img src=a.png>'.repeat(11)}<img src="a.png">${'<img src=a.png>'.repeat(1000)}`;
    expect((await compileFiles(project(html, { 'app/a.png': Buffer.alloc(2 ** 20) }))).problems()).toMatchObject([
      { code: 'limit-exceeded', at: 'src="a.png"', message: expect.stringContaining('16 MB') },
    ]);
  });

  it('may load from the sites that it lists, and through an import map', async () => {
    const html = `<img src="//img.example.com/a.png"><script type="importmap">{"imports":{"lib":"https://cdn.example.com/l.js"}}</script>
      <script type="module">import "lib"</script>`;
    const _meta = { ui: { csp: { resourceDomains: ['https://*.example.com'] } } };
    expect(await htmlOf(await compileFiles(project(html, {}, { _meta })))).toContain('import"lib"');
  });
});

describe("a tool's ui", () => {
  it("gives the App's URI beside the rest of _meta, also under a mount", async () => {
    const { files, diagnostics } = await compileFiles({
      ...project(
        '<p>',
        { 'tools/show.tool.yml': tool({ _meta: { ui: { visibility: ['app'] } } }) },
        { mimeType: 'text/html' },
      ),
      'toolwright.config.yml': { sources: [{ path: 'tools', mount: 'shop' }] },
    });
    expect(diagnostics).toEqual([]);
    const { tools, resources } = JSON.parse(files.get('catalog.json'));
    expect(tools[0]._meta).toEqual({
      ui: { visibility: ['app'], resourceUri: 'ui://acme/view' },
      'ui/resourceUri': 'ui://acme/view',
    });
    expect(resources[0].mimeType).toBe('text/html;profile=mcp-app');
  });

  it.each([
    [{ ui: 'veiw' }, {}, 'Did you mean `view`?'],
    [{ ui: 'ui://acme/view' }, {}, 'Give its path, `view`'],
    [{}, { uri: 'docs://view' }, 'does not start with `ui://`'],
    [{}, { mimeType: 'text/plain' }, 'not an HTML page'],
    [{}, { defaultConfiguration: { enabled: false } }, 'There is no App'],
    [{ _meta: { ui: { resourceUri: 'ui://other' } } }, {}, 'names a different App'],
  ])('%j with the resource %j is refused', async (own, resource, words) => {
    const [{ severity, message, hint }, ...rest] = (
      await compileFiles(project('<p>', { 'tools/show.tool.yml': tool(own) }, resource))
    ).problems();
    expect([severity, `${message} ${hint}`, rest]).toEqual(['error', expect.stringContaining(words), []]);
  });
});
