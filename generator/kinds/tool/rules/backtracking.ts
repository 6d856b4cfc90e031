// Both libraries work on the pattern's syntax and automata, never by timing it, so every machine gets the same answer.
// They throw on lookaround, on backreferences and past their size limits. Such a part is given no verdict.

import type { NFA } from 'refa';
import type { ParsedLiteral } from 'scslre';
import { attempt, remember } from '../../../helpers.js';
import { requireDependency } from '../../../package-files.js';
import { repeatsAGroup } from '../../../schema/match-pattern.js';

type Alternative = ParsedLiteral['pattern']['alternatives'][number];
type Element = Alternative['elements'][number];

const MAX_STATES = 2000;
/** From this many rounds on, a bounded loop is as slow as an endless one. */
const MANY_ROUNDS = 25;

const verdicts = new Map<string, string | undefined>();

/** The loop in a pattern that can take exponential time, if it has one. */
export function backtrackingPart(pattern: string): string | undefined {
  // That takes a repeated group, so most projects never load the libraries.
  return repeatsAGroup(pattern) ? remember(verdicts, pattern, () => attempt(() => analyse(pattern))) : undefined;
}

function analyse(source: string): string | undefined {
  const scslre = requireDependency('scslre') as typeof import('scslre');
  const { parsed, reports } = scslre.analyse({ source, flags: 'u' }, { reportTypes: { Move: false } });
  const report = reports.find((each) => each.exponential);
  if (report?.type === 'Self') return report.parentQuant.raw;
  // scslre finds attacks that repeat one character. Overlapping alternatives and longer units need automata.
  return ambiguousLoop(parsed.pattern.alternatives, false)?.raw ?? (report && source);
}

/** A loop backtracks only if something after it can fail. */
function ambiguousLoop(alternatives: readonly Alternative[], isFollowed: boolean): Element | undefined {
  for (const { elements } of alternatives) {
    for (const [index, element] of elements.entries()) {
      const canFail =
        isFollowed || elements.slice(index + 1).some((next) => next.type !== 'Quantifier' || next.min > 0);
      const group = element.type === 'Quantifier' ? element.element : element;
      if (group.type !== 'Group' && group.type !== 'CapturingGroup') continue;
      const isLoop = element.type === 'Quantifier' && element.max >= MANY_ROUNDS;
      if (isLoop && canFail && attempt(() => isAmbiguous(group.alternatives))) return element;
      const inner = ambiguousLoop(group.alternatives, canFail);
      if (inner) return inner;
    }
  }
  return undefined;
}

/** Whether some text is a round in two ways, or is both one round and several. */
function isAmbiguous(alternatives: readonly Alternative[]): boolean {
  const { JS, NFA, isDisjointWith } = requireDependency('refa') as typeof import('refa');
  const automatonOf = (source: string): NFA => {
    const { expression, maxCharacter } = JS.Parser.fromLiteral({ source, flags: 'u' }).parse({ maxNodes: MAX_STATES });
    return NFA.fromRegex(expression, { maxCharacter }, {}, new NFA.LimitedNodeFactory(MAX_STATES));
  };
  const overlap = (left: NFA, right: NFA): boolean => !isDisjointWith(left, right, MAX_STATES * 10);
  const choices = alternatives.map(({ raw }) => automatonOf(raw));
  const round = automatonOf('[]');
  for (const choice of choices) {
    choice.withoutEmptyWord();
    if (overlap(choice, round)) return true;
    round.union(choice);
  }
  const [several, rest] = [round.copy(), round.copy()];
  rest.quantify(1, Infinity);
  several.append(rest);
  return overlap(round, several);
}
