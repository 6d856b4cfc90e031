// Follows docs/tutorial.md in a shell, with the page's own files and commands, and compares the output that it shows.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { commandsOf, outputPattern, samplesOf } from '../support/manual.js';
import { connectHttp, ERAS } from '../support/mcp.js';
import { cliPath, repository, startNode, temporaryDirectory, writeFiles } from '../support/project.js';

const PAGE_ORIGIN = 'http://127.0.0.1:8787';
const home = temporaryDirectory();
const project = join(home, 'my-tools');
const shellState = join(home, 'state.sh');
const env = { PATH: process.env.PATH, HOME: home, NO_COLOR: '1', npm_config_offline: 'true' };
let server;
let origin = PAGE_ORIGIN;

/** Each command has a shell of its own, which takes over the variables and the folder of the one before. */
function shell(command) {
  const script = `. "${shellState}"; cd "$PWD"; { ${command}; } 2>&1; status=$?; export -p > "${shellState}"; exit $status`;
  const { status, stdout } = spawnSync('bash', ['-c', script], { env, encoding: 'utf8', timeout: 100_000 });
  return { status, output: stdout };
}

/** Links what npm would install. npm itself would ask a registry, and rebuild this checkout under the other tests. */
function install() {
  const link = (target, name) => {
    const path = join(project, 'node_modules', name);
    mkdirSync(dirname(path), { recursive: true });
    if (!existsSync(path)) symlinkSync(target, path);
  };
  link(repository, 'toolwright');
  for (const name of ['@types/node', 'vitest', '.bin/vitest']) link(join(repository, 'node_modules', name), name);
  writeFileSync(join(project, 'node_modules/.bin/toolwright'), `#!/bin/sh\nexec node "${cliPath}" "$@"\n`, {
    mode: 0o755,
  });
}

const wordsOf = (command) => shell(`printf '%s\\n' ${command}`).output.trimEnd().split('\n');

async function serve(command, shown) {
  await server?.stop();
  const [program, script, ...args] = wordsOf(command);
  server = startNode([program === 'npx' ? cliPath : script, ...args, '--port', '0'], { cwd: project });
  ({ origin } = new URL(await server.listening()));
  shell(`export TOOLWRIGHT_URL=${origin}`);
  await expect.poll(() => server.output().replaceAll(origin, PAGE_ORIGIN)).toMatch(outputPattern(shown));
  expect((await fetch(`${origin}/~ui`)).status).toBe(200);
}

/** The official clients stand in for Claude Code, with the URL and the header that the page gives it. */
async function connectClients(command) {
  const words = wordsOf(command);
  const url = words.find((word) => word.startsWith(PAGE_ORIGIN)).replace(PAGE_ORIGIN, origin);
  const [name, value] = words[words.indexOf('--header') + 1].split(': ');
  for (const era of ERAS) {
    const client = await connectHttp(era, url, { headers: { [name]: value } });
    expect((await client.names()).filter((tool) => !tool.startsWith('tb_'))).toEqual(['shop__refund']);
    expect((await client.call('shop__refund', { order: 7, cents: 1200 })).structuredContent).toEqual({
      receipt: 'Refunded 1200 cents of order 7.',
    });
    await client.close();
  }
}

async function run({ command, shown }) {
  if (command.startsWith('npm install')) return install();
  if (command.startsWith('claude ')) return connectClients(command);
  if (/ serve\b/.test(command)) return serve(command, shown);
  const { status, output } = shell(command);
  if (shown) expect(output, command).toMatch(outputPattern(shown));
  expect(status, `${command}\n${output}`).toBe(/^(error|invalid_argument)\b/.test(shown) ? 1 : 0);
}

function applyEdit(file, diff) {
  const [before, after] = diff.split('\n').map((line) => line.slice(1));
  writeFiles(project, { [file]: readFileSync(join(project, file), 'utf8').replace(before, after) });
}

test('the tutorial leads from nothing to a built server, and shows the real output', { timeout: 300_000 }, async () => {
  const clone = join(home, 'toolwright');
  mkdirSync(clone);
  symlinkSync(join(repository, 'lib'), join(clone, 'lib'));
  writeFileSync(shellState, `export PWD="${clone}"`);
  let lastFile;
  for (const { language, code, file } of samplesOf('docs/tutorial.md')) {
    if (language === 'console') for (const step of commandsOf(code)) await run(step);
    else if (language === 'diff') applyEdit(lastFile, code);
    else writeFiles(project, { [file]: code });
    lastFile = file ?? lastFile;
  }
  expect(server.child.spawnargs).toContain('dist/server.mjs');
});
