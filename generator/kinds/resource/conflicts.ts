// A fixed URI wins over any template that matches it. Two templates have no order, so they must not overlap at all.
import { repeats } from '../../check/conflicts.js';
import type { Report } from '../../diagnostics/finding.js';
import { quoted } from '../../diagnostics/wording.js';
import { fieldSpan } from '../../model/entry.js';
import { compareText } from '../../source/workspace.js';
import type { Resource } from './resource.js';
import { matcherOf, type UriTemplate } from './uri-template.js';

/** One character, or one or more that are not among `stops`. */
type Step = string | { readonly stops: string };

export function checkUriConflicts(resources: readonly Resource[], report: Report): void {
  const refuse = (resource: Resource, other: Resource, verb: string, uri: string, hint?: string): void => {
    // A second definition of one path has been reported as that.
    if (resource.path === other.path) return;
    report({
      code: 'uri-conflict',
      message: `\`${resource.path}\` and \`${other.path}\` both ${verb} ${quoted(uri)}.`,
      hint,
      span: fieldSpan(resource, 'uri'),
      related: [{ message: 'the other resource', span: fieldSpan(other, 'uri') }],
    });
  };
  const valid = resources.filter(({ template }) => template);
  const repeated = repeats(valid, ({ uri }) => uri);
  for (const [resource, first] of repeated)
    refuse(resource, first, 'have the URI', resource.uri, 'Give each its own URI.');

  const templates = valid
    .flatMap((resource) => {
      const template = resource.template as UriTemplate;
      const prefix = matcherOf(template)?.prefix;
      return prefix && !repeated.has(resource) ? { resource, template, prefix } : [];
    })
    .sort((left, right) => compareText(left.prefix, right.prefix));
  // In this order, the earlier templates whose prefix begins the present one form a stack.
  const open: typeof templates = [];
  for (const item of templates) {
    while (!item.prefix.startsWith(open.at(-1)?.prefix ?? '')) open.pop();
    for (const other of open) {
      const uri = commonUri(item.template, other.template);
      if (uri === undefined) continue;
      refuse(item.resource, other.resource, 'match', uri);
      break;
    }
    open.push(item);
  }
}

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
