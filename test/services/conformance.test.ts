import { execFile } from 'node:child_process';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { createProject, repository, temporaryDirectory } from '../support/project.js';

// Installed by `npm ci --prefix test/conformance`.
const suite = join(repository, 'test/conformance');
const node22 = join(suite, 'node_modules/node/bin/node');
const runner = join(suite, 'node_modules/@modelcontextprotocol/conformance/dist/index.js');

const project = createProject();
cpSync(join(repository, 'fixtures/conformance'), project.root, { recursive: true });
// The fixture's tools that change a list do so by unmounting an entry in this store.
const env = { TOOLWRIGHT_STORE: join(temporaryDirectory(), 'store.db') };
const url = await project.start(['serve', '--no-auth', '--port', '0'], { env }).listening();

/** Every check of every server scenario for a revision, with `name` as `scenario:check`. */
async function runSuite(revision) {
  const output = temporaryDirectory();
  const args = [runner, 'server', '--url', url, '--suite', 'all', '--spec-version', revision, '--output-dir', output];
  // It exits with 1 on a failure, and the files that it writes say which check failed and why.
  await promisify(execFile)(node22, args, { maxBuffer: 1 << 26 }).catch((error) => expect(error.code).toBe(1));
  return readdirSync(output).flatMap((folder) => {
    const scenario = folder.replace(/^server-|-\d{4}-\d\d-\d\dT.*$/g, '');
    const checks = JSON.parse(readFileSync(join(output, folder, 'checks.json'), 'utf8'));
    return checks.map((check) => ({ ...check, name: `${scenario}:${check.id}` }));
  });
}

test.each(['2025-11-25', '2026-07-28'])('the official suite for %s has no failure and no warning', async (revision) => {
  const checks = await runSuite(revision);
  const having = (status) => checks.filter((check) => check.status === status);
  const unmet = [...having('FAILURE'), ...having('WARNING')];
  expect(unmet.map(({ name, errorMessage }) => `${name}: ${errorMessage}`)).toEqual([]);
  const passed = having('SUCCESS');
  const counts = [passed, passed.filter(({ id }) => id === 'wire-schema-valid'), having('SKIPPED')];
  expect(readFileSync(join(repository, 'docs/mcp.md'), 'utf8')).toContain(
    `| ${revision} | ${counts.map(({ length }) => length).join(' | ')} |`,
  );
});
