// Reads what a build must know of the host module: its options, its arguments and which hooks it has.

import type { JsonObject } from '../../../../runtime/shared/json.js';
import type { HostInterface } from '../../../../runtime/shared/registry.js';
import type { Finding } from '../../../diagnostics/finding.js';
import { didYouMean } from '../../../diagnostics/suggest.js';
import { quoted } from '../../../diagnostics/wording.js';
import { placeOf, setMember } from '../../../model/places.js';
import ts from '../compiler.js';
import { mayBeFunction } from '../defined-object.js';
import { notStatic, toJson } from '../evaluate/to-json.js';
import { force, nodeOf, Unknown, type Value } from '../evaluate/values.js';
import { isMembers, type Reader } from '../fields.js';
import { initialValue, isCallTo, resolveSymbol } from '../symbols.js';
import { spanOf } from '../syntax.js';
import { checkSettings } from './check-settings.js';

const STATIC_MEMBERS = ['options', 'args'];
const HOOKS = ['start', 'stop', 'configure', 'authenticate', 'refreshIdentity', 'credentials'];
const MEMBERS = [...STATIC_MEMBERS, ...HOOKS, 'middleware'];

const NOT_STATIC_HINT = "Name a variable with `env: 'NAME'`, or compute the value in `start`.";

/** Undefined once the reason why the module cannot be used has been reported. */
export function readHost(file: ts.SourceFile, reader: Reader): HostInterface | undefined {
  const { evaluator, report } = reader;
  const argument = findArgument(file, reader);
  if (!argument) return undefined;
  const members = evaluator.evaluate(argument);
  const span = spanOf(argument);
  if (members instanceof Unknown)
    return void report({ ...notStatic(members, argument), hint: 'Write the object out.' });
  if (!isMembers(members))
    return void report({ code: 'host-invalid', message: '`defineHost` takes one object.', span });

  const settings: JsonObject = {};
  const present = Object.keys(members).filter((key) => members[key] !== undefined);
  for (const key of present) {
    const place = placeOf(members, key);
    const problem = memberProblem(key, members[key], present);
    if (problem) report({ code: 'host-invalid', ...problem, span: place?.key ?? span });
    if (!STATIC_MEMBERS.includes(key)) continue;
    const json = toJson(force(members[key]), nodeOf(members, key) ?? argument, (finding) =>
      report(finding.code === 'value-not-static' ? { ...finding, hint: NOT_STATIC_HINT } : finding),
    );
    if (json !== undefined) setMember(settings, key, json, place);
  }
  if (!checkSettings(settings, span, report)) return undefined;
  return {
    options: {},
    ...settings,
    ...(present.includes('authenticate') && { authenticates: true }),
    ...(present.includes('credentials') && { givesCredentials: true }),
  };
}

function findArgument(file: ts.SourceFile, { checker, report }: Reader): ts.Expression | undefined {
  const module = checker.getSymbolAtLocation(file);
  const exported = module && checker.tryGetMemberInModuleExports('default', module);
  const value = exported && initialValue(resolveSymbol(checker, exported));
  if (value && isCallTo('defineHost', value, checker) && value.arguments[0]) return value.arguments[0];
  report({
    code: 'host-invalid',
    message: `The host module ${exported ? 'must export a call of `defineHost` as its default' : 'has no default export'}.`,
    hint: "Write `export default defineHost({ … })`, with `import { defineHost } from 'toolwright'`.",
    span: value
      ? spanOf(ts.isCallExpression(value) ? value.expression : value)
      : { file: file.fileName, start: 0, end: 0 },
  });
  return undefined;
}

/** What makes a hook is not run, so a value that cannot be known is left for the server to check as it starts. */
function memberProblem(
  key: string,
  value: Value,
  present: readonly string[],
): Pick<Finding, 'message' | 'hint'> | undefined {
  if (!MEMBERS.includes(key)) {
    const hint = didYouMean(key, MEMBERS) ?? `Remove it, or use one of: ${MEMBERS.join(', ')}.`;
    return { message: `${quoted(key)} is not a member of the host module.`, hint };
  }
  if (HOOKS.includes(key) && !mayBeFunction(value)) {
    return { message: `\`${key}\` must be a function.`, hint: `Write \`${key}(…) { … }\`.` };
  }
  if (key === 'refreshIdentity' && !present.includes('authenticate')) {
    return {
      message: '`refreshIdentity` needs `authenticate`.',
      hint: 'Add that, or remove this. Stored keys are always read afresh.',
    };
  }
  if (key !== 'middleware') return undefined;
  const isOneFunction = value instanceof Unknown && value.function !== undefined;
  if (Array.isArray(value) ? value.every(mayBeFunction) : mayBeFunction(value) && !isOneFunction) return undefined;
  return {
    message: '`middleware` must be a list of functions.',
    hint: 'Write `middleware: [(call, next) => next()]`.',
  };
}
