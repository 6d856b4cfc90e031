import { type Context, createContext, Script } from 'node:vm';

const TIME_LIMIT_MS = 1000;
const QUICK_STEPS = 1e7;

const test = new Script('expression.test(text)');
const unusable = new Set<string>();
let context: Context | undefined;

/** Undefined for a pattern that is invalid or has once run out of time: no user's pattern may hang a build. */
export function matchesPattern(pattern: string, text: string): boolean | undefined {
  if (unusable.has(pattern)) return undefined;
  try {
    const expression = new RegExp(pattern, 'u');
    if (isSurelyQuick(pattern, text)) return expression.test(text);
    context ??= createContext();
    Object.assign(context, { expression, text });
    return test.runInContext(context, { timeout: TIME_LIMIT_MS }) as boolean;
  } catch {
    unusable.add(pattern);
    return undefined;
  }
}

export function repeatsAGroup(pattern: string): boolean {
  return /\)[*+{]/.test(pattern);
}

/** A time limit costs a thread. With no repeated group, each choice multiplies the work by at most the text's length. */
function isSurelyQuick(pattern: string, text: string): boolean {
  return !repeatsAGroup(pattern) && (text.length + 2) ** pattern.split(/[*+?{|]/).length < QUICK_STEPS;
}
