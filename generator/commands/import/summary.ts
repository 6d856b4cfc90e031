import { makeVisible } from '../../diagnostics/invisible.js';
import { unicodeEscapes } from '../../emit/quoting.js';
import { type Outcome, STATUSES } from './outcome.js';

export interface ImportReport {
  readonly upstream: string;
  readonly tools: readonly Outcome[];
  /** Each is there only if its kind is imported. */
  readonly resources?: readonly Outcome[];
  readonly prompts?: readonly Outcome[];
  /** What the user should do next. */
  readonly notes: readonly string[];
}

const MAX_CHANGES_SHOWN = 5;
const MAX_NAME_COLUMN = 40;

export function outcomesOf({ tools, resources = [], prompts = [] }: ImportReport): Outcome[] {
  return [...tools, ...resources, ...prompts];
}

/** A line for each entry that needs one, then the totals. Names and schema keys come from the server. */
export function formatReport(report: ImportReport): string {
  const { upstream, notes } = report;
  const outcomes = outcomesOf(report);
  const shown = outcomes.filter(
    ({ status, changes, note }) => !['unchanged', 'defined', 'disabled'].includes(status) || changes?.length || note,
  );
  const width = Math.min(MAX_NAME_COLUMN, Math.max(0, ...shown.map(({ name }) => name.length)));
  const lines = shown.map((outcome) => {
    const remarks = [describeChanges(outcome), outcome.note].filter(Boolean).join('; ');
    const columns = [outcome.status.padEnd(7), outcome.name.padEnd(width), outcome.file, remarks && `(${remarks})`];
    return columns.filter(Boolean).join('  ').trimEnd();
  });
  const totals = STATUSES.flatMap((status) => {
    const amount = outcomes.filter((outcome) => outcome.status === status).length;
    return amount === 0 ? [] : [`${amount} ${status === 'defined' ? 'already defined in PHP' : status}`];
  });
  const last = `${upstream}: ${totals.join(', ') || 'no tools'}.`;
  return `${[...lines, ...(lines.length > 0 ? [''] : []), last, ...notes].map(makeVisible).join('\n')}\n`;
}

function describeChanges({ status, changes = [] }: Outcome): string {
  if (changes.length === 0) return '';
  const more = changes.length > MAX_CHANGES_SHOWN ? ` and ${changes.length - MAX_CHANGES_SHOWN} more` : '';
  const lead = status === 'edited' || status === 'defined' ? 'differs from the upstream in ' : '';
  return `${lead}${changes.slice(0, MAX_CHANGES_SHOWN).join(', ')}${more}`;
}

/** JSON escapes only the lowest control characters, and a terminal obeys others too. */
export function formatReportAsJson(report: ImportReport): string {
  return `${JSON.stringify(report, null, 2).replace(/[\x7f-\x9f\p{Bidi_Control}]/gu, unicodeEscapes)}\n`;
}
