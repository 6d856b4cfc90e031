import { cpSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { createProject, repository, runCli, runNode, temporaryDirectory, writeFiles } from '../../support/project.js';
import { snapshot } from '../build/support.js';

const manifestOf = (root) => JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

test('a new project depends on this checkout, and a second run changes nothing', async () => {
  const cwd = temporaryDirectory();
  const root = join(cwd, 'My Tools');
  const first = await runCli(['init', 'My Tools'], { cwd });
  expect(first.stdout).toContain("Next:\n  cd 'My Tools'\n  npm install\n  npm run dev");
  const { name, devDependencies } = manifestOf(root);
  expect(name).toBe('my-tools');
  expect(resolve(root, /^file:(.+)/.exec(devDependencies.toolwright)[1])).toBe(resolve(repository));

  writeFiles(root, { 'tools/greet.ts': 'edited' });
  const before = snapshot(root);
  const second = JSON.parse((await runCli(['init', '--json'], { cwd: root })).stdout);
  expect(second).toMatchObject({ created: [], install: expect.stringMatching(/^npm install --save-dev '?file:/) });
  expect(snapshot(root)).toEqual(before);
});

test('in a CommonJS package, it builds with no warning, passes tsc, and names schemas that exist', async () => {
  const project = createProject({ 'package.json': '{"name":"mine","type":"commonjs"}' });
  const { stdout } = await project.run(['init']);
  expect(stdout).toContain('skipped package.json: it exists');
  expect(stdout).not.toContain('npm install');
  expect(project.read('package.json')).toBe('{"name":"mine","type":"commonjs"}');
  expect(await project.run(['build', '--max-warnings', '0'])).toMatchObject({ code: 0 });
  expect(JSON.parse(project.read('generated/catalog.json')).deliveryKey).toBe('_delivery');
  const tsc = await runNode([join(repository, 'node_modules/typescript/bin/tsc')], { cwd: project.root });
  expect(tsc).toMatchObject({ code: 0, stdout: '' });
  for (const file of ['toolwright.config.yml', 'tools/text.tool.yml']) {
    const [, schema] = /^# yaml-language-server: \$schema=(\S+)/.exec(project.read(file));
    expect(existsSync(join(project.root, dirname(file), schema))).toBe(true);
  }
});

test('it adds no second configuration, and no manifest for a handler that it did not write', async () => {
  const project = createProject({ 'toolwright.config.json': {}, 'tools/text.ts': '' });
  const { stdout } = await project.run(['init']);
  expect(stdout).toContain('skipped toolwright.config.yml: toolwright.config.json exists');
  expect(stdout).toContain('skipped tools/text.tool.yml: tools/text.ts exists');
  expect(existsSync(join(project.root, 'toolwright.config.yml'))).toBe(false);
});

test('a folder that cannot be made is explained', async () => {
  const { code, stderr } = await createProject().run(['init', 'package.json']);
  expect(code).toBe(2);
  expect(stderr).toMatch(/^error: A project cannot be made in package.json: .*\n$/);
});

test('an installed copy passes on where it came from, and never a registry version', async () => {
  const host = temporaryDirectory();
  const installed = join(host, 'node_modules/toolwright');
  for (const name of ['package.json', ...manifestOf(repository).files])
    cpSync(join(repository, name), join(installed, name), { recursive: true });
  symlinkSync(join(repository, 'node_modules'), join(installed, 'node_modules'));
  const cases = [
    ['file:toolwright.tgz', 'file:../toolwright.tgz'],
    ['git+ssh://git@example.com/toolwright.git#v1', 'git+ssh://git@example.com/toolwright.git#v1'],
    ['git+https://me:token@example.com/toolwright.git', 'file:vendor/toolwright'],
    ['file:deleted.tgz', 'file:vendor/toolwright'],
    ['^0.1.0', 'file:vendor/toolwright'],
  ];
  for (const [index, [toolwright, expected]] of cases.entries()) {
    writeFiles(host, { 'package.json': { dependencies: { toolwright } }, 'toolwright.tgz': '' });
    await runNode([join(installed, 'lib/generator/cli/main.js'), 'init', `app${index}`], { cwd: host });
    expect(manifestOf(join(host, `app${index}`)).devDependencies.toolwright).toBe(expected);
  }
  expect(manifestOf(join(host, 'app4/vendor/toolwright'))).not.toHaveProperty('scripts');
});
