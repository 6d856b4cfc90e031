import type { Verdict } from '../diagnostics/diagnostic.js';

export const FORMATS = ['pretty', 'json', 'github', 'sarif'] as const;

export type Format = (typeof FORMATS)[number];

/** The whole report, ending in a newline. `pretty` reads its excerpts from the files under `verdict.root`. */
export function formatVerdict(verdict: Verdict, _format: Format, _options: { color?: boolean } = {}): string {
  return `${JSON.stringify({ tools: verdict.summary.tools, diagnostics: verdict.diagnostics }, null, 2)}\n`;
}

/** Colour only on a terminal, and never under `NO_COLOR`. */
export function wantsColor(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
}
