import { createHash } from 'node:crypto';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { count } from '../fixtures/examples/starter/tools/text/text.js';
import { typecheck } from './support/compile.js';
import { connectHttp, connectStdio, ERAS, textOf } from './support/mcp.js';
import { cliPath, createProject, repository } from './support/project.js';

const project = createProject();
let url;
beforeAll(async () => {
  const filter = (path) => !/\/(generated|dist|\.toolwright)$/.test(path);
  cpSync(join(repository, 'fixtures/examples/starter'), project.root, { recursive: true, filter });
  url = await project.start(['serve', '--no-auth', '--port', '0']).listening();
});

test('the example builds with no warning, and passes tsc', async () => {
  expect(await project.run(['generate', '--check', '--max-warnings', '0'])).toMatchObject({ code: 0 });
  expect(await typecheck(project)).toBe('');
});

test('text/count gives the counts of the whole text, though it reads a window at a time', () => {
  const pieces = fc.constantFrom('word', ' ', '\r\n', "can't", '3.14', '👩‍👩‍👧', '🇳🇴', 'e\u0301', 'x'.repeat(450), '.');
  const whole = (text, granularity) => [...new Intl.Segmenter('en', { granularity }).segment(text)];
  const agrees = fc.property(fc.array(pieces, { maxLength: 60, size: 'max' }), (parts) => {
    const text = parts.join('');
    expect(count({ text, locale: 'en' })).toMatchObject({
      characters: whole(text, 'grapheme').length,
      words: whole(text, 'word').filter(({ isWordLike }) => isWordLike).length,
    });
  });
  fc.assert(agrees, { seed: 1, numRuns: 30 });
  expect(count({ text: 'word '.repeat(20_000), locale: 'en' })).toEqual({
    characters: 100_000,
    words: 20_000,
    lines: 1,
  });
});

describe.each(ERAS)('the %s client', (era) => {
  test.each([
    ['HTTP', () => connectHttp(era, url)],
    ['stdio', () => connectStdio(era, [cliPath, 'serve', '--stdio'], { cwd: project.root })],
  ])('lists and calls its tools over %s', async (_transport, connect) => {
    const client = await connect();
    expect((await client.names()).filter((name) => !name.startsWith('tb_'))).toEqual([
      'notes__read',
      'notes__save',
      'text__count',
      'text__hash__sha256',
      'text__hash__sha512',
      'time__convert',
    ]);
    const converted = await client.call('time__convert', { moment: '2026-01-01T12:00:00Z', zones: ['Asia/Tokyo'] });
    expect(converted.structuredContent).toEqual({
      utc: '2026-01-01T12:00:00.000Z',
      clocks: [{ zone: 'Asia/Tokyo', local: '2026-01-01 21:00:00' }],
    });
    await client.call('notes__save', { name: 'todo', text: era });
    expect(textOf(await client.call('notes__read', { name: 'todo' }))).toBe(era);
    expect((await client.call('text__count', { text: 'Two wörds\n' })).structuredContent).toEqual({
      characters: 10,
      words: 2,
      lines: 1,
    });
    expect(textOf(await client.call('text__hash__sha512', { text: 'a' }))).toBe(
      createHash('sha512').update('a').digest('hex'),
    );
    expect(textOf(await client.call('time__convert', { zones: [] }))).toMatch(/^invalid_argument: `zones`/);
    expect(textOf(await client.call('time__convert', { zones: ['Mars'] }))).toMatch(
      /^tool_error: "Mars" is not a time zone/,
    );
    await client.close();
  });
});
