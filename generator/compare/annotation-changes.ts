import { canonicalJson, getOwn, isObject, type Json, type JsonObject } from '../../runtime/shared/json.js';
import { listAt, mapAt } from '../schema/accessors.js';
import { change, type EntryChange } from './change.js';
import { propertyAt } from './gap.js';
import type { Side } from './member-gaps.js';
import { areSame } from './sameness.js';

/** Edits that refuse no value, but change what a model reads or, since the gateway fills defaults in, what a call does. */
export function annotationChanges(oldRoot: JsonObject, newRoot: JsonObject, side: Side): EntryChange[] {
  const wordings: [keyword: string, code: string, message: string][] = [
    ['title', `${side}-changed`, 'The title changed.'],
    ['description', `${side}-changed`, 'The description changed.'],
  ];
  if (side === 'input') {
    wordings.push(['default', 'default-changed', 'A call that leaves the input out gets a different default.']);
  }
  const compare = (before: Json | undefined, after: Json | undefined, at: string): EntryChange[] => {
    if (!isObject(before) || !isObject(after)) return [];
    const own = wordings.flatMap(([keyword, code, message]) => {
      if (canonicalJson(before[keyword]) === canonicalJson(after[keyword])) return [];
      // With its keyword, so that `default: null` differs from no default.
      const [left, right] = [before[keyword], after[keyword]].map((value) =>
        value === undefined ? undefined : { [keyword]: value },
      );
      return change('compatible', code, at, message, left, right);
    });
    const properties = Object.entries(mapAt(before, 'properties')).flatMap(([name, schema]) =>
      compare(schema, getOwn(mapAt(after, 'properties'), name), propertyAt(at, name)),
    );
    // A branch may have moved, so one in the same position is its counterpart only if it takes the same values.
    const branches = ['allOf', 'anyOf', 'oneOf'].flatMap((keyword) =>
      listAt(before, keyword).flatMap((branch, index) => {
        const other = listAt(after, keyword)[index] ?? false;
        return areSame(branch, oldRoot, other, newRoot) ? compare(branch, other, at) : [];
      }),
    );
    return [
      ...own,
      ...compare(before.items, after.items, `${at}[]`),
      ...properties,
      ...compare(before.additionalProperties, after.additionalProperties, `${at}.*`),
      ...branches,
    ];
  };
  return compare(oldRoot, newRoot, side);
}
