// Both libraries work on the pattern's syntax and automata, never by timing it, so every machine gets the same answer.
// They throw on lookaround, on backreferences and past their size limits. Such a part is given no verdict.

import type { NFA } from 'refa';
import type { ParsedLiteral } from 'scslre';
import { attempt, remember } from '../helpers.js';
import { requireDependency } from '../package-files.js';
import { repeatsAGroup } from './match-pattern.js';

export type Alternative = ParsedLiteral['pattern']['alternatives'][number];
export type Element = Alternative['elements'][number];

const MAX_STATES = 2000;
/** From this many rounds on, a bounded loop is as slow as an endless one. */
const MANY_ROUNDS = 25;

const verdicts = new Map<string, string | undefined>();

/** The loop in a pattern that can take exponential time, if it has one. */
export function backtrackingPart(pattern: string): string | undefined {
  // That takes a repeated group, so most projects never load the libraries.
  return repeatsAGroup(pattern) ? remember(verdicts, pattern, () => attempt(() => analyse(pattern))) : undefined;
}

/** A part of a pattern that takes time to the power of `degree` in the length of the text. */
interface SlowPart {
  readonly part: string;
  readonly degree: number;
}

const slowParts = new Map<string, SlowPart | undefined>();

/** The loops in a pattern that can take polynomial time, if it has any. */
export function polynomialPart(pattern: string): SlowPart | undefined {
  // That takes two endless loops, and trying each start of the text counts as one.
  const loops = pattern.replace(/\\.|\[(?:\\.|[^\]\\])*\]/gs, 'x').match(/[*+]|,\}/g)?.length ?? 0;
  const isAnchored = pattern.startsWith('^') && !pattern.includes('|');
  if (loops < (isAnchored ? 2 : 1)) return undefined;
  return remember(slowParts, pattern, () => attempt(() => analysePolynomial(pattern)));
}

function analysePolynomial(source: string): SlowPart | undefined {
  const scslre = requireDependency('scslre') as typeof import('scslre');
  const { reports } = scslre.analyse({ source, flags: 'u' });
  const loops = new Set(
    reports.flatMap((report) => (report.type === 'Trade' ? [report.startQuant, report.endQuant] : [report.quant])),
  );
  if (loops.size === 0) return undefined;
  const part = source.slice(
    Math.min(...Array.from(loops, ({ start }) => start)),
    Math.max(...Array.from(loops, ({ end }) => end)),
  );
  return { part, degree: Math.max(2, loops.size + Number(reports.some(({ type }) => type === 'Move'))) };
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
