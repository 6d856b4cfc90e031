import { remember } from '../helpers.js';
import { parseUriTemplate, type UriTemplate } from './uri-template.js';

export interface Overlap<Owner> {
  readonly owner: Owner;
  /** A shortest URI that both match. */
  readonly uri: string;
}

/** One character, or one or more that are not among `stops`. */
type Step = string | { readonly stops: string };

/** Templates that begin with the same steps share their nodes. A variable's node leads back to itself. */
interface Node<Owner> {
  readonly step: Step;
  next: Node<Owner>[];
  /** Set where a template ends. */
  owner?: Owner;
}

/** The URIs and templates that are taken. A new one is compared with them all in one search. */
export class UriIndex<Owner> {
  readonly #owners = new Map<string, Owner>();
  readonly #templates: Node<Owner> = { step: '', next: [] };

  add(uri: string, owner: Owner): void {
    if (!this.#owners.has(uri)) this.#owners.set(uri, owner);
    if (uri.includes('{')) insert(this.#templates, uri, owner);
  }

  /** A fixed URI wins over any template that matches it. Two templates have no order, so they must not overlap at all. */
  rivalOf(uri: string): Overlap<Owner> | undefined {
    const owner = this.#owners.get(uri);
    if (owner !== undefined) return { owner, uri };
    return uri.includes('{') ? this.templateOver(uri) : undefined;
  }

  /** A template that matches this URI, or that overlaps this template. */
  templateOver(uri: string): Overlap<Owner> | undefined {
    if (!mayBegin(this.#templates, uri.split('{', 1)[0] ?? '')) return undefined;
    const alone: Node<true> = { step: '', next: [] };
    insert(alone, uri, true);
    return search(alone, this.#templates);
  }
}

/** Most templates are told apart by the text before their first variable, which needs no search. */
function mayBegin(root: Node<unknown>, text: string): boolean {
  let node: Node<unknown> | undefined = root;
  for (const character of text) {
    if (node.next.some(({ step }) => typeof step !== 'string')) return true;
    node = node.next.find(({ step }) => step === character);
    if (!node) return false;
  }
  return true;
}

function insert<Owner>(root: Node<Owner>, uri: string, owner: Owner): void {
  const template = parseUriTemplate(uri);
  if (!('parts' in template)) return;
  for (const steps of formsOf(template)) steps.reduce(childOf<Owner>, root).owner ??= owner;
}

function formsOf({ parts, query }: UriTemplate): Step[][] {
  const path: Step[] = [];
  for (const part of parts) for (const step of typeof part === 'string' ? part : [part]) path.push(step);
  return query.length > 0 ? [path, [...path, '?', { stops: '' }]] : [path];
}

function childOf<Owner>(parent: Node<Owner>, step: Step): Node<Owner> {
  const isSame = (other: Step): boolean =>
    typeof step === 'string' || typeof other === 'string' ? step === other : step.stops === other.stops;
  const known = parent.next.find((node) => isSame(node.step));
  if (known) return known;
  const child: Node<Owner> = { step, next: [] };
  if (typeof step !== 'string') child.next = [child];
  parent.next = [...parent.next, child];
  return child;
}

/** Walks both at once, breadth first. */
function search<Owner>(leftRoot: Node<true>, rightRoot: Node<Owner>): Overlap<Owner> | undefined {
  const queue: [Node<true>, Node<Owner>, string][] = [[leftRoot, rightRoot, '']];
  const seen = new Map<Node<true>, Set<Node<Owner>>>();
  for (const [left, right, uri] of queue) {
    if (left.owner && right.owner !== undefined) return { owner: right.owner, uri };
    for (const leftNext of left.next) {
      const paired = remember(seen, leftNext, () => new Set());
      for (const rightNext of right.next) {
        const character = characterOf(leftNext.step) ?? characterOf(rightNext.step) ?? 'x';
        if (!takes(leftNext.step, character) || !takes(rightNext.step, character) || paired.has(rightNext)) continue;
        paired.add(rightNext);
        queue.push([leftNext, rightNext, uri + character]);
      }
    }
  }
  return undefined;
}

function characterOf(step: Step): string | undefined {
  return typeof step === 'string' ? step : undefined;
}

function takes(step: Step, character: string): boolean {
  return typeof step === 'string' ? step === character : !step.stops.includes(character);
}
