import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isUntouched, manifestText } from '../../../generator/commands/import/manifest-text.js';
import { readDataFile } from '../../../generator/source/data-file.js';

const hints = { readOnly: true, destructive: false, idempotent: false, openWorld: true };
const tool = {
  name: 'Find city',
  description: 'Finds a city.\nOne at most.',
  ...hints,
  inputSchema: { type: 'object', properties: { country: { enum: ['no', 'se'] } }, required: ['country'] },
};

test('a manifest reads as if written by hand', () => {
  expect(manifestText(tool, { id: 'Find_city', upstream: 'atlas' }).replace(/^.*\n/, '')).toBe(
    `# \`toolwright import\` keeps this file up to date until you edit it.
id: Find_city
description: |-
  Finds a city.
  One at most.
upstream: atlas
upstreamName: Find city
defaultConfiguration: { enabled: true }
# No permission is needed yet. Add \`permission: NAME\` here, or import with --permission NAME.
readOnly: true
destructive: false
idempotent: false
openWorld: true
inputSchema:
  type: object
  properties:
    country:
      enum: [ "no", se ]
  required: [ country ]
`,
  );
});

test('any edit is noticed, and other line endings are not an edit', () => {
  const text = manifestText(tool, { id: 'a', upstream: 'b' });
  expect([text, text.replaceAll('\n', '\r\n')].map(isUntouched)).toEqual([true, true]);
  const edits = [
    `${text}# mine\n`,
    `# mine\n${text}`,
    text.replace('city', 'town'),
    text.replace('import 1', 'import 2'),
  ];
  expect(edits.map(isUntouched)).toEqual([false, false, false, false]);
});

test('whatever the server says comes back as the same text, with nothing unseen in the file', () => {
  const piece = fc.constantFrom(
    ...[
      '\n',
      '\n\n',
      '\r',
      ' ',
      '  ',
      '\t',
      '#',
      ': ',
      '- ',
      '---',
      '...',
      '"',
      "'",
      '\\',
      '*a',
      '&a',
      '!!',
      '%',
      '|',
      ',',
    ],
    ...['<<', '=', '~', 'null', '0x1', '1e3', '__proto__', 'toJSON', '[', '{', '?', 'é', '😀', '\npermission: []\n'],
    ...[
      '\x1b[2J',
      '\x85',
      '\xa0',
      '\u2028',
      '\u202e',
      '\ufeff',
      '\ud800',
      '\u{e0041}',
      'word '.repeat(25),
      'x'.repeat(130),
    ],
  );
  const words = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join(''));
  const survives = (name, description, key, value) => {
    const inputSchema = Object.fromEntries([[key, { enum: [value, key], const: value }]]);
    const text = manifestText({ name, description, ...hints, inputSchema }, { id: 'id', upstream: 'site' });
    expect(text).not.toMatch(/(?!\n)[\p{Cc}\p{Cs}\u2028\u202e\ufeff\u{e0041}]/u);
    const documents = readDataFile({ read: () => text }, 'a.tool.yml', (finding) => expect.fail(finding.message));
    const fixed = { upstream: 'site', upstreamName: name, defaultConfiguration: { enabled: true }, ...hints };
    expect(JSON.stringify(documents.map(({ value }) => value))).toBe(
      JSON.stringify([{ id: 'id', description, ...fixed, inputSchema }]),
    );
  };
  fc.assert(fc.property(words, words, words, words, survives), { seed: 1, numRuns: 1000 });
});
