// Keeps docs/commands.md in step with what `--help` says.
import { beforeAll, expect, test } from 'vitest';
import { blocks, MANUAL, read } from '../support/manual.js';
import { createProject } from '../support/project.js';

const project = createProject();

/** Every command that has no subcommands, as `{ usage, flags }`. `flags` maps a flag to its line of help. */
async function commandsUnder(path) {
  const { stdout } = await project.run([...path.slice(0, -1), 'help', ...path.slice(-1)]);
  const [own, listed] = stdout.split('\nCommands:\n');
  if (!listed) {
    const usage = /^Usage: toolwright (.*)/.exec(own)[1].replace(' [options]', '');
    const lines = own.replace(/\n {3,}/g, ' ').matchAll(/^ {2}(--[\w-]+).*/gm);
    return [{ usage, flags: new Map(Array.from(lines, ([line, flag]) => [flag, line])) }];
  }
  const found = [];
  for (const [, name] of listed.split('\n\n')[0].matchAll(/^ {2}(\w+)/gm)) {
    if (name !== 'help') found.push(...(await commandsUnder([...path, name])));
  }
  return found;
}

let commands;
beforeAll(async () => {
  commands = await commandsUnder([]);
});

const flagsIn = (text) => Array.from(text.matchAll(/`(--[\w-]+)/g), ([, flag]) => flag);

test('the reference has every command, and each with exactly its flags and their numeric defaults', () => {
  const sections = read('docs/commands.md').split(/^(?=##+ )/m);
  const documented = sections
    .filter((section) => section.startsWith('### '))
    .flatMap((section) => {
      const rows = section.match(/^\| `--.*/gm) ?? [];
      const shared = /\b(It takes|Both take|All three take)\s[^.]*/.exec(section)?.[0];
      const flags = [...flagsIn(shared ?? ''), ...rows.flatMap((row) => flagsIn(row.split('|')[1]))].sort();
      return Array.from(section.split('\n')[0].matchAll(/`(.+?)`/g), ([, usage]) => ({ usage, flags, rows }));
    });

  expect(Object.fromEntries(documented.map(({ usage, flags }) => [usage, flags]))).toEqual(
    Object.fromEntries(commands.map(({ usage, flags }) => [usage, [...flags.keys()].sort()])),
  );
  for (const { usage, flags } of commands) {
    const { rows } = documented.find((each) => each.usage === usage);
    for (const [flag, help] of flags) {
      const number = /\(default: "?(\d+)"?\)/.exec(help)?.[1];
      if (number) expect(rows.find((row) => row.startsWith(`| \`${flag} `))).toContain(`| ${number} |`);
    }
  }
});

test("the manual's shell samples use only commands and flags that exist", () => {
  const wrong = ['README.md', ...MANUAL].flatMap((page) => {
    // A host module adds flags of its own.
    const hasOwnFlags = read(page).includes('defineHost');
    const script = blocks(page, 'sh').join('').replaceAll('\\\n', ' ');
    return Array.from(script.matchAll(/(?:^|npx |\$\()toolwright ([a-z][^|#;)\n]*)/gm), ([, line]) => line).filter(
      (line) => {
        const command = commands.find(({ usage }) => `${line} `.startsWith(`${usage.split(/ [<[]/)[0]} `));
        const flags = line.split(' -- ')[0].match(/(?<= )--[\w-]+/g) ?? [];
        return !command || (!hasOwnFlags && flags.some((flag) => flag !== '--help' && !command.flags.has(flag)));
      },
    );
  });
  expect(wrong).toEqual([]);
});
