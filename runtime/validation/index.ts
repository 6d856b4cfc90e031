import { GatewayError } from '../shared/errors.js';
import { isDeeperThan, isObject, type Json, type JsonObject } from '../shared/json.js';
import { lazy } from '../shared/lazy.js';
import { kindOf } from './problems.js';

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
  return given;
}
