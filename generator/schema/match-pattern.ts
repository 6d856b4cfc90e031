import { type Context, createContext, Script } from 'node:vm';

const TIME_LIMIT_MS = 1000;

const test = new Script('expression.test(text)');
const unusable = new Set<string>();
let context: Context | undefined;

/** Undefined for a pattern that is invalid or has once run out of time: no user's pattern may hang a build. */
export function matchesPattern(pattern: string, text: string): boolean | undefined {
  if (unusable.has(pattern)) return undefined;
  try {
    context ??= createContext();
    Object.assign(context, { expression: new RegExp(pattern, 'u'), text });
    return test.runInContext(context, { timeout: TIME_LIMIT_MS }) as boolean;
  } catch {
    unusable.add(pattern);
    return undefined;
  }
}
