import { GatewayError } from '../shared/errors.js';
import { isDeeperThan, isObject, type Json, type JsonObject } from '../shared/json.js';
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
  if (isDeeperThan(given, maxDepth)) {
    throw new GatewayError('invalid_argument', `The arguments nest deeper than the limit of ${maxDepth} levels.`);
  }
  const inexact = findInexact(given);
  if (inexact) {
    const advice = 'Send it as a string if the tool takes one, or with at most 15 digits.';
    const subject = describeKeys(inexact, 'The arguments');
    throw new GatewayError('invalid_argument', `${subject} is a number that cannot be carried exactly. ${advice}`);
  }
  return given;
}

/** The way to the first number that `markInexact` has marked. */
function findInexact(value: Json): Keys | undefined {
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : [];
  if (typeof value !== 'object' || value === null) return undefined;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const rest = findInexact((value as JsonObject)[key] as Json);
    if (rest) return [key, ...rest];
  }
  return undefined;
}
