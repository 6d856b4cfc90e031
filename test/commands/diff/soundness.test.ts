import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diffCatalogs } from '../../../generator/commands/diff/diff.js';
import { choosers, edited, likelyValue, oracle, randomDocument, similarSchemas } from '../../support/random-schemas.js';
import { catalogOf } from './catalogs.js';

const numRuns = Number(process.env.FUZZ_RUNS ?? 1000);
const seed = Number(process.env.FUZZ_SEED ?? 1);

test('an input change that diff calls compatible refuses no value that Ajv accepted before', { timeout: 0 }, () => {
  const seen = { compatible: 0, refused: 0, values: 0 };
  fc.assert(
    fc.property(choosers, (choose) => {
      const original = randomDocument(choose);
      const pair = [original, edited(choose, original)];
      for (const [before, after] of [pair, pair.toReversed()]) {
        const diff = diffCatalogs(catalogOf({ inputSchema: before }), catalogOf({ inputSchema: after }));
        if (!diff.compatible) seen.refused++;
        if (!diff.compatible || diff.changes.length === 0) continue;
        seen.compatible++;
        const [wasValid, isValid] = [before, after].map(oracle());
        const values = Array.from({ length: 80 }, () => likelyValue(choose, before, before)).filter((it) =>
          wasValid(it),
        );
        seen.values += values.length;
        const lost = values.find((value) => !isValid(value));
        if (lost !== undefined) expect.fail(JSON.stringify({ before, after, lost }));
      }
    }),
    { seed, numRuns },
  );
  // Neither a diff that refuses everything nor values that miss their schemas may pass for sound.
  expect(seen.compatible).toBeGreaterThan(numRuns / 2);
  expect(seen.refused).toBeGreaterThan(numRuns / 2);
  expect(seen.values).toBeGreaterThan(seen.compatible * 15);
});

test('the same holds between any two of a set of small, similar schemas', { timeout: 0 }, () => {
  let compatible = 0;
  fc.assert(
    fc.property(choosers, (choose) => {
      const schemas = similarSchemas(choose, 16);
      const values = schemas.flatMap((schema) => Array.from({ length: 25 }, () => likelyValue(choose, schema, schema)));
      const compile = oracle();
      const subjects = schemas.map((x) => {
        const validate = compile(x);
        const catalog = catalogOf({ inputSchema: { type: 'object', properties: { x } } });
        return { x, catalog, accepts: values.map((value) => validate(value)) };
      });
      for (const before of subjects) {
        for (const after of subjects) {
          if (before === after || !diffCatalogs(before.catalog, after.catalog).compatible) continue;
          compatible++;
          const lost = values.find((_, index) => before.accepts[index] && !after.accepts[index]);
          if (lost !== undefined) expect.fail(JSON.stringify({ before: before.x, after: after.x, lost }));
        }
      }
    }),
    { seed, numRuns: numRuns / 20 },
  );
  expect(compatible).toBeGreaterThan(numRuns * 2);
});
