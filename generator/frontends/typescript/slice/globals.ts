import { quoted } from '../../../diagnostics/wording.js';
import ts from '../compiler.js';

/** What the sandbox has. `guest/globals.ts` takes the clock and chance out of `Date` and `Math`. */
const PURE = new Set(
  `undefined NaN Infinity Object Array String Number Boolean Symbol BigInt Math JSON RegExp Date Map Set WeakMap WeakSet
  Proxy Reflect Promise Iterator Function Error TypeError RangeError SyntaxError ReferenceError EvalError URIError
  AggregateError parseInt parseFloat isNaN isFinite encodeURI encodeURIComponent decodeURI decodeURIComponent escape
  unescape ArrayBuffer DataView Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array
  Float32Array Float64Array BigInt64Array BigUint64Array structuredClone console arguments`.split(/\s+/),
);

const ENVIRONMENT = /^(process|globalThis|global|navigator|Deno|Bun|__dirname|__filename|require|fetch)$/;
const CLOCK = /^(performance|setTimeout|setInterval|setImmediate|Temporal|crypto)$/;
const ABSENT = /^(Buffer|URL|URLSearchParams|Intl|TextEncoder|TextDecoder|atob|btoa|eval|WeakRef)$/;

export const WHERE_IT_RUNS = 'it depends on where the server runs';

/** Why a global cannot be read in a build; undefined if it can. */
export function refusalOfGlobal(name: string): { reason: string; isEnvironment?: boolean } | undefined {
  if (PURE.has(name)) return undefined;
  if (ENVIRONMENT.test(name)) return { reason: WHERE_IT_RUNS, isEnvironment: true };
  if (CLOCK.test(name)) return { reason: 'it depends on the clock or on random numbers', isEnvironment: true };
  return { reason: `${quoted(name)} ${ABSENT.test(name) ? 'is not available in a build' : 'does not resolve'}` };
}

/** All of `process.env.NAME` or `readFileSync(path)`, given its first name. */
export function wholeRead(name: ts.Node): ts.Node {
  let node = name;
  const leads = ({ parent }: ts.Node): boolean => (parent as ts.CallExpression).expression === node;
  while (leads(node) && (ts.isPropertyAccessExpression(node.parent) || ts.isElementAccessExpression(node.parent)))
    node = node.parent;
  return leads(node) && (ts.isCallExpression(node.parent) || ts.isNewExpression(node.parent)) ? node.parent : node;
}
