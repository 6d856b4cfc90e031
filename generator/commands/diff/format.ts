import type { Json } from '../../../runtime/shared/json.js';
import { type CatalogChange, type CatalogDiff, IMPACTS } from '../../compare/change.js';
import { makeVisible } from '../../diagnostics/invisible.js';

export type DiffFormat = 'text' | 'json' | 'markdown';

const MAX_VALUE_LENGTH = 160;
const SHARED_CONTEXT = 40;

export function formatDiff(diff: CatalogDiff, format: DiffFormat): string {
  if (format === 'json') return JSON.stringify(diff, null, 2);
  if (format === 'text') return [...diff.changes.map(textEntry), summaryOf(diff)].join('\n\n');
  const heading = `### Tool contract: ${diff.compatible ? 'compatible' : 'not compatible'}\n\n${summaryOf(diff)}`;
  if (diff.changes.length === 0) return heading;
  const table = [
    '| Impact | Tool | Where | Change | Old | New |',
    '|---|---|---|---|---|---|',
    ...diff.changes.map(row),
  ];
  return `${heading}\n\n${table.join('\n')}`;
}

function summaryOf({ changes }: CatalogDiff): string {
  if (changes.length === 0) return 'No changes.';
  const counts = IMPACTS.map((impact) => `${changes.filter((change) => change.impact === impact).length} ${impact}`);
  return `${counts.join(', ')}.`;
}

function textEntry(change: CatalogChange): string {
  const { impact, code, path, at, message } = change;
  const [before = '(none)', after = '(none)'] = valuesOf(change);
  const lines = [
    `${impact}[${code}]: ${path}${at ? `, ${at}` : ''}`,
    `  ${message}`,
    `  old: ${before}`,
    `  new: ${after}`,
  ];
  return lines.map(makeVisible).join('\n');
}

function row(change: CatalogChange): string {
  const { impact, path, at, message } = change;
  const label = impact === 'compatible' ? impact : `**${impact}**`;
  return `| ${[label, codeSpan(path), codeSpan(at), message, ...valuesOf(change).map(codeSpan)].join(' | ')} |`;
}

/** Long values are cut to the part where they start to differ. JSON output has them whole. */
function valuesOf(change: CatalogChange): (string | undefined)[] {
  const spell = (value: Json): string[] => (value === null ? [] : [...JSON.stringify(value)]);
  const [before, after] = [spell(change.old), spell(change.new)];
  const isLong = Math.max(before.length, after.length) > MAX_VALUE_LENGTH;
  let shared = 0;
  while (isLong && shared < before.length && before[shared] === after[shared]) shared++;
  const start = Math.max(0, shared - SHARED_CONTEXT);
  const end = start + MAX_VALUE_LENGTH;
  return [before, after].map((text) =>
    text.length === 0
      ? undefined
      : (start > 0 ? '…' : '') + text.slice(start, end).join('') + (text.length > end ? '…' : ''),
  );
}

/** Inside a code span nothing is markup or a mention, but a table cell still ends at a bare `|`. */
function codeSpan(text: string | undefined): string {
  if (!text) return '';
  const longestRun = Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const [fence, pad] = ['`'.repeat(longestRun + 1), longestRun > 0 ? ' ' : ''];
  // Parsers disagree on a pipe that follows a backslash, so there it is spelt as JSON may spell it.
  const cell = makeVisible(text).replaceAll('\\|', '\\\\u007c').replaceAll('|', '\\|');
  return fence + pad + cell + pad + fence;
}
