// Turns figures into the ratios that the project holds itself to.
import { FLOOR, TOOLWRIGHT } from './contenders.js';

const MAX_GENERATE_MEGABYTES = 500;

const atLeast = (limit, text = `at least ${limit}×`) => ({ text, isMet: (value) => value >= limit });
const atMost = (limit, text = `at most ${limit}×`) => ({ text, isMet: (value) => value <= limit });
const under = (limit, text) => ({ text, isMet: (value) => value < limit });

const timeRatio = (ours, other) => ours.milliseconds / other.milliseconds;
const speedUp = (ours, other) => other.milliseconds / ours.milliseconds;
const rateRatio = (ours, other) => ours.perSecond / other.perSecond;

/** Each row compares Toolwright with the fastest rival in the measure `rivals`, or, with `against`, with a `baseline`. */
const ROWS = [
  {
    measure: 'build',
    title: '`build` with type check: speed',
    value: speedUp,
    targets: { 10: atLeast(3), 100: atLeast(3), 1000: atLeast(20) },
  },
  { measure: 'build-zod', title: '`build` of Zod tools: speed', rivals: 'build', value: speedUp },
  { measure: 'build-first', title: 'The first `build` after an install: speed', rivals: 'build', value: speedUp },
  {
    measure: 'rebuild',
    title: '`build` after one edit: speed',
    against: 'a clean `build`',
    baseline: 'build',
    value: speedUp,
    targets: { 1000: atLeast(4) },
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
  ...[16, 1000].flatMap((keys) =>
    [
      { against: 'one key', baseline: 'keys-1', target: atLeast(0.9) },
      { against: FLOOR.name, baseline: 'keys-none', target: atLeast(0.5) },
    ].map((row) => ({ measure: `keys-${keys}`, title: `Calls a second with ${keys} keys`, value: rateRatio, ...row })),
  ),
  {
    measure: 'jwt',
    title: 'Calls a second with 16 JWTs',
    against: '16 keys',
    baseline: 'jwt-keys',
    value: rateRatio,
    target: atLeast(0.8),
  },
  { measure: 'list', title: '`tools/list` a second', value: rateRatio, targets: { 1000: atLeast(80) } },
  {
    measure: 'start',
    title: 'Start to first list: time',
    value: timeRatio,
    targets: { 10: atMost(0.7), 1000: atMost(0.35) },
  },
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
  return ROWS.flatMap(({ measure, title, against, baseline = 'generate', unit, value, targets = {}, ...row }) => {
    const clean = figures.findLast((each) => each.measure === baseline && (isOurs(each) || each.name === against));
    const measured = figures.filter((each) => each.measure === measure).sort(fastestFirst);
    const rivals = row.rivals ? figures.filter((each) => each.measure === row.rivals) : measured;
    return [...new Set(measured.map((each) => each.size))]
      .sort((left, right) => left - right)
      .flatMap((size) => {
        const field = measured.filter((each) => each.size === size && each.name !== FLOOR.name);
        // Toolwright's slower protocol era stands against the rivals' faster one.
        const ours = field.findLast(isOurs);
        const isRival = (each) => each.size === size && !isOurs(each) && each.name !== FLOOR.name;
        const other = against ? clean : rivals.find(isRival);
        const result = other && value(ours, other);
        // There is no rival with --alone, and no memory figure outside Linux.
        if (!result) return [];
        const target = row.target ?? targets[size];
        const hasErrors = [...field, other].some((each) => each.errors > 0);
        const verdict = hasErrors ? 'INVALID' : target && (target.isMet(result) ? 'met' : 'MISSED');
        const rival = unit ? undefined : (against ?? other.name);
        return [{ title, size, against: rival, result, unit, target: target?.text, verdict }];
      });
  });
}
