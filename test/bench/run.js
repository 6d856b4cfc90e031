// `npm run bench`. docs/benchmarks.md gives the method.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { measureKeys, measureTokens } from './callers.js';
import { measureBuilds, measureGenerate } from './compiling.js';
import { PEERS, TOOLWRIGHT } from './contenders.js';
import { measureEditor } from './editing.js';
import { measureGitHub } from './github.js';
import { killAll } from './processes.js';
import { benchPath } from './projects.js';
import { report } from './report.js';
import { measureServing } from './serving.js';
import { judge } from './targets.js';

const GENERATING = ['generate', 'unchanged', 'watch', 'scale'];
const SERVING = ['call', 'list', 'start'];
const GROUPS = { compile: ['build', 'rebuild', ...GENERATING, 'lsp'], serve: [...SERVING, 'keys', 'jwt'] };
const MEASURES = [...GROUPS.compile, ...GROUPS.serve, 'github', 'devices'];

function parseMeasures(text) {
  const names = text.split(',').flatMap((name) => (Object.hasOwn(GROUPS, name) ? GROUPS[name] : name));
  if (names.every((name) => MEASURES.includes(name))) return names;
  throw new InvalidArgumentError(`Choose from ${[...MEASURES, ...Object.keys(GROUPS)].join(', ')}.`);
}

function parseCount(text) {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number, at least 1.');
}

function parseSeconds(text) {
  if (Number(text) > 0 && Number(text) <= 60) return Number(text);
  throw new InvalidArgumentError('Give a number above 0, up to 60.');
}

const options = new Command('npm run bench --')
  .option('--only <measures>', 'measures or groups (compile, serve), with commas', parseMeasures, MEASURES)
  .option(
    '--sizes <counts>',
    'numbers of tools',
    (text) => [...new Set(text.split(',').map(parseCount))],
    [10, 100, 1000],
  )
  .option('--rounds <count>', 'turns that each contender gets', parseCount, 3)
  .option('--seconds <time>', 'length of one turn of load', parseSeconds, 1)
  .option('--keys <count>', 'keys that the load on Toolwright takes in turn', parseCount, 16)
  .option('--alone', 'leave the peers out')
  .option('--keep', 'keep the generated projects, for profiling')
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts();

function installPeers() {
  // Its output goes to stderr, since stdout is the report.
  const { status } = spawnSync('npm ci --no-audit', { cwd: benchPath('.'), shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(2);
}

function hasPeers() {
  const read = (path) => (existsSync(benchPath(path)) ? JSON.parse(readFileSync(benchPath(path), 'utf8')) : {});
  return Object.entries(read('package.json').dependencies).every(
    ([name, version]) => read(`node_modules/${name}/package.json`).version === version,
  );
}

const wants = (measure) => options.only.includes(measure);
if (!options.alone && ['build', ...SERVING].some(wants) && !hasPeers()) installPeers();

const root = realpathSync(mkdtempSync(join(tmpdir(), 'toolwright-bench-')));
process.on('SIGINT', () => process.exit(130)).on('SIGTERM', () => process.exit(143));
process.on('exit', () => {
  killAll();
  if (options.keep) console.error(`The projects are in ${root}`);
  else rmSync(root, { recursive: true, force: true, maxRetries: 3 });
});

const figures = [];
const projects = new Map();
const bench = {
  ...options,
  root,
  wants,
  contenders: options.alone ? [TOOLWRIGHT] : [TOOLWRIGHT, ...PEERS],
  say: (text) => console.error(`[${Math.round(process.uptime())} s] ${text}`),
  record: (measure, size, name, result) => figures.push({ measure, size, name, ...result }),
  project(contender, size, ...more) {
    const folder = join(root, `${contender.name.toLowerCase().replace(/^.*[/:]/, '')}-${size}`);
    if (!projects.has(folder)) projects.set(folder, contender.create(folder, size, ...more));
    return projects.get(folder);
  },
};

const steps = [
  ['build', 'rebuild'].some(wants) && measureBuilds,
  GENERATING.some(wants) && measureGenerate,
  wants('lsp') && measureEditor,
  ...options.sizes.map((size) => SERVING.some(wants) && (() => measureServing(bench, size))),
  wants('keys') && measureKeys,
  wants('jwt') && measureTokens,
  wants('github') && measureGitHub,
];
const failures = [];
for (const step of steps.filter(Boolean)) {
  // One failure does not cost the other figures.
  await step(bench).catch((error) => failures.push(error));
  killAll();
}

const verdicts = judge(figures);
console.log(report(verdicts, figures, bench));
let isMissed = verdicts.some(({ verdict }) => verdict === 'MISSED');
if (wants('devices')) {
  console.log('\n### Devices\n');
  const env = { PATH: process.env.PATH };
  isMissed =
    spawnSync(process.execPath, [benchPath('devices.mjs')], { env, stdio: 'inherit' }).status !== 0 || isMissed;
}
for (const failure of failures) console.error('\nNot measured:', failure);
if (failures.length > 0 || figures.some(({ errors }) => errors > 0)) process.exitCode = 2;
else if (isMissed) process.exitCode = 1;
