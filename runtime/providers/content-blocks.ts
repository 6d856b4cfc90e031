import type { ContentBlock } from '../authoring/results.js';
import { getOwn, isObject, type Json, valueAt } from '../shared/json.js';

/** What a field must be, in words and as a test. */
type Rule = readonly [expected: string, accepts: (value: Json | undefined) => boolean];
type Fields = Readonly<Record<string, Rule>>;

const optional = ([expected, accepts]: Rule): Rule => [expected, (value) => value === undefined || accepts(value)];

const TEXT: Rule = ['a string', (value) => typeof value === 'string'];
const BASE64: Rule = ['Base64, with no "data:" prefix', isBase64];
const OBJECT: Rule = ['an object', isObject];
const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;

const COMMON: Fields = {
  _meta: optional(OBJECT),
  annotations: optional(OBJECT),
  'annotations.audience': optional([
    'a list of "user" and "assistant"',
    (value) => Array.isArray(value) && value.every((role) => role === 'user' || role === 'assistant'),
  ]),
  'annotations.priority': optional(['from 0 to 1', (value) => typeof value === 'number' && value >= 0 && value <= 1]),
  'annotations.lastModified': optional([
    'a time such as 2031-01-31T12:00:00Z',
    (value) => typeof value === 'string' && TIME.test(value),
  ]),
};

const MEDIA: Fields = { data: BASE64, mimeType: TEXT, ...COMMON };
const FIELDS: Readonly<Record<string, Fields>> = {
  text: { text: TEXT, ...COMMON },
  image: MEDIA,
  audio: MEDIA,
  resource_link: {
    uri: TEXT,
    name: TEXT,
    title: optional(TEXT),
    description: optional(TEXT),
    mimeType: optional(TEXT),
    ...COMMON,
  },
  resource: {
    resource: ['an object with `text` or `blob`', (value) => isObject(value) && ('text' in value || 'blob' in value)],
    'resource.uri': TEXT,
    'resource.mimeType': optional(TEXT),
    'resource.text': optional(TEXT),
    'resource.blob': optional(BASE64),
    ...COMMON,
  },
};

/** The SDKs answer one malformed block with "invalid params", as though the call had not run. */
export function checkedBlocks(blocks: Json | undefined, maker = 'content()'): ContentBlock[] {
  if (!Array.isArray(blocks)) throw new Error(`${maker} takes a list of blocks.`);
  for (const [index, block] of blocks.entries()) {
    const fields = isObject(block) && typeof block.type === 'string' && getOwn(FIELDS, block.type);
    if (!fields)
      throw new Error(`Block ${index} of ${maker}: \`type\` must be one of ${Object.keys(FIELDS).join(', ')}.`);
    for (const [field, [expected, accepts]] of Object.entries(fields)) {
      if (!accepts(valueAt(block, field.split('.')))) {
        throw new Error(`Block ${index} of ${maker}: \`${field}\` must be ${expected}.`);
      }
    }
  }
  return blocks as unknown as ContentBlock[];
}

/** By the test that the SDKs use. */
function isBase64(value: Json | undefined): boolean {
  if (typeof value !== 'string') return false;
  try {
    atob(value);
    return true;
  } catch {
    return false;
  }
}
