import { ContentBlockSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, test } from 'vitest';
import { checkedBlocks } from '../../runtime/providers/content-blocks.js';

const text = { type: 'text', text: 'Hi' };
const image = { type: 'image', data: 'AAAA', mimeType: 'image/png' };
const link = { type: 'resource_link', uri: 'file:///a', name: 'a' };
const resource = (fields) => ({ type: 'resource', resource: { uri: 'file:///a', ...fields } });

test.each([
  { ...text, annotations: { audience: ['user'], priority: 0.5, lastModified: new Date(0).toISOString() }, _meta: {} },
  { ...image, type: 'audio', data: 'AAAA\nAA==' },
  { ...link, title: 'A' },
  resource({ text: '' }),
  resource({ blob: 'AAAA', mimeType: 'application/pdf' }),
])('%j passes, as it does in the SDK', (block) => {
  expect(ContentBlockSchema.safeParse(block).success).toBe(true);
  expect(checkedBlocks([block])).toEqual([block]);
});

test.each([
  ['type', null],
  ['type', { type: 'constructor' }],
  ['data', { ...image, data: 'data:image/png;base64,AAAA' }],
  ['data', { ...image, data: 'ab-_' }],
  ['resource', resource({})],
  ['resource.blob', resource({ blob: '%PDF' })],
  ['title', { ...link, title: null }],
  ['annotations.priority', { ...text, annotations: { priority: 5 } }],
  ['annotations.audience', { ...text, annotations: { audience: 'user' } }],
  ['annotations.lastModified', { ...text, annotations: { lastModified: '2031-01-31' } }],
])('`%s` is named in %j, which the SDK refuses', (field, block) => {
  expect(ContentBlockSchema.safeParse(block).success).toBe(false);
  expect(() => checkedBlocks([text, block])).toThrow(`Block 1 of content(): \`${field}\` must be`);
});
