import ucs2length from 'ajv/dist/runtime/ucs2length.js';
import { formats } from '../../shared/formats.js';
import { isObject, setOwn } from '../../shared/json.js';
import { isMultiple } from '../../shared/multiples.js';
import { addIssues, rememberCheck } from './checks.js';
import { equal, findDuplicate } from './equality.js';
import { contains, unevaluated } from './members.js';
import { copy, drop, fill, prepareUnion, pruneUnion, rememberShape } from './shapes.js';
import { union } from './unions.js';

/** All that generated validators call. Their files are stored, so a change here needs a new `CONTRACT`. */
export const validatorSupport = {
  // For a CommonJS module, Node's default import is `module.exports`; a bundler or test runner may unwrap it.
  ucs2length: (typeof ucs2length === 'function' ? ucs2length : ucs2length.default) as (text: string) => number,
  ...{ equal, findDuplicate, formats, isMultiple },
  ...{ addIssues, contains, rememberCheck, unevaluated, union },
  ...{ copy, drop, fill, isObject, prepareUnion, pruneUnion, rememberShape, setOwn },
};
