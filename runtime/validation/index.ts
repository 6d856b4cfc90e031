import { GatewayError } from '../shared/errors.js';
import { isObject, type Json, type JsonObject } from '../shared/json.js';
import { lazy } from '../shared/lazy.js';
import { describeKeys, type Keys, kindOf } from './problems.js';

/** The code that reads schemas loads with the first call, so a gateway that only lists never pays for it. */
export const loadValidation = lazy(() => import('./validate.js'));

/** What must hold before anything walks the arguments. */
export function checkArguments(given: unknown, maxDepth: number): JsonObject {
  if (given === undefined || given === null) return {};
  if (!isObject(given)) {
    throw new GatewayError('invalid_argument', `The arguments must be an object, not ${kindOf(given as Json)}.`);
  }
  const inexact = findInexact(given, maxDepth, maxDepth);
  if (inexact) {
    const advice = 'Send it as a string if the tool takes one, or with at most 15 digits.';
    const subject = describeKeys(inexact, 'The arguments');
    throw new GatewayError('invalid_argument', `${subject} is a number that cannot be carried exactly. ${advice}`);
  }
  return given;
}

/** The way to the first number that `markInexact` has marked. One walk serves for the depth too, as every call takes it. */
function findInexact(value: Json, levels: number, maxDepth: number): Keys | undefined {
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : [];
  if (typeof value !== 'object' || value === null) return undefined;
  if (levels === 0) {
    throw new GatewayError('invalid_argument', `The arguments nest deeper than the limit of ${maxDepth} levels.`);
  }
  const members = Array.isArray(value) ? value : Object.values(value);
  for (let at = 0; at < members.length; at++) {
    const rest = findInexact(members[at] as Json, levels - 1, maxDepth);
    if (rest) return [Array.isArray(value) ? at : (Object.keys(value)[at] as string), ...rest];
  }
  return undefined;
}
