import type { Verdict } from '../../diagnostics/diagnostic.js';
import { formatGithub } from './github.js';
import { formatGitlab } from './gitlab.js';
import { formatJunit } from './junit.js';
import { formatPretty } from './pretty.js';
import { formatSarif } from './sarif.js';

export const FORMATS = ['pretty', 'json', 'github', 'sarif', 'gitlab', 'junit'] as const;

export type Format = (typeof FORMATS)[number];

const reporters: Record<Format, (verdict: Verdict, color: boolean) => string> = {
  pretty: formatPretty,
  json: ({ summary: { tools, ...summary }, diagnostics }) => JSON.stringify({ tools, diagnostics, summary }, null, 2),
  github: formatGithub,
  sarif: formatSarif,
  gitlab: formatGitlab,
  junit: formatJunit,
};

/** The whole report, ending in a newline. `pretty` reads its excerpts from the files under `verdict.root`. */
export function formatVerdict(verdict: Verdict, format: Format, options: { color?: boolean } = {}): string {
  return `${reporters[format](verdict, options.color ?? false)}\n`;
}

/** Colour only on a terminal, and never under `NO_COLOR`. */
export function wantsColor(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
}
