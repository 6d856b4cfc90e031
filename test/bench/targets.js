// Turns figures into the ratios that the project holds itself to.
import { FLOOR, TOOLWRIGHT } from './contenders.js';

const MAX_GENERATE_MEGABYTES = 500;

const atLeast = (limit, text = `at least ${limit}×`) => ({ text, isMet: (value) => value >= limit });
const atMost = (limit, text = `at most ${limit}×`) => ({ text, isMet: (value) => value <= limit });
const under = (limit, text) => ({ text, isMet: (value) => value < limit });

const timeRatio = (ours, other) => ours.milliseconds / other.milliseconds;
const speedUp = (ours, other) => other.milliseconds / ours.milliseconds;
const rateRatio = (ours, other) => ours.perSecond / other.perSecond;

/** Each row compares Toolwright with the fastest rival, or, with `against`, with its own `baseline` measure. */
const ROWS = [
  {
    measure: 'build',
    title: '`build` with type check: speed',
    value: speedUp,
    targets: { 100: atLeast(2), 1000: atLeast(10) },
  },
  { measure: 'generate', title: '`generate`: time', value: timeRatio, targets: { 1000: atMost(1) } },
  {
    measure: 'generate',
    title: '`generate`: peak memory',
    unit: 'MB',
    value: (ours) => ours.megabytes,
    targets: { 1000: under(MAX_GENERATE_MEGABYTES, `under ${MAX_GENERATE_MEGABYTES} MB`) },
  },
  {
    measure: 'unchanged',
    title: '`generate` with nothing changed: speed',
    against: 'a clean `generate`',
    value: speedUp,
    targets: { 1000: atLeast(10) },
  },
  {
    measure: 'watch',
    title: 'One edit in watch mode: speed',
    against: 'a clean `generate`',
    value: speedUp,
    targets: { 1000: atLeast(15) },
  },
  {
    measure: 'lsp',
    title: 'One edit in an editor: speed',
    against: 'a clean `check`',
    baseline: 'check',
    value: speedUp,
    targets: { 1000: atLeast(15) },
  },
  {
    measure: 'scale',
    title: '`generate`: time',
    against: 'a tenth of the tools',
    value: timeRatio,
    targets: { 10000: atMost(12) },
  },
  { measure: 'call', title: '`tools/call` a second', value: rateRatio, targets: { 10: atLeast(2), 1000: atLeast(6) } },
  { measure: 'list', title: '`tools/list` a second', value: rateRatio, targets: { 1000: atLeast(80) } },
  { measure: 'start', title: 'Start to first list: time', value: timeRatio, targets: { 1000: atMost(0.6) } },
  {
    measure: 'start',
    title: 'Start to first list: peak memory',
    value: (ours, other) => ours.megabytes / other.megabytes,
    targets: { 1000: under(1, 'under 1×') },
  },
  { measure: 'github-start', title: "GitHub's API, start to first list: speed", value: speedUp, target: atLeast(10) },
  {
    measure: 'github-generate',
    title: "GitHub's API, `generate`: peak memory",
    unit: 'MB',
    against: 'itself',
    baseline: 'github-generate',
    value: (ours) => ours.megabytes,
    target: under(1000, 'under 1,000 MB'),
  },
];

const isOurs = ({ name }) => name === TOOLWRIGHT.name;
const fastestFirst = (left, right) => right.perSecond - left.perSecond || left.milliseconds - right.milliseconds;

export function judge(figures) {
  return ROWS.flatMap(({ measure, title, against, baseline = 'generate', unit, value, targets, ...row }) => {
    const clean = figures.find((each) => each.measure === baseline && isOurs(each));
    const measured = figures.filter((each) => each.measure === measure).sort(fastestFirst);
    return [...new Set(measured.map((each) => each.size))]
      .sort((left, right) => left - right)
      .flatMap((size) => {
        const field = measured.filter((each) => each.size === size && each.name !== FLOOR.name);
        // Toolwright's slower protocol era stands against the rivals' faster one.
        const ours = field.findLast(isOurs);
        const other = against ? clean : field.find((each) => !isOurs(each));
        const result = other && value(ours, other);
        // There is no rival with --alone, and no memory figure outside Linux.
        if (!result) return [];
        const target = row.target ?? targets[size];
        const hasErrors = field.some((each) => each.errors > 0);
        const verdict = hasErrors ? 'INVALID' : target && (target.isMet(result) ? 'met' : 'MISSED');
        const rival = unit ? undefined : (against ?? other.name);
        return [{ title, size, against: rival, result, unit, target: target?.text, verdict }];
      });
  });
}
