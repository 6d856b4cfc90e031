import { describe, expect, test } from 'vitest';
import { diagnose, mutants } from './mutants.js';
import { applyEdits } from './site.js';

const codes = (diagnostics) => diagnostics.map(({ code }) => code);
const hasError = (diagnostics) => diagnostics.some(({ severity }) => severity === 'error');
const SAVED = {
  'as it is': (text) => text,
  'with tabs and CRLF': (text) =>
    text.replace(/^( {2})+/gm, (pad) => '\t'.repeat(pad.length / 2)).replaceAll('\n', '\r\n'),
};

describe.each(mutants)('$name: $from becomes $to', (mutant) => {
  const { text, original, code, site, fix, isUnsafe } = mutant;

  test('draws its diagnostic, and no other', async () => {
    expect(text).not.toBe(original);
    const diagnostics = await diagnose(mutant, text);
    expect(codes(diagnostics)).toEqual(code ? [code] : []);
    expect(diagnostics.some(({ edits }) => edits)).toBe(Boolean(fix));
    if (site) expect(code === undefined).toBe(site === 'works');
  });

  if (site && site !== 'works') {
    test('is reported without a bridge config too', async () => {
      const diagnostics = await diagnose(mutant, text, { isBridged: false });
      expect(diagnostics).toHaveLength(1);
      // Without the module on the disk, an unknown argument may be a later release's.
      if (site === 'fatal' && code !== 'attribute-argument-unknown') expect(hasError(diagnostics)).toBe(true);
      if (site === 'fails' || site === 'unbuilt') expect(hasError(diagnostics)).toBe(false);
    });
  }

  test.each(fix ? Object.entries(SAVED) : [])('is fixed in a file saved %s', async (_how, save) => {
    const diagnostics = await diagnose(mutant, save(text));
    expect(diagnostics.map((each) => each.fixable)).toEqual([isUnsafe ? 'unsafe' : 'safe']);
    const fixed = applyEdits(save(text), diagnostics);
    if (fix === 'restores') expect(fixed).toBe(save(original));
    else expect(await diagnose(mutant, fixed)).toEqual([]);
  });
});

test.each(['Shout', 'Whisper'])('%s itself draws nothing', async (name) => {
  const mutant = mutants.find((each) => each.name === name);
  expect(await diagnose(mutant, mutant.original)).toEqual([]);
});
