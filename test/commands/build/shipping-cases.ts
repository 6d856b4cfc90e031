// One project with a tool for each way in which code depends on where it is. Its packages are reductions of real ones.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { thisPlatform } from '../../../generator/commands/build/native.js';
import { LEAN } from '../../support/compile.js';
import { repository } from '../../support/project.js';
import { tool } from './support.js';

const HEAD = `import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path, { dirname, join as joinPath } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
const here = dirname(fileURLToPath(import.meta.url));
const read = (place: string | URL) => readFileSync(place, 'utf8');
const later = (text: string) => text;`;
export const toolFile = (id, expression, head = '') =>
  tool(id, `async execute(): Promise<string> { return String(${expression}); }`, { head: `${HEAD}\n${head}` });
export const pkg = (folder, manifest, files) =>
  Object.fromEntries(
    Object.entries({ 'package.json': manifest, ...files }).map(([name, text]) => [`${folder}/${name}`, text]),
  );
export const installed = (name, manifest, files) => pkg(`node_modules/${name}`, { name, ...manifest }, files);

const QUIT = '{ process.exit(3); }';
const ADDON = readFileSync(join(repository, `node_modules/@libsql/${thisPlatform()}/index.node`));

/** The answer, the expression that gives it, and what the module needs above it. */
export const CASES = {
  url: ['note', "read(new URL('./note.txt', import.meta.url))"],
  odd_name: ['odd', "read(joinPath(here, 'é #1 %.txt'))"],
  sum: ['note', "read(here +\n'/../tools/note.txt')"],
  shorthand: [
    'note',
    'read(({ file }).file)',
    "const NAME = 'note.txt'; const file = path.resolve(import.meta.dirname, NAME);",
  ],
  exported: ['deep', "read(joinPath(PAGES, 'sub/b.md'))", "import { PAGES } from '../lib/paths.js';"],
  folder: ['a.md,sub', "readdirSync(joinPath(here, '..', 'pages'))"],
  chosen: ['deep', "read(joinPath(here, '../pages', later('sub/b.md')))"],
  pattern: ['hello', "read(new URL(`./${later('en')}.words`, import.meta.url))"],
  page: ['form', "read(joinPath(here, 'reset-password.html'))"],
  destructured: ['note', "read(joinPath(folder, 'note.txt'))", 'const { dirname: folder } = import.meta;'],
  meta_resolve: ['note', "read(new URL(import.meta.resolve('./note.txt')))"],
  decoded: ['odd', "read(decodeURIComponent(new URL('é %231 %25.txt', import.meta.url).pathname))"],
  awaited_path: ['note', "read((await import('node:path')).join(here, 'note.txt'))"],
  beside_json: [
    '1 row',
    "rows + read(joinPath(here, '../data', later('b.csv')))",
    "import rows from '../data/a.json';",
  ],
  fallback: ['note', "read(process.env.NOT_SET ?? joinPath(here, 'note.txt'))"],
  probed: [
    'true',
    "isDirectory(joinPath(here, '../probed'))",
    'const isDirectory = (place: string) => readdirSync(place).length > 0;',
  ],
  own_package: ['1.2.3', "createRequire(import.meta.url)('../package.json').version"],
  named_require: ['plain', "require('plain')", 'const require = createRequire(import.meta.url);'],
  resolved: ['words', "read(createRequire(import.meta.url).resolve('reader/words.txt'))"],
  imported: ['loaded', "(await import(new URL('../lib/plain.mjs', import.meta.url).href)).default"],
  addon: ['function', "typeof createRequire(import.meta.url)('../lib/addon.node').databaseOpen"],
  guards: [
    'alive',
    "'alive'",
    "import '../lib/guard.mjs'; import '../lib/server.mjs'; import '../lib/guard.cjs'; import 'guarded';",
  ],
  worker: ['plain words', "(await once(new Worker(new URL('../lib/worker.mjs', import.meta.url)), 'message'))[0]"],
  child: ['main', "execFileSync(process.execPath, [joinPath(here, '../lib/child.cjs')])"],
  umd: ['inner', 'umd', "import umd from 'umd';"],
  reader: [
    'words 2 1',
    '[words, helper, oldHelper].join(" ")',
    "import { words, helper } from 'reader'; import oldHelper from 'helper';",
  ],
  one_instance: [
    'true',
    'shared === viaReader',
    "import shared from 'shared'; import { shared as viaReader } from 'reader';",
  ],
  esm: ['esm named', '`${esm} ${named}`', "import esm, { named } from '@acme/esm';"],
  awaiting: ['awaited', 'awaited', "import awaited from 'awaiting';"],
  native: ['function', 'typeof native.databaseOpen', "import native from 'native';"],
  program: ['ran\n', 'run()', "import run from 'program';"],
  optional: ['fine', 'optional', "import optional from 'optional';"],
  driver: ['driven', "connect({ client: 'driver' })", "import connect from 'connector';"],
  own_choice: ['dialect', "dialects('a')", "import dialects from 'dialects';"],
  transport: ['pretty', "pino({ target: 'pretty' })", "import pino from 'pino';"],
};

