import fc from 'fast-check';
import { expect, test } from 'vitest';
import { allocateFileName, allocateIds } from '../../../generator/commands/import/names.js';
import { idProblem } from '../../../generator/config/ids.js';
import { encodeWireName } from '../../../generator/model/names.js';

const rules = { maxWireNameLength: 64, taken: [] };

test('a name is kept where it can be, and otherwise stays recognisable', () => {
  const names = ['../../etc/passwd', 'a b', 'a-b', 'a.b', 'créer', 'ping', 'tb_help', 'x:y', '天气'];
  expect(Object.fromEntries(allocateIds(names, { ...rules, taken: ['ping'] }))).toEqual({
    '../../etc/passwd': 'etc/passwd',
    'a b': expect.stringMatching(/^a_b_[0-9a-f]{8}$/),
    'a-b': 'a-b',
    'a.b': expect.stringMatching(/^a\.b_[0-9a-f]{8}$/),
    créer: 'creer',
    ping: expect.stringMatching(/^ping_[0-9a-f]{8}$/),
    tb_help: 'remote_tb_help',
    'x:y': 'x_y',
    天气: expect.stringMatching(/^tool_[0-9a-f]{8}$/),
  });
});

test('any names give valid ids, distinct wire names, and distinct plain file names', () => {
  const piece = fc.constantFrom(
    'a',
    'A',
    '.',
    '..',
    '/',
    '\\',
    '_',
    '-',
    ' ',
    'tb',
    'con',
    '1',
    't_',
    'é',
    'x'.repeat(40),
  );
  const name = fc.array(piece, { minLength: 1, maxLength: 4 }).map((pieces) => pieces.join(''));
  const holds = (names, prefix, maxWireNameLength) => {
    const ids = [...allocateIds(names, { ...rules, prefix, maxWireNameLength }).values()];
    const wireNames = ids.map((id) => encodeWireName(id, { maxWireNameLength }));
    const taken = new Set();
    const files = ids.map((id) => allocateFileName(id, '.tool.yml', taken).toLowerCase());
    expect(ids.filter(idProblem)).toEqual([]);
    expect(wireNames.filter((wireName) => wireName.startsWith('tb_'))).toEqual([]);
    expect(files.filter((file) => /^\.|^con\.|[/\\]/.test(file))).toEqual([]);
    expect([new Set(wireNames).size, new Set(files).size]).toEqual([names.length, names.length]);
  };
  const names = fc.uniqueArray(name, { maxLength: 40, size: 'max' });
  const prefix = fc.constantFrom(undefined, 'site', 'tb');
  fc.assert(fc.property(names, prefix, fc.constantFrom(24, 64), holds), { seed: 1, numRuns: 300 });
});
