import { VARIABLE } from '../../runtime/shared/variables.js';
import { quoted } from '../diagnostics/wording.js';
import { isHeaderName } from './http.js';

interface Problem {
  readonly message: string;
  readonly hint: string;
}

/** Checks as much of a URL as is known before its `${NAME}`s are filled in. It may be a secret, so it is not quoted. */
export function urlProblem(url: string): Problem | undefined {
  if (url.search(VARIABLE) === 0) return undefined;
  const filled = url.replace(VARIABLE, '1');
  if (!/^https?:\/\//i.test(filled) || !URL.canParse(filled)) {
    return { message: 'This is not an absolute HTTP URL.', hint: 'Start it with `https://` or `http://` and a host.' };
  }
  const { username, password } = new URL(filled);
  if (!username && !password) return undefined;
  return {
    message: 'A URL cannot carry credentials.',
    hint: 'Send them in `headers`, as `Authorization: Basic ${NAME}`.',
  };
}

export function headerProblems(headers: Readonly<Record<string, string>> = {}): (Problem & { header: string })[] {
  return Object.entries(headers).flatMap(([header, value]) => {
    if (isHeaderName(header) && /^[\t\x20-\x7e\xa0-\xff]*$/.test(value)) return [];
    const hint = 'Use letters, digits and `-` in the name, and one line of Latin-1 text in the value.';
    return [{ header, message: `The header ${quoted(header)} cannot be sent over HTTP.`, hint }];
  });
}
