import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { idProblem, repairId } from '../../generator/config/ids.js';
import { encodeWireName } from '../../generator/model/names.js';

const settings = { seed: 7, numRuns: 2000 };
const ids = fc.stringMatching(/^[a-zA-Z0-9._/-]{1,64}$/, { size: 'max' }).filter((id) => !idProblem(id));
const paths = fc.array(ids, { minLength: 1, maxLength: 2 }).map((parts) => parts.join('/'));

test.each([
  ['billing/refund.v2', 'billing__refund_v2'],
  ['send-email', 'send_email'],
  ['2fa/check', 't_2fa__check'],
  ['_private', 't__private'],
  ['a'.repeat(64), 'a'.repeat(64)],
])('%s is %s on the wire', (path, wireName) => expect(encodeWireName(path)).toBe(wireName));

test("a wire name is valid, and if it is cut, it ends at exactly the limit in its path's hash", () => {
  fc.assert(
    fc.property(paths, fc.integer({ min: 16, max: 64 }), (path, limit) => {
      const wireName = encodeWireName(path, { maxWireNameLength: limit });
      const whole = encodeWireName(path, { maxWireNameLength: Number.POSITIVE_INFINITY });
      const hash = createHash('sha256').update(path).digest('hex').slice(0, 8);
      expect(wireName).toMatch(/^[a-zA-Z][a-zA-Z0-9_]{0,63}$/);
      expect(wireName).toBe(whole.length <= limit ? whole : `${whole.slice(0, limit - 9)}_${hash}`);
    }),
    settings,
  );
});

test('an id is valid exactly when the documented rule says so, and a suggested repair is valid', () => {
  fc.assert(
    fc.property(
      fc
        .string({ unit: fc.constantFrom(...'ab./_ -é\n'), maxLength: 70, size: 'max' })
        .map((text) => text.slice(0, text.length % 2 ? 5 : 70)),
      (id) => {
        const isValid = /^[a-zA-Z0-9._/-]{1,64}$/.test(id) && !/(^|\/)\.{0,2}(\/|$)/.test(id);
        expect(idProblem(id) === undefined).toBe(isValid);
        expect(idProblem(repairId(id) || 'none')).toBeUndefined();
      },
    ),
    settings,
  );
});
