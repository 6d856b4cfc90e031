import { canonicalJson, isObject, type Json, type JsonObject } from '../../runtime/shared/json.js';
import { referenceTarget } from '../schema/references.js';
import { ANNOTATION_KEYWORDS, SUBSCHEMA_KEYWORDS, subschemasOf } from '../schema/walk.js';

const WITHOUT_EFFECT = new Set([...ANNOTATION_KEYWORDS, '$schema', '$anchor', '$defs', 'definitions']);

/** Whether two schemas are written alike but for their annotations, and so is all that they refer to. */
export function areSame(left: Json, leftRoot: JsonObject, right: Json, rightRoot: JsonObject): boolean {
  const followed = new Set<string>();
  const pairs: [Json | undefined, Json | undefined][] = [[left, right]];
  for (const [one, other] of pairs) {
    if (!isObject(one) || !isObject(other)) {
      if (one === undefined || one !== other) return false;
      continue;
    }
    // Its target depends on the path by which a validator came, so only two whole documents can be compared.
    if (one.$dynamicRef)
      return canonicalJson(leftRoot) === canonicalJson(rightRoot) && canonicalJson(left) === canonicalJson(right);
    const [[outline, subschemas], [otherOutline, otherSubschemas]] = [split(one), split(other)];
    if (outline !== otherOutline) return false;
    for (const [key, subschema] of subschemas) pairs.push([subschema, otherSubschemas.get(key)]);
    if (typeof one.$ref === 'string' && !followed.has(one.$ref)) {
      followed.add(one.$ref);
      pairs.push([referenceTarget(leftRoot, one.$ref), referenceTarget(rightRoot, one.$ref)]);
    }
  }
  return true;
}

function split(schema: JsonObject): [outline: string, subschemas: Map<string, Json>] {
  const subschemas = new Map(
    subschemasOf(schema)
      .filter(([[keyword]]) => !WITHOUT_EFFECT.has(keyword as string))
      .map(([keys, subschema]) => [keys.join('/'), subschema]),
  );
  const own = Object.entries(schema).filter(([key]) => !WITHOUT_EFFECT.has(key) && !SUBSCHEMA_KEYWORDS.has(key));
  return [canonicalJson([Object.fromEntries(own), [...subschemas.keys()].sort()]), subschemas];
}
