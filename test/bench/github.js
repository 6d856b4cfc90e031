// Serves GitHub's OpenAPI document, with Toolwright and with fastmcp's `fromOpenAPI`. No tool is called.
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build, startServer, TOOLWRIGHT } from './contenders.js';
import { exchange, LEGACY, messageOf } from './mcp.js';
import { runNode } from './processes.js';
import { benchPath, bundle, toolwrightCli, toolwrightProject, writeProject } from './projects.js';
import { interleave } from './rounds.js';

/** The document's package is about a gigabyte, so it is kept apart from the other peers, and between runs. */
const FOLDER = join(tmpdir(), 'toolwright-bench-github');
const { fastmcp } = JSON.parse(readFileSync(benchPath('package.json'), 'utf8')).dependencies;
const PACKAGES = { '@octokit/openapi': '24.0.0', fastmcp };
const FASTMCP = { name: 'fastmcp', serve: ['dist/server.mjs'] };
const MIN_SHARE_LISTED = 0.9;

export async function measureGitHub(bench) {
  install();
  const text = readFileSync(join(FOLDER, 'node_modules/@octokit/openapi/generated/api.github.com.json'), 'utf8');
  const operations = Object.values(JSON.parse(text).paths).flatMap(Object.values);
  const size = operations.filter(({ operationId }) => operationId).length;
  const project = ourProject(join(bench.root, 'github'), text);

  bench.say("generate, GitHub's API");
  const generate = () => {
    project.clean();
    return runNode([toolwrightCli, 'generate'], project.root);
  };
  bench.record('github-generate', size, TOOLWRIGHT.name, (await interleave(bench.rounds, [generate]))[0]);

  bench.say("start, GitHub's API");
  await build(TOOLWRIGHT, project);
  const entrants = [[TOOLWRIGHT, project]];
  if (!bench.alone) entrants.push([FASTMCP, await peerProject(join(bench.root, 'github-fastmcp'), text)]);
  const cases = entrants.map((entrant) => () => startToFirstList(...entrant, size));
  const results = await interleave(bench.rounds, cases);
  for (const [at, [{ name }]] of entrants.entries()) bench.record('github-start', size, name, results[at]);
}

function install() {
  const isThere = ([name, version]) => {
    const manifest = join(FOLDER, 'node_modules', name, 'package.json');
    return existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version === version;
  };
  if (Object.entries(PACKAGES).every(isThere)) return;
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, 'package.json'), JSON.stringify({ private: true, dependencies: PACKAGES }));
  execSync('npm install --ignore-scripts --no-audit', { cwd: FOLDER, stdio: ['ignore', 2, 2] });
}

function ourProject(root, text) {
  const baseUrl = 'http://127.0.0.1:9';
  const servers = { 'https://uploads.github.com': baseUrl };
  const source = { path: 'github.json', reads: 'openapi', include: ['**'], baseUrl, servers, permission: [] };
  return toolwrightProject(root, 0, { 'github.json': text, 'toolwright.config.json': { sources: [source] } });
}

async function peerProject(root, text) {
  const main = readFileSync(benchPath('servers/fastmcp-openapi.js'), 'utf8');
  const files = { 'package.json': { type: 'module' }, 'github.json': text, 'main.js': main };
  const project = writeProject(root, { node_modules: join(FOLDER, 'node_modules') }, files);
  await bundle(root);
  return project;
}

async function startToFirstList(contender, project, operations) {
  const server = await startServer(contender, project);
  const listed = await exchange(server, LEGACY, 'tools/list');
  const figures = { milliseconds: server.elapsed(), megabytes: server.megabytes() };
  await server.stop();
  // Both leave out the deprecated operations.
  const { length } = messageOf(listed).result.tools;
  assert(length >= operations * MIN_SHARE_LISTED, `${contender.name} lists ${length} of ${operations} operations.`);
  return figures;
}
