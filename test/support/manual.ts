import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { repository } from './processes.js';

export const MANUAL = readdirSync(join(repository, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

export const read = (page) => readFileSync(join(repository, page), 'utf8');

export const FENCE = /^```(\w*)\n(.*?)^```/gms;

/** A page's fenced samples, in order. `file` is the name that a sample gives itself in a comment at its top. */
export const samplesOf = (page) =>
  Array.from(read(page).matchAll(FENCE), ([, language, code]) => ({
    language,
    code,
    file: /^(?:<\?php\n)?(?:\/\/|#) (\S+\.\w+)\n/.exec(code)?.[1],
  }));

export const blocks = (page, language) =>
  samplesOf(page)
    .filter((sample) => sample.language === language)
    .map(({ code }) => code);

/** The named samples in these languages, as the files of a project. */
export const filesOf = (page, ...languages) =>
  Object.fromEntries(
    samplesOf(page)
      .filter(({ language, file }) => file && languages.includes(language))
      .map(({ file, code }) => [file, code]),
  );

/** The commands of a `console` sample, each with the output that is shown under it. */
export const commandsOf = (code) =>
  code
    .split(/^\$ /m)
    .slice(1)
    .map((text) => {
      const [command, ...output] = text.trimEnd().split('\n');
      return { command, shown: output.join('\n') };
    });

/** Matches the whole of an output. In what is shown, `…` stands for any text, and on a line of its own for any lines. */
export function outputPattern(shown) {
  const escaped = shown.trim().replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  return new RegExp(`^\\s*${escaped.replace(/\n?…\n?/g, '.*')}\\s*$`, 's');
}
