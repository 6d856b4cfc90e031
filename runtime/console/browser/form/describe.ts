// The words and the example that go with a field.
import { getOwn, type Json } from '../../../shared/json.js';
import { fixedValue, listOf, type Shape } from './shape.js';

const RANGES = [
  ['minimum', 'maximum', ''],
  ['minLength', 'maxLength', 'length '],
  ['minItems', 'maxItems', 'length '],
] as const;

const FORMAT_EXAMPLES: Readonly<Record<string, string>> = {
  date: '2031-01-31',
  'date-time': '2031-01-31T09:30:00Z',
  time: '09:30:00Z',
  duration: 'PT15M',
  email: 'name@example.com',
  hostname: 'example.com',
  ipv4: '192.0.2.1',
  ipv6: '2001:db8::1',
  uri: 'https://example.com/page',
  'uri-reference': '/page',
  uuid: '3f2b8c1e-5d4a-4b6f-9a7c-0e1d2c3b4a59',
};

/** Such as `integer, at least 1`. */
export function summaryOf(shape: Shape): string {
  const { schema } = shape;
  const bound = (keyword: string): string | undefined => {
    const limit = schema[keyword];
    // Zod gives every integer the bounds of a safe one.
    return typeof limit === 'number' && Math.abs(limit) !== Number.MAX_SAFE_INTEGER ? String(limit) : undefined;
  };
  const [above, below] = [bound('exclusiveMinimum'), bound('exclusiveMaximum')];
  return [
    typeOf(shape),
    schema.format ?? (schema.pattern && `matching ${schema.pattern}`),
    above && `above ${above}`,
    below && `below ${below}`,
    ...RANGES.map(([least, most, subject]) => rangeOf(subject, bound(least), bound(most))),
    // Any other field shows its default as a placeholder.
    'default' in schema &&
      ['object', 'list', 'union'].includes(shape.kind) &&
      `default: ${JSON.stringify(schema.default)}`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** What tells one branch of a union from the others: its title, its tag, or its members. */
export function branchLabel(shape: Shape): string {
  if (typeof shape.schema.title === 'string') return shape.schema.title;
  if (shape.kind === 'choice') return shape.choices.map(({ value }) => JSON.stringify(value)).join(' or ');
  if (shape.kind !== 'object') return summaryOf(shape);
  const members = shape.members();
  const tag = members.map(fixedValue).find((value) => value !== undefined);
  return tag === undefined ? `object with ${members.map(({ name }) => name).join(', ') || 'no members'}` : labelOf(tag);
}

export function labelOf(value: Json): string {
  return typeof value === 'string' && value !== '' ? value : JSON.stringify(value);
}

/** A value that fits, or undefined where one cannot be made up, as for a `pattern`. */
export function exampleOf(shape: Shape): Json | undefined {
  const { schema } = shape;
  const written = listOf(schema.examples)[0] ?? schema.default;
  if (written !== undefined) return written;
  switch (shape.kind) {
    case 'choice':
      return shape.choices[0]?.value;
    case 'text':
      return getOwn(FORMAT_EXAMPLES, String(schema.format));
    case 'number':
      return numberWithin(shape);
    default:
      return undefined;
  }
}

function numberWithin({ schema }: Shape): number | undefined {
  const limit = (keyword: string, otherwise: number): number =>
    typeof schema[keyword] === 'number' ? schema[keyword] : otherwise;
  const [least, above] = [limit('minimum', -Infinity), limit('exclusiveMinimum', -Infinity)];
  const [most, below] = [limit('maximum', Infinity), limit('exclusiveMaximum', Infinity)];
  const step = limit('multipleOf', 0);
  const fits = (value: number): boolean =>
    value >= least && value > above && value <= most && value < below && (step === 0 || value % step === 0);
  return [step || 1, least, above + 1, most, below - 1, (above + below) / 2]
    .filter(schema.type === 'integer' ? Number.isInteger : Number.isFinite)
    .find(fits);
}

function typeOf(shape: Shape): string {
  const type = [shape.schema.type ?? []].flat().join(' or ');
  if (shape.kind === 'list') return 'list';
  return shape.kind === 'json' ? `JSON ${type}`.trim() : type;
}

function rangeOf(subject: string, least: string | undefined, most: string | undefined): string | undefined {
  if (least && most) return `${subject}${least} to ${most}`;
  return least ? `${subject}at least ${least}` : most && `${subject}at most ${most}`;
}
