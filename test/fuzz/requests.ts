// What the fuzz tests of the runtime share. FUZZ_CASES sets how many cases there are.
import fc from 'fast-check';
import { expect } from 'vitest';

const CASES = Number(process.env.FUZZ_CASES ?? 4000);
const HANG_MS = 20_000;
export const PATIENCE = { timeout: 120_000 + CASES * 10 };
/** No answer may hold this text. */
export const HIDDEN = 'Only the vault knows this.';
export const DEEP = `${'['.repeat(20_000)}${']'.repeat(20_000)}`;

export const share = (part) => ({ seed: 8, numRuns: Math.ceil(CASES * part) });
export const words = (text) => fc.constantFrom(...text.split(' '));
export const joined = (part, separator, maxLength) =>
  fc.array(part, { maxLength }).map((parts) => parts.join(separator));
export const mostly = (usual, unusual) => fc.oneof({ arbitrary: usual, weight: 3 }, unusual);

/** Runs `check` on this part of the cases. */
export const forAll = (part, cases, check) =>
  fc.assert(fc.asyncProperty(cases, check), { ...share(part), timeout: HANG_MS });

/** JSON that code is apt to trip over. `jsonText` writes `$deep` as a list that is too deep to write again. */
export const odd = fc.oneof(
  fc.constantFrom(null, true, 0, -1, 1.5, 1e308, '', '\0', '\ud800', '__proto__', 'x'.repeat(9000), [], {}, [[null]]),
  fc.constantFrom('$deep', { a: '$deep' }, { toString: 1, valueOf: 1 }, [{ toString: 1, valueOf: 1 }]),
  fc.string({ unit: 'binary' }),
);
export const jsonText = (json) => JSON.stringify(json).replaceAll('"$deep"', DEEP);

function placesIn(json) {
  if (typeof json !== 'object' || json === null) return [[]];
  return [[], ...Object.entries(json).flatMap(([key, member]) => placesIn(member).map((rest) => [key, ...rest]))];
}

export function withField(target, [name, ...rest], replacement) {
  if (name === undefined) return replacement;
  const changed = { ...(typeof target === 'object' && target), [name]: withField(target?.[name], rest, replacement) };
  return Array.isArray(target) ? Object.values(changed) : changed;
}

/** A valid value, with up to two of its parts left out or replaced. */
export function edited(json, replacements = odd) {
  const edit = fc.tuple(fc.constantFrom(...placesIn(json).slice(1)), fc.option(replacements, { nil: undefined }));
  return fc.array(edit, { maxLength: 2 }).map((edits) => edits.reduce((now, each) => withField(now, ...each), json));
}

/** A text with one stretch replaced, so that it is never the same. */
export function damaged(text) {
  return fc
    .tuple(fc.nat(text.length), fc.nat(3), fc.oneof(words('. = A - %00 é'), fc.constant(''), fc.string()))
    .map(([at, length, put]) => text.slice(0, at) + put + text.slice(at + length))
    .filter((changed) => changed.trim() !== text);
}

/** Gives a function that sends a request, checks what must hold for any reply, and gives its status and JSON messages. */
export function senderTo({ gateway, logs }, key, { outages = false } = {}) {
  return async (target, { headers, ...init }) => {
    logs.length = 0;
    const given = Object.entries({
      'content-type': 'application/json',
      authorization: key && `Bearer ${key}`,
      ...headers,
    });
    const request = new Request(`http://localhost/${target}`, { ...init, headers: given.filter(([, value]) => value) });
    const response = await gateway.fetch(request);
    const text = await response.text();
    expect(logs.filter(({ level }) => level === 'error')).toEqual([]);
    if (!outages || response.status <= 500) expect(response.status, text).toBeLessThan(500);
    expect(text).not.toMatch(
      /\bat .*:\d+:\d+|node_modules|"internal[":]|Cannot (read prop|convert)|is not a function|call stack/,
    );
    if (!outages) expect(text).not.toContain('-32603');
    expect(text).not.toContain(HIDDEN);
    expect({}.polluted).toBeUndefined();
    const isStream = response.headers.get('content-type')?.startsWith('text/event-stream');
    const bodies = isStream ? Array.from(text.matchAll(/^data: (.+)$/gm), ([, data]) => data) : [text].filter(Boolean);
    return { status: response.status, headers: response.headers, messages: bodies.flatMap((body) => JSON.parse(body)) };
  };
}
