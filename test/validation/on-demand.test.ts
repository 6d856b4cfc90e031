// A registry that was written by hand has validators, but no code for defaults or pruning.
import { expect, test } from 'vitest';
import { gatewayOf } from '../support/gateway.js';
import { objectSchema, toolAt } from '../support/registry.js';

const judgedBy = (input) => async () => ({ default: () => ({ input }) });
const execute = (input) => input;

test('its own validator gives the verdict, even where the schema says otherwise', async () => {
  const inputSchema = objectSchema({ n: { type: 'number', default: 1 } });
  const { http } = gatewayOf([toolAt('odd', { inputSchema, execute, validators: judgedBy(({ n }) => n % 2 === 1) })]);
  expect((await http('odd', { body: { n: null } })).body).toEqual({ n: 1 });
  expect((await http('odd', { body: { n: '3' } })).body).toEqual({ n: '3' });
  expect((await http('odd', { body: { n: 2 } })).body.message).toBe('The arguments must fit the schema.');
});

test('its schema may be of an older draft, or hold what the compiler would refuse', async () => {
  const properties = {
    pair: { type: 'array', items: [{ type: 'string' }], required: true },
    size: { $ref: '#/definitions/size' },
    name: { pattern: '\\_', $ref: 'https://example.com/name' },
  };
  const inputSchema = {
    type: 'object',
    properties,
    definitions: { size: { minimum: 0, exclusiveMinimum: true, default: 1 } },
  };
  const { http } = gatewayOf([toolAt('old', { inputSchema, execute, validators: judgedBy(() => true) })]);
  expect((await http('old', { body: { pair: ['a'], name: '_' } })).body).toEqual({ pair: ['a'], name: '_', size: 1 });
});

test('a handler that changes its arguments does not change those of the caller', async () => {
  const { runHandler } = await import('../../runtime/providers/handler.js');
  const given = { list: [] };
  await runHandler({ load: async () => ({ execute: ({ list }) => list.push(1) }) }, given, {});
  expect(given).toEqual({ list: [] });
});
