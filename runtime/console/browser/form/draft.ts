// What has been typed into a form, and the value that it stands for.
import { messageOf } from '../../../shared/errors.js';
import { getOwn, isObject, type Json } from '../../../shared/json.js';
import { isExact, replaceLongNumbers } from '../../../shared/numbers.js';
import { describeKeys, type Keys } from '../../../validation/problems.js';
import { fixedValue, type Shape } from './shape.js';

/**
 * Each kind of shape uses its own member, so a draft outlives a change to the schema: what no longer fits is neither
 * shown nor sent.
 */
export interface Draft {
  readonly text?: string;
  readonly members?: ReadonlyMap<string, Draft>;
  readonly items?: readonly Draft[];
  readonly branch?: number;
  /** By branch, so that looking at another one loses nothing. */
  readonly branches?: ReadonlyMap<number, Draft>;
}

/** What is wrong, by `placeOf` the field. */
export type Problems = ReadonlyMap<string, string>;

export interface Reading {
  readonly value: Json | undefined;
  readonly problems: Problems;
  /** Every field that the form shows. */
  readonly places: readonly string[];
}

const INEXACT =
  'This holds a number that cannot be sent exactly. Use at most 15 digits, or a string if one is allowed.';

/** A field's name in the gateway's messages, such as `` `items[0].name` ``. The whole form is the empty text. */
export function placeOf(keys: Keys): string {
  return describeKeys(keys, '');
}

/** An empty field is left out. With `isStrict`, that is a problem for a required one, and not left to the gateway. */
export function readDraft(root: Shape, whole: Draft, isStrict = false): Reading {
  const problems = new Map<string, string>();
  const places: string[] = [];

  const read = (shape: Shape, draft: Draft, keys: Keys, isRequired: boolean): Json | undefined => {
    switch (shape.kind) {
      case 'object': {
        if (!draft.members && !isRequired) return undefined;
        const entries = shape.members().map((member) => {
          const { name, shape: inner, isRequired: isNeeded } = member;
          const value = readField(inner, draft.members?.get(name) ?? {}, [...keys, name], isNeeded);
          const fixed = fixedValue(member);
          if (fixed !== undefined) return [name, fixed];
          if (value === undefined && isNeeded && isStrict) complain([...keys, name], 'This is required.');
          return [name, value === undefined && member.isNullIfEmpty ? null : value];
        });
        return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
      }
      case 'list': {
        if (!draft.items?.length) return isRequired ? [] : undefined;
        const item = shape.item();
        return draft.items.map((each, at) => {
          const value = readField(item, each, [...keys, at], true);
          if (value === undefined) complain([...keys, at], 'Fill this in, or remove it.');
          return value ?? null;
        });
      }
      case 'union': {
        const branch = shape.branches[draft.branch ?? -1];
        if (!branch) return undefined;
        const typed = read(branch, draft.branches?.get(draft.branch ?? -1) ?? {}, keys, true);
        const value = typed === undefined ? fixedValue({ shape: branch, isRequired: true }) : typed;
        return value === undefined ? complain(keys, 'Fill this in, or choose another kind.') : value;
      }
      default:
        return parseText(shape, textOf(shape, draft));
    }
  };
  const complain = (keys: Keys, message: string): undefined => {
    if (!problems.has(placeOf(keys))) problems.set(placeOf(keys), message);
  };
  const readField: typeof read = (shape, draft, keys, isRequired) => {
    places.push(placeOf(keys));
    try {
      return read(shape, draft, keys, isRequired);
    } catch (error) {
      return complain(keys, messageOf(error));
    }
  };

  return { value: readField(root, whole, [], true), problems, places };
}

/** A choice's text is its JSON. One that the schema no longer offers counts as none. */
export function textOf(shape: Shape, { text = '' }: Draft): string {
  return shape.kind !== 'choice' || shape.choices.some(({ value }) => JSON.stringify(value) === text) ? text : '';
}

/** The draft that is read back as `value`, or undefined if the form cannot hold that. */
export function draftOf(shape: Shape, value: Json, isRequired = true): Draft | undefined {
  const json = JSON.stringify(value);
  switch (shape.kind) {
    case 'text':
      // A text area turns a carriage return into a line feed.
      return typeof value === 'string' && value !== '' && !value.includes('\r') ? { text: value } : undefined;
    case 'number':
      return typeof value === 'number' ? { text: json } : undefined;
    case 'choice':
      return textOf(shape, { text: json }) ? { text: json } : undefined;
    case 'json':
      return { text: json.length > 60 ? JSON.stringify(value, null, 2) : json };
    case 'list': {
      if (!Array.isArray(value) || (value.length === 0 && !isRequired)) return undefined;
      const items = value.map((item) => draftOf(shape.item(), item));
      return items.every((item) => item !== undefined) ? { items } : undefined;
    }
    case 'object': {
      const { members, unheld } = draftMembers(shape, value);
      return isObject(value) && unheld.length === 0 ? { members } : undefined;
    }
    case 'union':
      for (const [branch, each] of shape.branches.entries()) {
        const draft = draftOf(each, value);
        if (draft) return { branch, branches: new Map([[branch, draft]]) };
      }
      return undefined;
  }
}

/** `unheld` names the members that the form would lose, or would add by itself. */
export function draftMembers(shape: Shape, value: Json): { members: Map<string, Draft>; unheld: string[] } {
  const given = isObject(value) ? value : {};
  const members = new Map<string, Draft>();
  const added: string[] = [];
  for (const member of shape.kind === 'object' ? shape.members() : []) {
    const { name, shape: inner, isRequired, isNullIfEmpty } = member;
    const part = getOwn(given, name);
    const isEmpty = part === null && isNullIfEmpty;
    const draft = isEmpty ? {} : part === undefined ? undefined : draftOf(inner, part, isRequired);
    const isAlwaysSent =
      isNullIfEmpty || fixedValue(member) !== undefined || (isRequired && ['object', 'list'].includes(inner.kind));
    if (draft) members.set(name, draft);
    else if (part === undefined && isAlwaysSent) added.push(name);
  }
  return { members, unheld: [...Object.keys(given).filter((name) => !members.has(name)), ...added] };
}

/** Refuses a number that the browser would round, as the gateway does. */
export function parseJson(text: string): Json {
  let value: Json;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new Error(`This is not valid JSON: ${messageOf(error)}.`);
  }
  if (replaceLongNumbers(text, (written) => (isExact(written) ? written : '')) !== text) throw new Error(INEXACT);
  return value;
}

function parseText({ kind }: Shape, typed: string): Json | undefined {
  const text = kind === 'text' ? typed : typed.trim();
  if (text === '') return undefined;
  if (kind === 'text') return text;
  if (kind !== 'number') return parseJson(text);
  if (!/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text)) throw new Error('Write a number, with a dot for decimals.');
  if (!isExact(text.replace(/^\+/, ''))) throw new Error(INEXACT);
  return Number(text);
}

/** Gives each sentence of the gateway's refusal to the innermost field that it names. */
export function placeProblems(message: string, places: readonly string[]): Problems {
  const problems = new Map<string, string>();
  const innermostFirst = places.filter(Boolean).toSorted((left, right) => right.length - left.length);
  for (const sentence of message.split(/(?<=[.?]) (?=`|Each name in `)/)) {
    const named = sentence.replace(/^Each name in /, '');
    const place = innermostFirst.find((each) =>
      ['`', '.', '['].some((next) => named.startsWith(each.slice(0, -1) + next)),
    );
    if (place) problems.set(place, [problems.get(place), sentence].filter(Boolean).join(' '));
  }
  return problems;
}
