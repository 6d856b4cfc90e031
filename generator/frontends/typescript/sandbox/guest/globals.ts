// Takes out of the language what differs between machines or runs, and fills in the little that pure code expects.
import { ask, refuse } from './failures.js';
import { loading } from './modules.js';
import { isObjectLike, isPlain } from './origins.js';

const dependsOn = (what: string) => (): never => refuse(0, `it depends on ${what}`, true);
const clock = dependsOn('the clock');
const timeZone = dependsOn('the time zone');
const locale = dependsOn('the locale');

// A date alone is taken as UTC; a time must name its zone.
const HAS_ZONE = /^[+-]?\d{4,6}(-\d\d){0,2}$|(Z|GMT|UTC|:\d\d(\.\d+)? ?[+-]\d\d:?\d\d)$/;

function replace(owner: object, name: string, value: unknown): void {
  Object.defineProperty(owner, name, { value, writable: true, configurable: true });
}

function clone(value: unknown): unknown {
  if (!isObjectLike(value)) return value;
  if (!isPlain(value)) return refuse(0, 'a build clones only plain data');
  return Array.isArray(value)
    ? value.map(clone)
    : Object.fromEntries(Object.entries(value).map(([key, member]) => [key, clone(member)]));
}

export function prepareGlobals(): void {
  const { parse } = Date;
  const zoned = (value: unknown): unknown => (typeof value === 'string' && !HAS_ZONE.test(value) ? timeZone() : value);
  const guarded = new Proxy(Date, {
    apply: clock,
    construct: (target, given, type) =>
      given.length === 1
        ? Reflect.construct(target, [zoned(given[0])], type)
        : given.length === 0
          ? clock()
          : timeZone(),
  });
  replace(Date, 'now', clock);
  replace(Date, 'parse', (text: string) => parse(zoned(text) as string));
  for (const name of Object.getOwnPropertyNames(Date.prototype))
    if (/^([gs]et(?!UTC|Time$)|to(Date|Time|Locale.*)?String$)/.test(name)) replace(Date.prototype, name, timeZone);
  replace(Date.prototype, 'constructor', guarded);
  replace(globalThis, 'Date', guarded);
  replace(Math, 'random', dependsOn('chance'));

  // The engine knows no locales, and would give other answers than Node does.
  replace(String.prototype, 'localeCompare', function (this: string, other: string, named = 'en', options = {}) {
    return ask('compareText', String(this), String(other), named, options);
  });
  replace(Number.prototype, 'toLocaleString', function (this: number, named?: unknown, options = {}) {
    return named ? ask('formatNumber', Number(this), named, options) : locale();
  });
  replace(BigInt.prototype, 'toLocaleString', locale);
  for (const name of ['LowerCase', 'UpperCase'] as const) {
    // Only Turkish, Azerbaijani and Lithuanian have rules of their own for case.
    replace(String.prototype, `toLocale${name}`, function (this: string, named?: unknown) {
      return /^(tr|az|lt)\b/i.test(String(named)) ? locale() : String(this)[`to${name}`]();
    });
  }

  replace(globalThis, 'structuredClone', clone);
  replace(globalThis, 'console', new Proxy({}, { get: () => () => {} }));
  const environment = dependsOn('where the server runs');
  Object.defineProperty(globalThis, 'process', { get: () => (loading.isLibrary ? undefined : environment()) });
  // TypeBox makes one as it loads, for hashing.
  replace(
    globalThis,
    'TextEncoder',
    class {
      encode = (): never => refuse(0, '`TextEncoder` is not available in a build');
    },
  );
  // ArkType lists these as it loads.
  for (const name of ['URL', 'Blob', 'File', 'FormData', 'Headers', 'Request', 'Response']) {
    const absent = (): never => refuse(0, `\`${name}\` is not available in a build`);
    replace(globalThis, name, Object.defineProperty(absent, 'name', { value: name }));
  }
}