export const FILES = {
  ...LEAN,
  'package.json': { name: 'acme', version: '1.2.3', type: 'module', dependencies: { driver: '1', unused: '1' } },
  '.env': 'TOKEN=SECRET_VALUE',
  'tools/note.txt': 'note',
  'tools/é #1 %.txt': 'odd',
  'tools/reset-password.html': 'form',
  'data/a.json': '1',
  'data/b.csv': ' row',
  'tools/en.words': 'hello',
  'pages/a.md': 'page',
  'probed/a.txt': '',
  'pages/sub/b.md': 'deep',
  'lib/paths.ts': "import { join } from 'node:path'; export const PAGES = join(import.meta.dirname, '../pages');",
  'lib/plain.mjs': "export default 'loaded';",
  'lib/addon.node': ADDON,
  'lib/guard.mjs': `import { fileURLToPath, pathToFileURL } from 'node:url';
    const __filename = fileURLToPath(import.meta.url);
    const isMain = (meta) => meta.url === pathToFileURL(process.argv[1]).href;
    if (import.meta.url === \`file://\${process.argv[1]}\` || process.argv[1] === __filename) ${QUIT}
    if (decodeURI(import.meta.url) === 'file://' + process.argv[1]) ${QUIT}
    if (import.meta.url.endsWith(process.argv[1]) || isMain(import.meta) || import.meta.main) ${QUIT}`,
  'lib/server.mjs': `if (process.argv[1] === import.meta.filename) ${QUIT}`,
  'lib/guard.cjs': `if (require.main === module || !module.parent || process.argv[1] === __filename) ${QUIT} exports.a = 1;`,
  'lib/worker.mjs': `import { parentPort } from 'node:worker_threads'; import plain from 'plain'; import { words } from 'reader';
    parentPort.postMessage(plain + ' ' + words);`,
  'lib/child.cjs': "if (require.main === module) process.stdout.write('main');",
  ...installed('plain', {}, { 'index.js': "module.exports = 'plain';" }),
  ...installed('unused', {}, { 'index.js': '' }),
  ...installed('guarded', {}, { 'index.js': `if (require.main === module || process.argv[1] === __filename) ${QUIT}` }),
  ...installed(
    'umd',
    {},
    {
      'index.js': "(function (factory) { module.exports = factory(require); })((require) => require('./inner'));",
      'inner.js': "module.exports = 'inner';",
    },
  ),
  ...installed(
    'reader',
    { dependencies: { helper: '2' } },
    {
      'index.js': `exports.words = require('fs').readFileSync(__dirname + '/words.txt', 'utf8');
      exports.helper = require('helper'); exports.shared = require('shared');`,
      'words.txt': 'words',
      '.env': 'SECRET_VALUE',
      'build/config.gypi': 'SECRET_VALUE',
      'node_modules/helper/index.js': 'module.exports = 2;',
    },
  ),
  ...installed('helper', {}, { 'index.js': 'module.exports = Number(require("fs").existsSync(__dirname));' }),
  ...installed('shared', {}, { 'index.js': 'module.exports = {};' }),
  ...installed(
    '@acme/esm',
    { exports: './index.mjs' },
    {
      'index.mjs': `import { readFileSync } from 'node:fs';
      export default readFileSync(new URL('a.txt', import.meta.url), 'utf8'); export const named = 'named';`,
      'a.txt': 'esm',
    },
  ),
  ...installed(
    'awaiting',
    { type: 'module', main: 'index.js' },
    {
      'index.js':
        "import { readFile } from 'node:fs/promises'; export default await readFile(new URL('a.txt', import.meta.url), 'utf8');",
      'a.txt': 'awaited',
    },
  ),
  ...installed('native', {}, { 'index.js': "module.exports = require('./addon.node');", 'addon.node': ADDON }),
  ...installed(
    'program',
    {},
    {
      'index.js':
        "module.exports = () => require('child_process').execFileSync(require('path').join(__dirname, 'run'));",
      run: '#!/bin/sh\necho ran\n',
    },
  ),
  ...installed('optional', {}, { 'index.js': "module.exports = process.env.NOT_SET ? require('absent') : 'fine';" }),
  ...installed('connector', {}, { 'index.js': 'module.exports = ({ client }) => require(client);' }),
  ...installed(
    'dialects',
    {},
    {
      'index.js': "module.exports = (name) => { const path = './' + name; return require(path); };",
      'a.js': "module.exports = 'dialect';",
    },
  ),
  ...installed('driver', {}, { 'index.js': "module.exports = 'driven';" }),
  // As pino does, it looks for the target from its caller's file.
  ...installed(
    'pino',
    {},
    {
      'index.js': `module.exports = ({ target }) => {
      const before = Error.prepareStackTrace;
      Error.prepareStackTrace = (_, sites) => sites;
      const caller = new Error().stack[1].getFileName();
      Error.prepareStackTrace = before;
      return require(require('module').createRequire(caller).resolve(target));
    };`,
    },
  ),
  ...installed('pretty', {}, { 'index.js': "module.exports = 'pretty';" }),
  ...Object.fromEntries(Object.entries(CASES).map(([id, [, ...code]]) => [`tools/${id}.ts`, toolFile(id, ...code)])),
};
