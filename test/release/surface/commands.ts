import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** Lists the commands, arguments and flags that `--help` shows for a program, one fact a line. */
export async function commandFacts(name, file, words = []) {
  const { stdout } = await promisify(execFile)(process.execPath, [file, ...words, '--help']);
  const help = stdout.replace(/\n {3,}(?!--)/g, ' ');
  const own = [...argumentFacts(help), ...flagFacts(help)].map((fact) => [name, ...words, fact].join(' '));
  const listed = Array.from(help.matchAll(/^[A-Z].*:\n((?: {2}.*\n)+)/gm))
    .filter(([section]) => !/^(Arguments|Examples?|To start it.*):/.test(section))
    .flatMap(([, lines]) => lines.match(/(?<=^ {2})[a-z][\w-]*/gm) ?? [])
    .filter((word) => word !== 'help');
  const nested = await Promise.all(listed.map((word) => commandFacts(name, file, [...words, word])));
  return [...own, ...nested.flat()];
}

/** Each number of arguments is a fact, so a new optional argument adds a line and a new required one removes a line. */
function argumentFacts(help) {
  const slots = help.split('\n', 1)[0].match(/<.*?>|\[(?!options\]|command\]).*?\]/g) ?? [];
  const least = slots.filter((slot) => slot.startsWith('<')).length;
  const most = slots.at(-1)?.includes('...') ? 3 : slots.length;
  return Array.from({ length: most - least + 1 }, (_, more) => `takes arguments: ${least + more}`);
}

function flagFacts(help) {
  return Array.from(help.matchAll(/^ +((?:-\w, )?--[\w-]+)(?: ([<[]\S+))?(.*)$/gm)).flatMap(
    ([, names, value, text]) => {
      const choices = /choices: ((?:"[^"]*"(?:, )?)+)/.exec(text)?.[1].match(/"[^"]*"/g) ?? [];
      const forms = [
        !value?.startsWith('<') && '',
        value && ' VALUE',
        value?.includes('...') && ' VALUE VALUE',
        ...choices.map((choice) => ` ${choice}`),
        ...(text.match(/default: ("[^"]*"|\d+)|env: \w+/g) ?? []).map((note) => ` (${note})`),
      ].filter((form) => typeof form === 'string');
      return names.split(', ').flatMap((flag) => forms.map((form) => flag + form));
    },
  );
}
