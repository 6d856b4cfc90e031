import { resolve } from 'node:path';
import { type Diagnostic, hasErrors, type Position, type Verdict } from '../../diagnostics/diagnostic.js';
import { makeVisible } from '../../diagnostics/invisible.js';
import { remember } from '../../helpers.js';
import { Workspace } from '../../source/workspace.js';
import { excerptOf } from './excerpt.js';
import { fixesLine, notesOf, positionOf, summaryLine } from './words.js';

const STYLES = { error: '1;31', warning: '1;33', success: '1;32', frame: '1;34', strong: '1' } as const;

type Style = keyof typeof STYLES;

export function formatPretty(verdict: Verdict, color: boolean): string {
  const printer = new Printer(verdict.root, color);
  const outcome = hasErrors(verdict) ? 'error' : verdict.diagnostics.length > 0 ? 'warning' : 'success';
  const summary = printer.paint(outcome, makeVisible(summaryLine(verdict)));
  const ending = [...fixesLine(verdict), summary].join('\n');
  return [...verdict.diagnostics.map((diagnostic) => printer.print(diagnostic)), ending].join('\n\n');
}

class Printer {
  readonly #workspace = new Workspace();
  readonly #lines = new Map<string, readonly string[]>();

  constructor(
    private readonly root: string,
    private readonly color: boolean,
  ) {}

  print(diagnostic: Diagnostic): string {
    const { severity, code, message, related } = diagnostic;
    const position = positionOf(diagnostic);
    const margin = ' '.repeat(String(Math.max(position?.endLine ?? 1, ...related.map((it) => it.endLine))).length);
    const heading = this.paint(severity, `${severity}[${code}]`) + this.paint('strong', `: ${makeVisible(message)}`);
    const notes = notesOf(diagnostic).map(([label, text]) => {
      const continuation = `\n${margin}   ${' '.repeat(label.length)}  `;
      const body = text.trimEnd().split(/\r?\n/).map(makeVisible).join(continuation);
      return `${margin} ${this.paint('frame', '=')} ${this.paint('strong', label)}: ${body}`;
    });
    return [
      heading,
      ...(position ? this.#place(position, margin, severity) : []),
      ...related.flatMap((other) => this.#place(other, margin, 'frame', makeVisible(other.message))),
      ...notes,
    ].join('\n');
  }

  paint(style: Style, text: string): string {
    return this.color ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
  }

  /** The diagnostic's own place or, with a label, a related one. */
  #place(position: Position, margin: string, style: Style, label?: string): string[] {
    const [arrow, mark] = label === undefined ? ['-->', '^'] : [':::', '-'];
    const { file, line, column } = position;
    const address = `${margin}${this.paint('frame', arrow)} ${makeVisible(file)}:${line}:${column}`;
    const excerpt = excerptOf(this.#linesOf(file), position, /\.(ya?ml|json)$/.test(file));
    if (excerpt.length === 0) return [label ? `${address}: ${label}` : address];
    const gutter = (number = ''): string => this.paint('frame', `${number.padStart(margin.length)} |`);
    const rows = [address, gutter()];
    for (const [index, { number, text, markStart, markWidth }] of excerpt.entries()) {
      if (number > (excerpt[index - 1]?.number ?? number) + 1) rows.push(this.paint('frame', '...'));
      rows.push(`${gutter(String(number))} ${text}`.trimEnd());
      const marks = mark.repeat(markWidth) + (label && index === excerpt.length - 1 ? ` ${label}` : '');
      if (marks) rows.push(`${gutter()} ${' '.repeat(markStart)}${this.paint(style, marks)}`);
    }
    return rows;
  }

  #linesOf(file: string): readonly string[] {
    return remember(this.#lines, file, () => this.#workspace.read(resolve(this.root, file))?.split(/\r\n?|\n/) ?? []);
  }
}
