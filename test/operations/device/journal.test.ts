import { appendFileSync, copyFileSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Journal } from '../../../runtime/operations/device/journal.js';
import { parseJournal } from '../../../runtime/operations/device/journal-format.js';
import { temporaryDirectory } from '../../support/project.js';

const outcome = { state: 'succeeded', result: { content: [{ type: 'text', text: 'één\n\u2028}' }] } };
const newPath = () => join(temporaryDirectory(), 'lobby.journal');

async function reopen(path) {
  const journal = await Journal.open(path, 'lobby');
  await journal.close();
  return journal;
}

/** The file as a crash would leave it: one operation reported, one finished and one started. */
async function crashedJournal() {
  const path = newPath();
  const journal = await Journal.open(path, 'lobby');
  await Promise.all([journal.recordStart('reported'), journal.recordStart('finished')]);
  journal.forget('reported');
  await journal.recordOutcome('finished', outcome);
  await journal.recordStart('started');
  const text = readFileSync(path, 'utf8');
  await journal.close();
  writeFileSync(path, text);
  const { token } = journal;
  const records = [
    { id: 'finished', token, outcome },
    { id: 'started', token },
  ];
  return { path, text, token, records };
}

it('holds what is unreported, in a file that only its owner can read', async () => {
  const { path, records } = await crashedJournal();
  expect((await reopen(path)).unreported()).toEqual(records);
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

it('reads the same with CRLF and a BOM', async () => {
  const { path, text, records } = await crashedJournal();
  writeFileSync(path, `\ufeff${text.replaceAll('\n', '\r\n')}`);
  expect((await reopen(path)).unreported()).toEqual(records);
});

it('takes a cut at any byte after the header for a torn write', async () => {
  const { text } = await crashedJournal();
  const bytes = Buffer.from(text);
  for (let length = bytes.indexOf('\n') + 1; length < bytes.length; length++) {
    const cut = bytes.toString('utf8', 0, length);
    if (text.startsWith(`${cut}\n`)) continue;
    const { unreported } = parseJournal(cut.slice(0, cut.lastIndexOf('\n') + 1), 'j');
    expect(parseJournal(cut, 'j')).toMatchObject({ unreported, isTorn: !cut.endsWith('\n') });
    expect(parseJournal(`${cut}\0\0`, 'j')).toMatchObject({ unreported, isTorn: true });
  }
});

it('takes a change to any byte, or a missing line, for damage', async () => {
  const { text } = await crashedJournal();
  for (let index = 0; index < text.length - 1; index++) {
    expect(() => parseJournal(`${text.slice(0, index)}#${text.slice(index + 1)}`, 'j')).toThrow(/is damaged at line/);
  }
  expect(() => parseJournal(text.split('\n').toSpliced(2, 1).join('\n'), 'j')).toThrow(/damaged at line 3/);
  expect(() => parseJournal(`${text}garbage`, 'j')).toThrow(/damaged at line 7/);
});

it.each([
  [(text) => text.replace('"finished"', '"finishes"'), /damaged at line 3: the checksum does not match.*move it aside/],
  [() => 'shopping list', /damaged at line 1: this is not the header/],
  [(text) => text.replace('"version":1', '"version":2'), /format version 2.*Upgrade Toolwright/],
])('refuses a file that it cannot trust, and leaves it alone (%#)', async (change, message) => {
  const { path, text } = await crashedJournal();
  writeFileSync(path, change(text));
  await expect(reopen(path)).rejects.toMatchObject({ name: 'UsageError', message: expect.stringMatching(message) });
  expect(readFileSync(path, 'utf8')).toBe(change(text));
});

it('inherits tokens only from the very file, and only if it is whole', async () => {
  const path = newPath();
  const [first, second, third] = [await reopen(path), await reopen(path), await reopen(path)];
  expect(third.earlierTokens).toEqual([second.token, first.token]);
  copyFileSync(path, `${path}.copy`);
  expect((await reopen(`${path}.copy`)).earlierTokens).toEqual([]);
  appendFileSync(path, '0123');
  expect((await reopen(path)).earlierTokens).toEqual([]);
});

it('serves one process, by any name, and one device', async () => {
  const path = newPath();
  const journal = await Journal.open(path, 'lobby');
  symlinkSync(path, `${path}.link`);
  await expect(reopen(`${path}.link`)).rejects.toThrow(/in use by another device process/);
  await journal.close();
  await expect(Journal.open(path, 'garage')).rejects.toThrow(/belongs to the device lobby/);
});

it('lets nothing start once its file is gone', async () => {
  const path = newPath();
  const journal = await Journal.open(path, 'lobby');
  rmSync(path);
  for (const id of ['a', 'b']) await expect(journal.recordStart(id)).rejects.toThrow(/it was deleted/);
  await journal.close();
});

it('compacts itself without losing a record that is written meanwhile', async () => {
  const path = newPath();
  const journal = await Journal.open(path, 'lobby');
  const large = { state: 'failed', code: 'tool_error', message: 'x'.repeat(200_000) };
  const kept = [];
  await Promise.all(
    ['a', 'b', 'c'].map(async (lane) => {
      for (let count = 0; count < 15; count++) {
        await journal.recordOutcome(`large-${lane}${count}`, large);
        journal.forget(`large-${lane}${count}`);
        await journal.recordStart(lane + count);
        kept.push(lane + count);
        expect([...parseJournal(readFileSync(path, 'utf8'), path).unreported.keys()]).toEqual(
          expect.arrayContaining(kept),
        );
      }
    }),
  );
  expect(statSync(path).size).toBeLessThan(3_000_000);
  await journal.close();
  expect((await reopen(path)).unreported()).toHaveLength(45);
});
