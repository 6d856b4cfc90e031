// A document can be hostile, so its pattern is run only if it is shown to be quick. The checks for an author's own
// patterns look for proof that one is slow, and pass what they cannot analyse.

import { attempt } from '../../../helpers.js';
import { requireDependency } from '../../../package-files.js';
import type { Alternative, Element } from '../../../schema/backtracking.js';
import { patternProblem } from '../../../schema/keywords.js';

const MAX_LENGTH = 500;
const MAX_STEPS = 10_000;
/** What an endless loop counts as. One inside or behind another is then too much, so the time stays linear. */
const ENDLESS = 101;

/** The most that a backtracking matcher can do in a part of a pattern. */
interface Work {
  /** How often it goes on to what follows. */
  readonly ways: number;
  readonly steps: number;
}

/** One that validators compile, that every client takes, and with which no argument can hold up the gateway. */
export function isUsablePattern(pattern: string): boolean {
  // Slashes around it are a literal's, copied from code, and it would match nothing.
  if (pattern.length > MAX_LENGTH || /^\/.*\/[a-z]*$|\(\?<?[=!]|\\[pPk1-9]/s.test(pattern)) return false;
  return !patternProblem(pattern) && isQuick(pattern);
}

function isQuick(source: string): boolean {
  if (!/[*+?{|]/.test(source)) return true;
  const { JS } = requireDependency('refa') as typeof import('refa');
  const parsed = attempt(() => JS.Parser.fromLiteral({ source, flags: 'u' }).ast.pattern);
  if (!parsed) return false;
  // Trying each start of the text is a loop too.
  const starts = parsed.alternatives.every(({ elements }) => elements[0]?.raw === '^') ? 1 : ENDLESS;
  return starts * workOfChoice(parsed.alternatives).steps <= MAX_STEPS;
}

function workOfChoice(alternatives: readonly Alternative[]): Work {
  const total = { ways: 0, steps: 0 };
  for (const { elements } of alternatives) {
    let ways = 1;
    for (const [index, element] of elements.entries()) {
      const own = workOf(element, elements[index + 1]);
      total.steps += ways * own.steps;
      ways *= own.ways;
    }
    total.ways += ways;
    total.steps += ways;
  }
  return total;
}

function workOf(element: Element, next?: Element): Work {
  if (element.type === 'Group' || element.type === 'CapturingGroup') return workOfChoice(element.alternatives);
  if (element.type !== 'Quantifier') return { ways: 1, steps: 1 };
  const { min, max } = element;
  const round = workOf(element.element);
  const counts = max === Infinity ? ENDLESS : max - min + 1;
  const branches = round.ways === 1 ? 1 : round.ways ** max;
  const ways = endsInOnePlace(element.element, next) ? 1 : counts * branches;
  return { ways, steps: (min + counts) * branches * round.steps };
}

/** As `[a-z]+` does before `@`. */
function endsInOnePlace(repeated: Element, next: Element | undefined): boolean {
  if (!repeated.type.startsWith('Character')) return false;
  if (next?.type !== 'Character') return next?.raw === '$';
  return !new RegExp(repeated.raw, 'u').test(String.fromCodePoint(next.value));
}
