// Times starts, calls and lists.
import { build, FLOOR, startServer } from './contenders.js';
import { load } from './load.js';
import { checkedCalls, checkList, checkRefusals, exchange, fromEach, LEGACY } from './mcp.js';
import { interleave } from './rounds.js';

const LOADS = {
  call: { connections: 16, warmUpRounds: 2, check: checkedCalls },
  list: {
    connections: 4,
    warmUpRounds: 0.5,
    check: async (server, era, size) => [checkList(await exchange(server, era, 'tools/list'), size)],
  },
};

export async function measureServing(bench, size) {
  const entrants = [];
  for (const contender of bench.contenders) {
    const project = await bench.project(contender, size);
    if (contender.build && !project.isBuilt) {
      bench.say(`building ${contender.name}, ${size} tools`);
      await build(contender, project);
    }
    bench.record('bundle', size, contender.name, { bytes: project.bundleBytes() });
    entrants.push({ contender, project });
  }
  // The floor sends the very bytes that Toolwright does.
  const { listed } = await startToFirstList(entrants[0], size);
  entrants.push({ contender: FLOOR, project: await bench.project(FLOOR, size, listed.reply.toString()) });

  if (bench.wants('start')) {
    bench.say(`start, ${size} tools`);
    const results = await interleave(
      bench.rounds,
      entrants.map((entrant) => () => startToFirstList(entrant, size)),
    );
    for (const [at, { contender }] of entrants.entries()) bench.record('start', size, contender.name, results[at]);
  }
  const measures = Object.keys(LOADS).filter(bench.wants);
  if (measures.length === 0) return;
  const servers = [];
  for (const { contender, project } of entrants)
    servers.push({ contender, root: project.root, ...(await startServer(contender, project)) });
  for (const measure of measures) await measureLoad(bench, measure, size, servers);
  for (const server of servers) await server.stop();
}

async function startToFirstList({ contender, project }, size) {
  const server = await startServer(contender, project);
  const listed = await exchange(server, LEGACY, 'tools/list');
  const figures = { milliseconds: server.elapsed(), megabytes: server.megabytes() };
  await server.stop();
  return { ...figures, listed: checkList(listed, size) };
}

async function measureLoad(bench, measure, size, servers) {
  bench.say(`tools/${measure}, ${size} tools`);
  const { connections, warmUpRounds, check } = LOADS[measure];
  const lanes = [];
  for (const server of servers) {
    const keys = (await server.contender.createKeys?.(server.root, bench.keys)) ?? [];
    for (const era of server.contender.eras) {
      if (server.contender !== FLOOR) await checkRefusals(server, era);
      const exchanges = fromEach(keys, await check(server, era, size));
      const run = (seconds) => load(server.url, exchanges, { seconds, connections });
      await run(bench.seconds * warmUpRounds);
      lanes.push({ name: server.contender.name, era, run });
    }
  }
  const results = await interleave(
    bench.rounds,
    lanes.map((lane) => () => lane.run(bench.seconds)),
  );
  for (const [at, { name, era }] of lanes.entries()) bench.record(measure, size, name, { ...results[at], era });
}
