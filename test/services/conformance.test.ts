import { execFile } from 'node:child_process';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { createProject, repository, temporaryDirectory } from '../support/project.js';

// Installed by `npm ci --prefix test/conformance`.
const suite = join(repository, 'test/conformance');
const node22 = join(suite, 'node_modules/node/bin/node');
const runner = join(suite, 'node_modules/@modelcontextprotocol/conformance/dist/index.js');
const expectedFailures = parse(readFileSync(join(suite, 'expected-failures.yml'), 'utf8'));

const project = createProject();
cpSync(join(repository, 'fixtures/conformance'), project.root, { recursive: true });
const url = await project.start(['serve', '--no-auth', '--port', '0']).listening();

/** Every check of every server scenario for a revision, with `name` as `scenario:check`. */
async function runSuite(revision) {
  const output = temporaryDirectory();
  const args = [runner, 'server', '--url', url, '--suite', 'all', '--spec-version', revision, '--output-dir', output];
  // It exits with 1 for the expected failures too, so the verdict comes from the files that it writes.
  await promisify(execFile)(node22, args, { maxBuffer: 1 << 26 }).catch((error) => expect(error.code).toBe(1));
  return readdirSync(output).flatMap((folder) => {
    const scenario = folder.replace(/^server-|-\d{4}-\d\d-\d\dT.*$/g, '');
    const checks = JSON.parse(readFileSync(join(output, folder, 'checks.json'), 'utf8'));
    return checks.map((check) => ({ ...check, name: `${scenario}:${check.id}` }));
  });
}

test.each(['2025-11-25', '2026-07-28'])(
  'the official suite for %s fails only where it is expected to',
  async (revision) => {
    const checks = await runSuite(revision);
    const having = (status) => checks.filter((check) => check.status === status);
    const unmet = [...having('FAILURE'), ...having('WARNING')];
    const expected = Object.values(expectedFailures[revision] ?? {}).flat();

    expect(
      unmet.filter(({ name }) => !expected.includes(name)).map(({ name, errorMessage }) => `${name}: ${errorMessage}`),
    ).toEqual([]);
    expect(expected.filter((name) => !unmet.some((check) => check.name === name))).toEqual([]);
    const counts = ['SUCCESS', 'FAILURE', 'WARNING', 'SKIPPED'].map((status) => having(status).length);
    counts.splice(1, 0, having('SUCCESS').filter(({ id }) => id === 'wire-schema-valid').length);
    expect(readFileSync(join(repository, 'docs/gateway.md'), 'utf8')).toContain(
      `| ${revision} | ${counts.join(' | ')} |`,
    );
  },
);
