import { runInNewContext } from 'node:vm';
import { UriTemplate } from '@modelcontextprotocol/sdk/shared/uriTemplate.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UriIndex } from '../../../generator/config/uri-overlap.js';
import { matcherOf, parseUriTemplate, variablesOf } from '../../../generator/config/uri-template.js';
import { uriOf, variablesIn } from '../../../runtime/features/content/resources/uri.js';

const SEEDED = { seed: 15, numRuns: 1000 };

const texts = fc.array(fc.constantFrom(...'///ab.-:,@=&?#[]$+()*'), { maxLength: 3 }).map((all) => all.join(''));
const templates = fc
  .tuple(
    fc.array(fc.tuple(texts, fc.constantFrom('', '', '+')), { minLength: 1, maxLength: 4 }),
    texts,
    fc.constantFrom('', '', '{?q,r}'),
  )
  .map(([parts, end, query]) => `s:${parts.map(([text, mark], at) => `${text}{${mark}v${at}}`).join('')}${end}${query}`)
  .map((uri) => ({ uri, template: parseUriTemplate(uri) }))
  .filter(({ template }) => 'parts' in template);
const values = fc
  .array(fc.constantFrom(...'ab.-:,@=&?#[]$+()*/% \né😀'), { minLength: 1, maxLength: 5 })
  .map((all) => all.join(''));
const valueLists = fc.array(values, { minLength: 6, maxLength: 6 });
const variablesFor = (template, list) =>
  Object.fromEntries(
    [...variablesOf(template).map(({ name }) => name), ...template.query].map((name, at) => [name, list[at]]),
  );

function indexOf(all) {
  const index = new UriIndex();
  for (const each of all) index.add(each.uri, each);
  return index;
}

test('matching a URI gives back the values that made it', () => {
  fc.assert(
    fc.property(templates, valueLists, ({ uri, template }, list) => {
      const variables = variablesFor(template, list);
      expect(variablesIn(uriOf(uri, variables), matcherOf(template))).toEqual(variables);
    }),
    SEEDED,
  );
});

test("so does one that the SDK's client made, which leaves the reserved characters of a path as they are", () => {
  fc.assert(
    fc.property(templates, valueLists, ({ uri, template }, list) => {
      // A bare `?` in a path cannot be told from the start of the query.
      const variables = variablesFor(
        template,
        template.query.length > 0 ? list.map((each) => each.replaceAll('?', 'a')) : list,
      );
      expect(variablesIn(new UriTemplate(uri).expand(variables), matcherOf(template))).toEqual(variables);
    }),
    SEEDED,
  );
});

test('two templates conflict exactly when some URI matches both', () => {
  const found = { overlapping: 0, apart: 0 };
  fc.assert(
    fc.property(templates, templates, valueLists, (left, right, list) => {
      const fits = (uri, { template }) =>
        new RegExp(matcherOf(template).pattern).test(template.query.length > 0 ? uri.split('?')[0] : uri);
      const common = indexOf([left]).templateOver(right.uri)?.uri;
      found[common ? 'overlapping' : 'apart']++;
      if (common) expect([fits(common, left), fits(common, right)]).toEqual([true, true]);
      else
        expect(
          fits(
            new UriTemplate(left.uri).expand(
              variablesFor(
                left.template,
                list.map((each) => each.replaceAll('?', 'a')),
              ),
            ),
            right,
          ),
        ).toBe(false);
    }),
    SEEDED,
  );
  expect(Math.min(found.overlapping, found.apart)).toBeGreaterThan(30);
});

test('a search among many templates finds one of those that overlap by themselves', () => {
  fc.assert(
    fc.property(fc.array(templates, { maxLength: 8 }), templates, (all, { uri }) => {
      const overlapping = all.filter((each) => indexOf([each]).templateOver(uri));
      expect(overlapping.length > 0 ? overlapping : [undefined]).toContain(indexOf(all).templateOver(uri)?.owner);
    }),
    { ...SEEDED, numRuns: 300 },
  );
});

test('thousands of templates that begin alike are told apart', () => {
  // Comparing each pair would take many minutes.
  const index = new UriIndex();
  for (let table = 0; table < 5000; table++) {
    const uri = `db://{tenant}/table${table}/{id}`;
    expect(index.rivalOf(uri)).toBeUndefined();
    index.add(uri, table);
  }
  expect(index.rivalOf('db://acme/table0/{row}')).toEqual({ owner: 0, uri: 'db://acme/table0/x' });
});

test('a template may have 1,000 characters, and a fixed URI more', () => {
  expect(parseUriTemplate('a://{b}/'.padEnd(1000, 'c'))).toHaveProperty('parts');
  expect(parseUriTemplate('a://{b}/'.padEnd(1001, 'c')).message).toContain('limit of 1,000 characters');
  expect(parseUriTemplate('a://b/'.padEnd(5000, 'c'))).toHaveProperty('parts');
});

test('no URI makes a pattern backtrack without end', () => {
  // A quadratic pattern would take minutes on these, and a linear one takes milliseconds.
  const match = (pattern, text) =>
    runInNewContext('pattern.test(text)', { pattern: new RegExp(pattern), text }, { timeout: 20_000 });
  fc.assert(
    fc.property(templates, ({ template }) => {
      const { pattern, prefix } = matcherOf(template);
      const units = [
        'a',
        ...template.parts
          .slice(2)
          .filter((part) => typeof part === 'string' && part)
          .flatMap((part) => [part, `a${part}`]),
      ];
      for (const unit of units)
        expect(match(pattern, `${prefix}${unit.repeat(400_000 / unit.length)}#/`)).toBeTypeOf('boolean');
    }),
    { ...SEEDED, numRuns: 30 },
  );
});

test.each([
  ['docs/{slug}', 'does not start with a scheme'],
  ['{scheme}://a', 'does not start with a scheme'],
  ['a://{b', 'do not pair up'],
  ['a://{b}}', 'do not pair up'],
  ['a://{}', 'does not name a variable'],
  ['a://{user-id}', 'does not name a variable'],
  ['a://{__proto__}', 'does not name a variable'],
  ['a://b{?c d}', 'does not name a variable'],
  ['a://{b}/{b}', 'occurs twice'],
  ['a://{b}{?b}', 'occurs twice'],
  ['a://{name}.{ending}', 'could not tell where `{name}` ends'],
  ['a://{b}{c}', 'could not tell where `{b}` ends'],
  ['a://{+b}/{+c}', 'Keep the `+` on only one'],
  ['a://b{/path*}', 'Write `/{+path}`'],
  ['a://{b,c}', 'Write `{b},{c}`'],
  ['a://b{;c}', 'Write `;c={c}`'],
  ['a://{b:3}', 'Write `{b}`'],
  ['a://b{?c}/d', 'not part of a query at the end'],
  ['a://b?c=1{?d}', 'another `?`'],
  ['a://über/100%', '`a://%C3%BCber/100%25`'],
])('%s is refused', (uri, words) => {
  const { message, hint } = parseUriTemplate(uri);
  expect(`${message} ${hint}`).toContain(words);
});
