import type { Finding } from '../diagnostics/finding.js';
import { quoted } from '../diagnostics/wording.js';

const RESERVED = /^(con|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)/i;
const FORBIDDEN = /[<>:"|?*\\\p{Cc}]/u;

/** The paths under dist/ that could not be unpacked on Windows, or on a disk that ignores case, as macOS's does. */
export function unportableNames(paths: Iterable<string>): Finding[] {
  const messages = new Set<string>();
  const spellings = new Map<string, string>();
  for (const path of paths) {
    const names = path.split('/');
    for (const [index, name] of names.entries()) {
      const spelling = `dist/${names.slice(0, index + 1).join('/')}`;
      const problem = windowsProblem(name);
      if (problem) messages.add(`${quoted(spelling)} cannot be made on Windows, since ${problem}.`);
      const folded = spelling.normalize().toLowerCase();
      const first = spellings.get(folded) ?? spelling;
      spellings.set(folded, first);
      // Two folders merge without harm, unless what is in them collides too.
      if (first !== spelling && index === names.length - 1)
        messages.add(`${quoted(spelling)} and ${quoted(first)} are the same name on Windows and macOS.`);
    }
  }
  return Array.from(messages, (message) => ({ code: 'file-name-not-portable', message }));
}

/** Why Windows cannot keep the name of a file or a folder, as a clause. */
export function windowsProblem(name: string): string | undefined {
  if (RESERVED.test(name)) return 'that name is reserved';
  if (/[. ]$/.test(name)) return 'it ends in a dot or a space';
  const character = FORBIDDEN.exec(name)?.[0];
  return character && `it holds ${quoted(character)}`;
}
