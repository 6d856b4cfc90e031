import { readFileSync } from 'node:fs';
import { availableParallelism, cpus, totalmem, type } from 'node:os';
import { benchPath } from './projects.js';

const COMPILING = {
  build: '`build`',
  'build-zod': '`build`, Zod tools',
  'build-first': '`build`, first after an install',
  rebuild: '`build` after one edit',
  generate: '`generate`',
  unchanged: '`generate`, nothing changed',
  watch: 'One edit in watch mode',
  scale: '`generate`',
  check: '`check`',
  lsp: 'One edit in an editor',
  'github-generate': "`generate`, GitHub's API",
  'github-start': "Start to first list, GitHub's API",
};

const CALLERS = {
  'keys-1': 'One key',
  'keys-16': '16 keys',
  'keys-1000': '1,000 keys',
  'keys-none': 'None',
  'jwt-keys': '16 keys, with sign-in on',
  jwt: '16 JWTs',
};

function number(value, unit = '') {
  if (!value) return undefined;
  const digits = value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 };
  return `${value.toLocaleString('en-US', digits)}${unit}`;
}

function table(title, heading, rows) {
  if (rows.length === 0) return [];
  const lines = [heading, heading.map(() => '---'), ...rows].map(
    (cells) => `| ${cells.map((cell) => cell ?? '').join(' | ')} |`,
  );
  return [`### ${title}\n\n${lines.join('\n')}`];
}

export function report(verdicts, figures, options) {
  return [
    ...table(
      'Targets',
      ['Measure', 'Tools', 'Against', 'Result', 'Target', 'Verdict'],
      verdicts.map(({ title, size, against, result, unit, target, verdict }) => [
        title,
        number(size),
        against,
        number(result, unit ? ` ${unit}` : '×'),
        target,
        verdict,
      ]),
    ),
    ...table(
      'Compiling',
      ['Measure', 'Tools', 'Compiler', 'Time', 'Peak memory', 'Runs'],
      figures
        .filter(({ measure }) => measure in COMPILING)
        .map(({ measure, size, name, milliseconds, megabytes, runs }) => [
          COMPILING[measure],
          number(size),
          name,
          number(milliseconds, ' ms'),
          number(megabytes, ' MB'),
          runs,
        ]),
    ),
    ...table(
      'Requests a second',
      ['Tools', 'Server', 'Protocol', '`tools/call`', '`tools/list`', 'Errors'],
      joined(figures, ['call', 'list']).map(({ size, name, era, call, list }) => [
        number(size),
        name,
        era,
        number(call?.perSecond),
        number(list?.perSecond),
        (call?.errors ?? 0) + (list?.errors ?? 0),
      ]),
    ),
    ...table(
      'Calls a second, by callers',
      ['Server', 'Credentials', '`tools/call`', 'Errors'],
      figures
        .filter(({ measure }) => measure in CALLERS)
        .map(({ measure, name, perSecond, errors }) => [name, CALLERS[measure], number(perSecond), errors]),
    ),
    ...table(
      'Starting',
      ['Tools', 'Server', 'Start to first list', 'Peak memory', 'Bundle'],
      joined(figures, ['bundle', 'start']).map(({ size, name, start, bundle }) => [
        number(size),
        name,
        number(start?.milliseconds, ' ms'),
        number(start?.megabytes, ' MB'),
        number(bundle?.bytes / 1024, ' kB'),
      ]),
    ),
    setting(options),
  ].join('\n\n');
}

/** One entry for each server, size and era, holding its figures by measure. */
function joined(figures, measures) {
  const entries = new Map();
  for (const figure of figures.filter(({ measure }) => measures.includes(measure))) {
    const { size, name, era } = figure;
    const key = `${size} ${name} ${era}`;
    entries.set(key, { ...entries.get(key), size, name, era, [figure.measure]: figure });
  }
  return [...entries.values()];
}

function setting({ rounds, seconds, contenders }) {
  const { dependencies } = JSON.parse(readFileSync(benchPath('package.json'), 'utf8'));
  const peers = contenders
    .filter(({ name }) => name in dependencies)
    .map(({ name }) => `${name} ${dependencies[name]}`);
  const machine = `${availableParallelism()} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB, ${type()}`;
  const method = `Rounds: ${rounds}, with ${seconds} s of load in each.`;
  return `${machine}, Node ${process.versions.node}. ${method} Peers: ${peers.join(', ') || 'none'}.`;
}
