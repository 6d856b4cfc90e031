import { expect, test } from 'vitest';
import { findInvisible, makeVisible } from '../../generator/diagnostics/invisible.js';

test.each([
  ['emoji', '👩🏽‍💻 ❤️‍🔥 1️⃣ ⚠️ 🏴\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}'],
  ['Persian', 'می\u200cخواهم'],
  ['Hindi', 'क्\u200dष'],
  ['Thai', 'ภาษา\u200bไทย'],
  ['Hebrew', 'שלום!\u200f'],
  ['Japanese', '葛\u{E0100}'],
  ['layout', 'a\tb\r\nc\u00a0d'],
])('the marks that %s needs are not invisible', (_name, text) => {
  expect(findInvisible(text).size).toBe(0);
});

test.each([
  ['a\u200bb', 'a<U+200B>b'],
  ['a\u200db', 'a<U+200D>b'],
  ['\u202eabc\u2066', '<U+202E>abc<U+2066>'],
  ['a\u200f', 'a<U+200F>'],
  ['🏴\u{E0068}\u{E0069}\u{E007F}', '🏴<U+E0068><U+E0069><U+E007F>'],
  ['❤\ufe0f\ufe0f\u{E0100}', '❤\ufe0f<U+FE0F><U+E0100>'],
  ['م\u200c\u200c', 'م\u200c<U+200C>'],
  ['\u3164\ufeff\x07\ud800', '<U+3164><U+FEFF><U+0007><U+D800>'],
])('hidden characters are found and named: %#', (text, shown) => {
  expect(findInvisible(text).size).toBe(shown.split('<').length - 1);
  expect(makeVisible(text)).toBe(shown);
});
