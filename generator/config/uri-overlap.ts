import type { UriTemplate } from './uri-template.js';

/** One character, or one or more that are not among `stops`. */
type Step = string | { readonly stops: string };

/** A shortest URI that both templates match, if there is one. */
export function commonUri(left: UriTemplate, right: UriTemplate): string | undefined {
  const [leftEnd, rightEnd] = [left, right].map(({ parts, query }) => (query.length > 0 ? '' : parts.at(-1))) as [
    string,
    string,
  ];
  if (!leftEnd.endsWith(rightEnd) && !rightEnd.endsWith(leftEnd)) return undefined;
  return formsOf(left)
    .flatMap((first) => formsOf(right).map((second) => search(first, second)))
    .find((uri) => uri !== undefined);
}

function formsOf({ parts, query }: UriTemplate): Step[][] {
  const path = parts.flatMap((part): Step[] => (typeof part === 'string' ? [...part] : [part]));
  return query.length > 0 ? [path, [...path, '?', { stops: '' }]] : [path];
}

/** Walks both at once, breadth first. A position is the number of steps that have taken a character. */
function search(left: readonly Step[], right: readonly Step[]): string | undefined {
  const queue: [number, number, string][] = [[0, 0, '']];
  const seen = new Set<string>();
  for (const [leftAt, rightAt, uri] of queue) {
    if (leftAt === left.length && rightAt === right.length) return uri;
    for (const [leftStep, leftNext] of movesFrom(left, leftAt)) {
      for (const [rightStep, rightNext] of movesFrom(right, rightAt)) {
        const character = [leftStep, rightStep].find((step) => typeof step === 'string') ?? 'x';
        const key = `${leftNext}:${rightNext}`;
        if (seen.has(key) || !takes(leftStep, character) || !takes(rightStep, character)) continue;
        seen.add(key);
        queue.push([leftNext, rightNext, uri + character]);
      }
    }
  }
  return undefined;
}

function movesFrom(steps: readonly Step[], at: number): [Step, number][] {
  const [previous, next] = [steps[at - 1], steps[at]];
  const moves: [Step, number][] = next === undefined ? [] : [[next, at + 1]];
  return typeof previous === 'object' ? [...moves, [previous, at]] : moves;
}

function takes(step: Step, character: string): boolean {
  return typeof step === 'string' ? step === character : !step.stops.includes(character);
}
