// Documents run to tens of megabytes. The parser for manifests keeps a syntax tree, which is too slow and too large here.

import { EVENT_ID, type Event, getScalarValue, parseEvents, SCALAR_STYLE, YAMLException } from 'js-yaml';
import { isObject, type Json, type JsonObject } from '../../../runtime/shared/json.js';
import { Refusal } from '../../diagnostics/finding.js';
import { remember } from '../../helpers.js';
import { type Place, placeOf, type Span, setMember } from '../../model/places.js';
import { blankJsonExtras, pasteFix } from '../../source/data-file.js';

const MAX_DEPTH = 200;
/** What aliases may add to a document, counting a value as one and a text as its length. */
const MAX_ALIASED_SIZE = 50_000_000;
/** A merge copies members, and a copy takes about as much memory as so many characters. */
const MERGED_MEMBER_SIZE = 50;
/** Memory grows with the number of values, and not with the length. Microsoft Graph's document has 3.2 million. */
const MAX_EVENTS = 3_500_000;
const NUMBER = /^([-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?|0x[\da-fA-F]+|0o[0-7]+)$/;

export const SHORTEN_HINT = 'Remove the parts of the document that you do not serve.';

/** What the files of one document have used so far, since they share its limits. */
export interface Spent {
  events: number;
  aliasedSize: number;
}

interface Parsed {
  readonly value: Json;
  readonly span: Span;
  /** With aliases written out. */
  size: number;
  height: number;
}

interface Frame extends Parsed {
  readonly anchor: string;
  key?: { readonly name: string; readonly span: Span; readonly isMerge: boolean };
}

const overwritten = new WeakMap<JsonObject, Map<string, Span>>();

/** The keys of the members that an object has lost, because a later member has the same key. */
export function overwrittenIn(object: JsonObject): ReadonlyMap<string, Span> {
  return overwritten.get(object) ?? new Map();
}

/** The first document of a YAML or JSON file, with places. An alias shares its anchor's value. */
export function parseDocument(file: string, written: string, spent: Spent): Json {
  const isJson = /\.json$/i.test(file);
  const text = isJson ? blankJsonExtras(written) : written;
  try {
    return new Builder(file, text, spent).build(eventsOf(file, text, spent));
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const start = error.mark?.position ?? 0;
    const message = `This is not valid ${isJson ? 'JSON' : 'YAML'}: ${error.reason}.`;
    // This parser may stop a line or two after the cause.
    const hint = pasteFix(text, { start: Math.max(0, start - 200), end: start + 200 });
    throw new Refusal({ code: 'syntax-error', message, hint, span: { file, start, end: start } });
  }
}

function eventsOf(file: string, text: string, spent: Spent): Event[] {
  // The parser cannot be stopped before it has used up the memory, so the marks that bring in a value are counted first.
  const mark = /[,:[{?]|-\s|\.\.\.\s/g;
  let marks = 0;
  const left = MAX_EVENTS - spent.events;
  while (marks <= left && mark.test(text)) marks++;
  const events = marks <= left && parseEvents(text, { maxDepth: MAX_DEPTH });
  if (events && events.length <= left) {
    spent.events += events.length;
    return events;
  }
  const message = 'This file takes the document past the limit of about 3.5 million keys and values.';
  throw new Refusal({ code: 'limit-exceeded', message, hint: SHORTEN_HINT, span: { file, start: 0, end: 0 } });
}

class Builder {
  readonly #anchors = new Map<string, Parsed>();
  readonly #open: Frame[] = [];

  constructor(
    private readonly file: string,
    private readonly text: string,
    private readonly spent: Spent,
  ) {}

  /** It empties the list as it goes, so that the events and the values are not both in memory. */
  build(events: Event[]): Json {
    events.reverse();
    for (let event = events.pop(); event; event = events.pop()) {
      const finished = this.#step(event);
      if (!finished) continue;
      const parent = this.#open.at(-1);
      if (!parent) return finished.value;
      this.#add(parent, finished, event);
    }
    return null;
  }

  /** The value that this event completes, if any. */
  #step(event: Event): Parsed | undefined {
    if (event.type === EVENT_ID.DOCUMENT) return undefined;
    if (event.type === EVENT_ID.POP) {
      const frame = this.#open.pop();
      if (frame?.anchor) this.#anchors.set(frame.anchor, frame);
      return frame;
    }
    const anchor = event.anchorStart < 0 ? '' : this.text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) return this.#alias(anchor, this.#span(event.anchorStart, event.anchorEnd));
    if (event.type !== EVENT_ID.SCALAR) {
      const value = event.type === EVENT_ID.MAPPING ? {} : [];
      this.#open.push({ value, span: this.#span(event.start, event.start + 1), size: 1, height: 1, anchor });
      return undefined;
    }
    const text = getScalarValue(this.text, event);
    const isText = event.style !== SCALAR_STYLE.PLAIN || this.text.slice(event.tagStart, event.tagEnd) === '!!str';
    const span = this.#span(event.valueStart, event.valueEnd);
    const scalar = { value: isText ? text : plainValue(text), span, size: text.length + 1, height: 0 };
    if (anchor) this.#anchors.set(anchor, scalar);
    return scalar;
  }

  #alias(name: string, span: Span): Parsed {
    const target = this.#anchors.get(name);
    if (!target) {
      const message = 'This alias does not refer to an anchor that is complete before it.';
      throw new Refusal({ code: 'syntax-error', message, span });
    }
    this.#expand(target.size, target.height, span);
    return target;
  }

  #expand(size: number, height: number, span: Span): void {
    this.spent.aliasedSize += size;
    if (this.spent.aliasedSize <= MAX_ALIASED_SIZE && this.#open.length + height <= MAX_DEPTH) return;
    const message = `The document's aliases expand past the limit of 50 MB or ${MAX_DEPTH} levels.`;
    throw new Refusal({ code: 'limit-exceeded', message, hint: 'Use `$ref` in place of the aliases.', span });
  }

  #add(parent: Frame, { value, span, size, height }: Parsed, event: Event): void {
    const { value: container, key } = parent;
    parent.size += size;
    parent.height = Math.max(parent.height, height + 1);
    if (Array.isArray(container)) {
      setMember(container, container.length, value, { value: span });
    } else if (!key) {
      // The text as written, so that `1.0` and `007` stay what they look like.
      const name = typeof value === 'string' ? value : this.text.slice(span.start, span.end);
      parent.key = { name, span, isMerge: name === '<<' && 'style' in event && event.style === SCALAR_STYLE.PLAIN };
    } else {
      parent.key = undefined;
      const place = { key: key.span, value: span.end ? span : key.span };
      if (key.isMerge) this.#merge(container as JsonObject, value, key.span);
      else this.#set(container as JsonObject, parent.span, key.name, value, place);
    }
  }

  #set(object: JsonObject, { start }: Span, name: string, value: Json, place: Place): void {
    const earlier = placeOf(object, name)?.key;
    // A member that was merged in is meant to be overwritten.
    if (earlier && earlier.start >= start) remember(overwritten, object, () => new Map()).set(name, earlier);
    setMember(object, name, value, place);
  }

  #merge(object: JsonObject, merged: Json, span: Span): void {
    for (const defaults of [merged].flat().filter(isObject)) {
      for (const [name, value] of Object.entries(defaults)) {
        this.#expand(MERGED_MEMBER_SIZE, 0, span);
        if (!Object.hasOwn(object, name)) setMember(object, name, value, placeOf(defaults, name));
      }
    }
  }

  #span(start: number, end: number): Span {
    return { file: this.file, start: Math.max(start, 0), end: Math.max(end, 0) };
  }
}

function plainValue(text: string): Json {
  if (/^(|~|null|Null|NULL)$/.test(text)) return null;
  if (/^(true|True|TRUE|false|False|FALSE)$/.test(text)) return text.length === 4;
  return NUMBER.test(text) && Number.isFinite(Number(text)) ? Number(text) : text;
}
