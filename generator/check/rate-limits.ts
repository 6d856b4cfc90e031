import { matchesGlob } from '../../runtime/shared/glob.js';
import type { Config } from '../config/config.js';
import type { Report } from '../diagnostics/finding.js';
import { quoted } from '../diagnostics/wording.js';
import type { Entry } from '../model/entry.js';
import { locate } from '../model/places.js';
import { globHint } from './glob-hint.js';

export function checkRateLimits({ rateLimits, written }: Config, entries: readonly Entry[], report: Report): void {
  for (const [index, { glob }] of rateLimits.entries()) {
    if (entries.some(({ path }) => matchesGlob(glob, path))) continue;
    report({
      code: 'rate-limit-unmatched',
      message: `${quoted(glob)} matches no entry, so it limits nothing.`,
      hint: globHint(glob, entries),
      span: locate(written, ['rateLimits', index, 'glob'])?.value,
    });
  }
}
