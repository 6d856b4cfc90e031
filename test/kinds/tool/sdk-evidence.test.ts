// These rules rest on how the older SDK client behaves. If it changes, they should too.
import { ListToolsResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { expect, test } from 'vitest';

test("client-boolean-schema: `false` fails the list only as a top-level property's schema", () => {
  const lists = (x) =>
    ListToolsResultSchema.safeParse({ tools: [{ name: 'a', inputSchema: { type: 'object', properties: { x } } }] })
      .success;
  expect([false, { properties: { y: false } }, { not: {} }].map(lists)).toEqual([false, true, true]);
});

test('client-output-tuple: `items` is applied to the leading members too', () => {
  const accepts = (items) =>
    new AjvJsonSchemaValidator().getValidator({ type: 'array', prefixItems: [{ type: 'string' }], items })(['a']).valid;
  expect([false, { type: 'number' }, {}].map(accepts)).toEqual([false, false, true]);
});

test('client-output-multiple: a multiple is refused unless the step is exact in binary', () => {
  const accepts = ([multipleOf, value]) => new AjvJsonSchemaValidator().getValidator({ multipleOf })(value).valid;
  expect(
    [
      [0.01, 0.07],
      [0.25, 1.75],
    ].map(accepts),
  ).toEqual([false, true]);
});
