import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { repository, runNode } from '../support/project.js';
import { copyProject, expectStillOffered, frozen, frozenLines } from './frozen.js';
import { commandFacts } from './surface/commands.js';
import { keyFacts } from './surface/keys.js';
import { typeFacts } from './surface/types.js';

// The package resolves its own name through its `exports`, as a user's project does.
const require = createRequire(import.meta.url);
const cli = join(repository, require('toolwright/package.json').bin.toolwright);
const types = frozenLines('surface/types.txt');

test('every released export keeps its members and their types', () => {
  expectStillOffered(
    types,
    typeFacts(repository, (path) => types.includes(`${path} is a type`)),
  );
});

test('every released value can be imported', () => {
  const values = types.filter((fact) => fact.endsWith(' is a value'));
  const entries = new Set(values.map((fact) => fact.split(' ')[0]));
  expectStillOffered(
    values,
    [...entries].flatMap((entry) => Object.keys(require(entry)).map((name) => `${entry} ${name} is a value`)),
  );
});

test("the frozen generated code and a user's program pass tsc against today's types", async () => {
  const { root } = copyProject();
  const tsc = join(repository, 'node_modules/typescript/bin/tsc');
  expect(await runNode([tsc], { cwd: root })).toEqual({ code: 0, stdout: '', stderr: '' });
});

test('every released key of the configuration and of a manifest is allowed', () => {
  expectStillOffered(
    frozenLines('surface/keys.txt'),
    ['config', 'manifest'].flatMap((name) => keyFacts(name, require(`toolwright/schemas/${name}.schema.json`))),
  );
});

test('every released diagnostic code is known, and none is stricter', () => {
  const { explain } = require('toolwright/generator');
  const levels = ['warning', 'error', 'fixed'];
  const released = frozenLines('surface/diagnostics.txt');
  const today = released.flatMap((fact) => {
    const [code] = fact.split(' ');
    const entry = explain(code);
    const noLaxer = entry ? levels.slice(levels.indexOf(entry.fixed ? 'fixed' : entry.severity)) : [];
    return noLaxer.map((level) => `${code} ${level}`);
  });
  expectStillOffered(released, today);
});

describe("the frozen project's sources, built today", () => {
  const { root } = copyProject();
  const run = (...args) => runNode([cli, ...args], { cwd: root });
  beforeAll(async () => {
    const { code, stdout, stderr } = await run('build');
    expect(code, stdout + stderr).toBe(0);
  });

  test('diff reads the frozen catalog, and finds no break until a tool is removed', async () => {
    const old = join(frozen, 'project/generated/catalog.json');
    const { code, stdout } = await run('diff', old, 'generated/catalog.json', '--json');
    expect({ code, ...JSON.parse(stdout) }).toMatchObject({ code: 0, compatible: true });

    const [before, after] = [old, join(root, 'generated/catalog.json')].map((file) => JSON.parse(readFileSync(file)));
    const tools = after.tools.filter((tool) => tool.path !== 'send_email');
    expect(require('toolwright/generator').diffCatalogs(before, { ...after, tools })).toMatchObject({
      compatible: false,
      changes: expect.arrayContaining([expect.objectContaining({ path: 'send_email' })]),
    });
  });

  test('the command and the bundles keep every released command, argument and flag', async () => {
    expectStillOffered(frozenLines('surface/commands.txt'), [
      ...(await commandFacts('toolwright', cli)),
      ...(await commandFacts('server.mjs', join(root, 'dist/server.mjs'))),
      ...(await commandFacts('lobby.mjs', join(root, 'dist/devices/lobby.mjs'))),
    ]);
  });
});
