import { expect, onTestFinished, test, vi } from 'vitest';
import { describeCause } from '../../runtime/shared/log.js';

const headlines = (error) => describeCause(error).replace(/\n +at .*/g, '');

test('every cause is named, down to each address that was tried', () => {
  const tried = new AggregateError([new Error('connect ECONNREFUSED ::1:80'), new Error('connect ETIMEDOUT')], 'Both');
  expect(headlines(new TypeError('fetch failed', { cause: tried })).split('\nCaused by: ')).toEqual([
    'TypeError: fetch failed',
    'AggregateError: Both',
    'Error: connect ECONNREFUSED ::1:80',
    'Error: connect ETIMEDOUT',
  ]);
});

test('a chain that loops, or has no end, is cut', () => {
  const first = new Error('First');
  first.cause = new Error('Second', { cause: first });
  expect(headlines(first)).toBe('Error: First\nCaused by: Error: Second');
  const endless = () => Object.defineProperty(new Error('Again'), 'cause', { get: endless });
  expect(headlines(endless()).match(/Again/g)).toHaveLength(8);
});

test.each([
  [new Error('Cannot reach postgres://me:p@ss-SECRET@db/app'), 'postgres://[redacted]@db/app'],
  [new Error('GET https://a.example/v1?key=SECRET&sig=SECRET failed'), '/v1?key=[redacted]&sig=[redacted] failed'],
  [new Error('"Bearer SECRET-abc" is an invalid header value'), '"Bearer [redacted]" is'],
  [new Error('Refused: SECRET-from-env'), 'Refused: ${SHOP_TOKEN}'],
  [Object.assign(new Error('Request failed'), { config: { password: 'SECRET' } }), 'Request failed'],
  [{ body: 'SECRET' }, 'A value of type object'],
  ['SECRET', 'A value of type string'],
])('a cause holds no secret: %s', (cause, shown) => {
  vi.stubEnv('SHOP_TOKEN', 'SECRET-from-env');
  onTestFinished(() => vi.unstubAllEnvs());
  const text = describeCause(new Error('Outer', { cause }));
  expect(text).toContain(shown);
  expect(text).not.toContain('SECRET');
});
