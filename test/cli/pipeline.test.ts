import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { cliPath, createProject, repository, temporaryDirectory } from '../support/project.js';

const page = readFileSync(join(repository, 'docs/pipelines.md'), 'utf8');
const { steps } = parse(/```yaml\n(.*?)```/s.exec(page)[1]).jobs.tools;
// Building has tests of its own.
const commands = steps.flatMap(({ run }) => (!run || /npm ci|toolwright build/.test(run) ? [] : [run]));

const manifest = (days) => `id: forecast
description: Forecast.
defaultConfiguration: { enabled: true }
permission: []
http: { method: GET, url: "https://example.com/forecast" }
inputSchema: { properties: { days: ${days} }, additionalProperties: false }
`;

test("the manual's workflow passes a safe change and stops the others, for a project in a subfolder", async () => {
  const checkout = createProject({ 'api/package.json': { name: 'acme', type: 'module' } });
  const cwd = join(checkout.root, 'api');
  const edit = (days) => checkout.write({ 'api/tools/a.tool.yml': manifest(days) });
  const generate = async () => expect((await checkout.run(['generate'], { cwd })).code).toBe(0);
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=ci', '-c', 'user.email=ci@example.com', ...args], {
      cwd: checkout.root,
      stdio: 'pipe',
    });
  const runner = temporaryDirectory();
  const workflow = () => {
    const env = {
      ...process.env,
      GITHUB_BASE_REF: 'main',
      RUNNER_TEMP: runner,
      GITHUB_STEP_SUMMARY: join(runner, 'summary'),
    };
    const script = commands.join('\n').replaceAll('npx toolwright', `"${process.execPath}" "${cliPath}"`);
    return spawnSync('bash', ['-eo', 'pipefail', '-c', script], { cwd, env, encoding: 'utf8' });
  };

  edit('{ type: integer, maximum: 7 }');
  await generate();
  git('init');
  git('add', 'api');
  git('commit', '--no-gpg-sign', '-m', 'Start');
  git('update-ref', 'refs/remotes/origin/main', 'HEAD');

  edit('{ type: integer, maximum: 14 }');
  expect(workflow()).toMatchObject({ status: 1, stderr: expect.stringContaining('out of date') });
  await generate();
  expect(workflow()).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('0 breaking, 0 undecided, 1 compatible.'),
  });

  edit('{ type: integer, maximum: 3 }');
  await generate();
  expect(workflow().status).toBe(1);
  expect(readFileSync(join(runner, 'summary'), 'utf8')).toContain('| **breaking** | `forecast` | `input.days` |');

  edit('{ type: integer, maximun: 3 }');
  await generate();
  expect(workflow()).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('::warning file=api/tools/a.tool.yml,line=6,'),
  });
});
