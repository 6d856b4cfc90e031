// A document can be hostile, so its pattern is run only if it is shown to be quick. The checks for an author's own
// patterns look for proof that one is slow, and pass what they cannot analyse.

import { attempt } from '../../../helpers.js';
import { requireDependency } from '../../../package-files.js';
import type { Alternative, Element } from '../../../schema/backtracking.js';
import { patternProblem } from '../../../schema/keywords.js';

const MAX_LENGTH = 500;
const MAX_WAYS = 10_000;
/** What an endless loop counts as. Two are then too many, so the time stays linear in the length of the text. */
const WAYS_OF_A_LOOP = 101;
/** So many characters in a row take about as long as one more way. */
const CHARACTERS_OF_A_WAY = 10;

/** One that validators compile, that every client takes, and with which no argument can hold up the gateway. */
export function isUsablePattern(pattern: string): boolean {
  // Slashes around it are a literal's, copied from code, and it would match nothing.
  if (pattern.length > MAX_LENGTH || /^\/.*\/[a-z]*$|\(\?<?[=!]|\\[pPk1-9]/s.test(pattern)) return false;
  return !patternProblem(pattern) && hasFewWays(pattern);
}

function hasFewWays(source: string): boolean {
  if (!/[*+?{|]/.test(source)) return true;
  const { JS } = requireDependency('refa') as typeof import('refa');
  const parsed = attempt(() => JS.Parser.fromLiteral({ source, flags: 'u' }).ast.pattern);
  if (!parsed) return false;
  // Trying each start of the text is a loop too.
  const starts = parsed.alternatives.every(({ elements }) => elements[0]?.raw === '^') ? 1 : WAYS_OF_A_LOOP;
  return starts * waysThrough(parsed.alternatives) <= MAX_WAYS;
}

/** How many ways through them a backtracking matcher can try, at most. */
function waysThrough(alternatives: readonly Alternative[]): number {
  const ways = alternatives.map(({ elements }) => elements.reduce((product, it) => product * waysOf(it), 1));
  return ways.reduce((sum, it) => sum + it, 0);
}

function waysOf(element: Element): number {
  if (element.type === 'Group' || element.type === 'CapturingGroup') return waysThrough(element.alternatives);
  if (element.type !== 'Quantifier') return 1;
  const { min, max } = element;
  const round = waysOf(element.element);
  const counts = max === Infinity ? WAYS_OF_A_LOOP : max - min + 1;
  if (element.element.type.startsWith('Character')) return Math.max(counts, min / CHARACTERS_OF_A_WAY);
  // Rounds that match nothing take time too, as in `((){9999}){9999}`.
  return Math.max(counts, min) * (round === 1 ? 1 : round ** max);
}
