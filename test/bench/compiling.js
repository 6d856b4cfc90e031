// Times `build`, `generate` and watch mode.
import assert from 'node:assert/strict';
import { cpSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build, startServer, TOOLWRIGHT, TOOLWRIGHT_ZOD, XMCP } from './contenders.js';
import { checkList, exchange, LEGACY, messageOf } from './mcp.js';
import { runNode, startNode } from './processes.js';
import { benchPath, toolwrightCli, toolwrightProject } from './projects.js';
import { interleave } from './rounds.js';
import { argumentsOf, nameOf, toolwrightSource } from './tools.js';

const EDITS_A_ROUND = 3;

export async function measureBuilds(bench) {
  const peers = bench.wants('build') ? bench.contenders.filter((each) => each === XMCP) : [];
  const builders = [TOOLWRIGHT, ...(bench.wants('build') ? [TOOLWRIGHT_ZOD] : []), ...peers];
  for (const builder of builders) await checkTypeChecks(bench, builder);
  for (const size of bench.wants('build') ? bench.sizes : [Math.max(...bench.sizes)]) {
    bench.say(`build, ${size} tools`);
    const cases = builders.map((builder) => [
      builder === TOOLWRIGHT_ZOD ? 'build-zod' : 'build',
      builder === XMCP ? XMCP : TOOLWRIGHT,
      () => buildClean(bench, builder, size),
    ]);
    if (bench.wants('rebuild') && size === Math.max(...bench.sizes))
      cases.push(['rebuild', TOOLWRIGHT, await prepareRebuilds(bench, size)]);
    if (bench.wants('build') && size === Math.min(...bench.sizes))
      cases.push(['build-first', TOOLWRIGHT, () => buildAsIfJustInstalled(bench, size)]);
    const results = await interleave(
      bench.rounds,
      cases.map((each) => each[2]),
    );
    for (const [at, [measure, { name }]] of cases.entries()) bench.record(measure, size, name, results[at]);
  }
}

async function buildClean(bench, builder, size) {
  const project = await bench.project(builder, size);
  const run = await build(builder, project);
  await listBuilt(builder, project, size);
  return run;
}

/** Toolwright's own cache is put back afterwards, with what this build has no use for. */
async function buildAsIfJustInstalled(bench, size) {
  const [ownCache, copy] = [benchPath('../../.cache'), join(bench.root, 'own-cache')];
  cpSync(ownCache, copy, { recursive: true });
  rmSync(ownCache, { recursive: true });
  return buildClean(bench, TOOLWRIGHT, size).finally(() => cpSync(copy, ownCache, { recursive: true }));
}

/** Each edit moves a bound in another tool, and the rebuilt server must list the new bound. */
async function prepareRebuilds(bench, size) {
  const project = toolwrightProject(join(bench.root, `rebuild-${size}`), size);
  await build(TOOLWRIGHT, project);
  let edits = 0;
  return async () => {
    const index = edits % size;
    const maximum = 1_000_000 + edits++;
    project.write(`tools/${nameOf(index)}.ts`, toolwrightSource(index, maximum));
    const run = await runNode(TOOLWRIGHT.build, project.root);
    const { tools } = messageOf(await listBuilt(TOOLWRIGHT, project, size)).result;
    const { inputSchema } = tools.find(({ name }) => name === nameOf(index));
    assert.equal(inputSchema.properties[`limit${index}`].maximum, maximum);
    return run;
  };
}

async function listBuilt(builder, project, size) {
  const server = await startServer(builder, project);
  const listed = checkList(await exchange(server, LEGACY, 'tools/list'), size);
  await server.stop();
  return listed;
}

/** A build that skipped the type check would not be comparable. */
async function checkTypeChecks(bench, builder) {
  const project = await builder.create(join(bench.root, `mistyped-${builder.name}`), 1);
  const file = `${builder.toolFolder}/${nameOf(0)}.ts`;
  project.write(file, `${readFileSync(join(project.root, file), 'utf8')}export const wrong: number = 'text';\n`);
  // Not by the exit code, which for xmcp is 0 even then.
  const node = startNode(builder.build, project.root);
  await node.exited;
  if (!node.output().includes('not assignable')) throw node.failure('did not report the type error');
}

export async function measureGenerate(bench) {
  const size = Math.max(...bench.sizes);
  const create = (name, tools) => toolwrightProject(join(bench.root, `${name}-${tools}`), tools);
  const project = create('generate', size);
  const cases = [['generate', size, TOOLWRIGHT.name, () => generateClean(project, size)]];
  if (bench.wants('generate')) {
    const chained = create('four-libraries', size);
    cases.push(['generate', size, 'four libraries', () => chainLibraries(chained, size)]);
  }
  // The first turn of all is the clean run's, so there is always output to find.
  if (bench.wants('unchanged')) cases.push(['unchanged', size, TOOLWRIGHT.name, () => generateUnchanged(project)]);
  if (bench.wants('scale')) {
    const large = create('generate', size * 10);
    cases.push(['scale', size * 10, TOOLWRIGHT.name, () => generateClean(large, size * 10)]);
  }
  bench.say(`generate, ${size} tools`);
  const results = await interleave(
    bench.rounds,
    cases.map((each) => each[3]),
  );
  for (const [at, [measure, tools, name]] of cases.entries()) bench.record(measure, tools, name, results[at]);
  if (bench.wants('watch'))
    bench.record('watch', size, TOOLWRIGHT.name, await editWatched(project, size, bench.rounds));
}

const catalogPath = ({ root }) => join(root, 'generated/catalog.json');
const catalogTools = (project) => JSON.parse(readFileSync(catalogPath(project), 'utf8')).tools;

async function generateClean(project, size) {
  project.clean();
  const run = await runNode([toolwrightCli, 'generate'], project.root);
  assert.equal(catalogTools(project).length, size);
  return run;
}

async function generateUnchanged(project) {
  const before = statSync(catalogPath(project)).mtimeMs;
  const run = await runNode([toolwrightCli, 'generate'], project.root);
  assert.equal(statSync(catalogPath(project)).mtimeMs, before);
  return run;
}

async function chainLibraries(project, size) {
  project.clean();
  const run = await runNode([benchPath('four-libraries.js')], project.root);
  const { tools } = await import(pathToFileURL(join(project.root, 'chained/bundle.mjs')));
  const validate = tools.find(({ name }) => name === nameOf(0)).validator();
  assert.equal(tools.length, size);
  assert.deepEqual([validate(argumentsOf(0)), validate({ ...argumentsOf(0), limit0: 0 })], [true, false]);
  return run;
}

/** Each edit moves a bound in another tool, which changes its schema and its validator. */
async function editWatched(project, size, rounds) {
  const watcher = startNode([toolwrightCli, 'generate', '--watch'], project.root);
  await watcher.waitFor(/watching for changes/);
  let edits = 0;
  const edit = async () => {
    const index = edits % size;
    const maximum = 1_000_000 + edits++;
    const offset = watcher.output().length;
    const start = performance.now();
    project.write(`tools/${nameOf(index)}.ts`, toolwrightSource(index, maximum));
    await watcher.waitFor(/\d+ written/, offset);
    const milliseconds = performance.now() - start;
    const { inputSchema } = catalogTools(project).find(({ path }) => path === nameOf(index));
    assert.equal(inputSchema.properties[`limit${index}`].maximum, maximum);
    return { milliseconds, megabytes: watcher.megabytes() };
  };
  const [result] = await interleave(rounds * EDITS_A_ROUND, [edit]);
  await watcher.stop();
  return result;
}
