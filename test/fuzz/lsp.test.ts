// Half-written text must never make the server fail, or leave a trace. FUZZ_CASES sets the number of edits.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BRIDGE, fixtureFiles, MODULE, PLUGIN, WORDS } from '../commands/lsp/samples.js';
import { checkFindings, openEditor } from '../support/editor.js';
import { createProject } from '../support/project.js';

const CASES = Number(process.env.FUZZ_CASES ?? 60);
const INSERTS = [...'{}[]()<>\'"`:,;#&*|\\\t\n\r\0', '', '/*', '---\n', '?>', '😀', '\ud800', '\ufeff', 'null'];

test('truncated and mutated files are answered', { timeout: 120_000 + CASES * 500 }, async () => {
  const site = fixtureFiles('drupal/site');
  const files = {
    ...WORDS,
    ...site,
    'tsconfig.json': JSON.stringify(WORDS['tsconfig.json']),
    'tools/text/text.tool.yml': fixtureFiles('examples/starter')['tools/text/text.tool.yml'],
    'tools/text/text.ts': 'export function count() {}\nexport function hash(input: { text: string }) {}\n',
    'toolwright.config.yml': site['toolwright.config.yml'].replace('sources:\n', 'sources:\n  - tools\n'),
  };
  const names = Object.keys(files).filter((name) => /^(tools\/|input|t\w+\.)/.test(name));
  const edit = fc.record({
    name: fc.constantFrom(...names, PLUGIN, BRIDGE, `${MODULE}/src/Plugin/tool/Tool/TagOrder.php`),
    where: fc.nat(),
    removed: fc.constantFrom(0, 1, 3, 20, Number.POSITIVE_INFINITY),
    inserted: fc.constantFrom(...INSERTS),
  });
  const { root } = createProject(files);
  const editor = await openEditor(root);
  const codes = new Set();
  for (const { name, where, removed, inserted } of fc.sample(edit, { seed: 14, numRuns: CASES, unbiased: true })) {
    const start = where % files[name].length;
    const text = files[name].slice(0, start) + inserted + files[name].slice(start + removed);
    await editor.type(name, text);
    for (const { code } of await editor.diagnostics()) codes.add(code);
    const cursor = text.slice(Math.max(0, start - 5));
    await Promise.all([editor.hover(name, cursor), editor.definitions(name, cursor), editor.fixes(name)]);
    expect(editor.faults, `${name}:\n${text}`).toEqual([]);
    await editor.close(name);
  }
  expect([...codes]).toEqual(expect.arrayContaining(['syntax-error', 'definition-invalid', 'config-invalid']));
  expect(await editor.findings()).toEqual(await checkFindings(root));
});
