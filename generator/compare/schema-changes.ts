import { canonicalJson, isObject, type Json, type JsonObject } from '../../runtime/shared/json.js';
import { annotationChanges } from './annotation-changes.js';
import { change, type EntryChange } from './change.js';
import type { Gap } from './gap.js';
import { findGaps } from './inclusion.js';
import type { Side } from './member-gaps.js';

type Wording = readonly [code: string, message: string];

/** What a gap means: in the direction that breaks callers, and in the other. */
const WORDINGS: Record<Side, Record<'properties' | 'required' | 'other', [breaking: Wording, compatible: Wording]>> = {
  input: {
    properties: [
      ['input-removed', 'The input was removed.'],
      ['input-added', 'An optional input was added.'],
    ],
    required: [
      ['input-required', 'The input is now required.'],
      ['input-optional', 'The input is now optional.'],
    ],
    other: [
      ['input-narrowed', 'The input accepts fewer values.'],
      ['input-widened', 'The input accepts more values.'],
    ],
  },
  output: {
    properties: [
      ['output-removed', 'The output was removed.'],
      ['output-added', 'An output was added.'],
    ],
    required: [
      ['output-optional', 'The output may now be absent.'],
      ['output-required', 'The output is now always present.'],
    ],
    other: [
      ['output-widened', 'The output may have new values.'],
      ['output-narrowed', 'The output has fewer values.'],
    ],
  },
};

const WAS_FREE =
  'The object was open, so this name took any value before. With `additionalProperties: false` it would not have.';

export function schemaChanges(before: JsonObject, after: JsonObject, side: Side): EntryChange[] {
  if (canonicalJson(before) === canonicalJson(after)) return [];
  // Every old input must still be taken, and every new output must be one that was promised.
  const [inner, outer] = side === 'input' ? [before, after] : [after, before];
  const breaks = findGaps(inner, outer, side);
  const gains = findGaps(outer, inner, side).filter(
    (gain) => !gain.undecided && gain.keyword !== 'undeclared' && !breaks.some((gap) => isSameChange(gap, gain)),
  );
  const changes = [
    ...breaks.map((gap) => describe(gap, side, true)),
    ...gains.map((gap) => describe(gap, side, false)),
    ...annotationChanges(before, after, side),
  ];
  if (changes.length > 0) return changes;
  return [
    change('compatible', `${side}-changed`, side, 'The schema changed in a way that breaks no caller.', before, after),
  ];
}

/** A replaced value, or a new property that is required, shows in both directions. */
function isSameChange(gap: Gap, gain: Gap): boolean {
  return gap.at === gain.at && (gap.keyword === gain.keyword || [gap.keyword, gain.keyword].includes('properties'));
}

function describe(gap: Gap, side: Side, breaks: boolean): EntryChange {
  const { keyword } = gap;
  const at = side + gap.at;
  const innerIsOld = breaks === (side === 'input');
  const [before, after] = innerIsOld ? [gap.inner, gap.outer] : [gap.outer, gap.inner];
  if (gap.undecided) {
    const question = side === 'input' ? 'every old value is still accepted' : 'every value is one that was promised';
    const [left, right] = [labelled(keyword, before), labelled(keyword, after)];
    return change('undecided', `${side}-undecided`, at, `It cannot be decided whether ${question}.`, left, right);
  }
  const kind = keyword === 'properties' || keyword === 'required' ? keyword : 'other';
  const [code, message] = WORDINGS[side][kind][breaks ? 0 : 1];
  const isNewAndRequired = code === 'input-required' && before === undefined;
  const text = keyword === 'undeclared' ? WAS_FREE : isNewAndRequired ? 'A required input was added.' : message;
  return change(
    breaks ? 'breaking' : 'compatible',
    code,
    at,
    text,
    labelled(keyword, before),
    labelled(keyword, after),
  );
}

/** Shows a keyword's value as the piece of schema that it is. */
function labelled(keyword: string, value: Json | undefined): Json | undefined {
  const isSchema = keyword === 'properties' || keyword === 'undeclared' || isObject(value);
  return value === undefined || isSchema ? value : { [keyword]: value };
}
