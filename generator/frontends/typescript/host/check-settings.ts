// The rules for a host module's `options` and `args`.
import { expectedOf, fileVariableOf, flagOf, negatedFlagOf } from '../../../../runtime/shared/host-options.js';
import type { JsonObject } from '../../../../runtime/shared/json.js';
import type { HostInterface } from '../../../../runtime/shared/registry.js';
import type { Finding, Report } from '../../../diagnostics/finding.js';
import { quoted } from '../../../diagnostics/wording.js';
import { locate, type Span } from '../../../model/places.js';
import { mismatches } from '../../../schema/mismatches.js';

type Option = HostInterface['options'][string];

/** The flags of `serve` and `verify`, and a few that are kept free for them. A test holds this to the commands. */
export const OWN_FLAGS: ReadonlySet<string> = new Set(
  [
    'help version project watch json store stdio port host base allow-host allow-origin auth no-auth permission',
    'max-body-bytes max-argument-depth max-concurrent-calls max-pending-operations max-response-bytes',
    'elicitation-seconds stop-seconds drain-seconds keep-alive-seconds metrics-host metrics-port pickup-seconds',
  ].flatMap((names) => names.split(' ').map((name) => `--${name}`)),
);

/** Flags that are newer than host modules. A module's option of the same name takes the place of one. */
export const YIELDING_FLAGS: ReadonlySet<string> = new Set(['--max-streams']);

const [TEXT, BOOLEAN] = [{ type: 'string' }, { type: 'boolean' }];
const objectOf = (properties: JsonObject): JsonObject => ({ type: 'object', properties, additionalProperties: false });

const SCHEMA = objectOf({
  options: {
    type: 'object',
    additionalProperties: objectOf({
      ...{ description: TEXT, env: TEXT, required: BOOLEAN, list: BOOLEAN, secret: BOOLEAN, default: {} },
      type: { type: 'string', enum: ['string', 'number', 'integer', 'boolean'] },
      choices: { type: 'array', minItems: 1 },
    }),
  },
  args: { ...objectOf({ name: TEXT, description: TEXT, required: BOOLEAN }), required: ['name'] },
});

interface OptionRule {
  /** The member to point at. */
  readonly at: keyof Option;
  /** The end of a sentence about the option, if it breaks the rule. It never quotes a value, which may be a secret. */
  problem(option: Option): string | false | undefined;
  readonly hint: string;
}

const RULES: readonly OptionRule[] = [
  {
    at: 'env',
    problem: ({ env }) =>
      env !== undefined && !/^[A-Za-z_]\w*$/.test(env) && 'has an `env` that is not the name of a variable',
    hint: 'Write the name alone, such as `API_TOKEN`.',
  },
  {
    at: 'env',
    problem: ({ env }) =>
      env?.startsWith('TOOLWRIGHT_') && "reads a variable that starts with `TOOLWRIGHT_`, as Toolwright's own do",
    hint: 'Choose another prefix.',
  },
  ...(['required', 'list', 'choices'] as const).map(
    (at): OptionRule => ({
      at,
      problem: (option) => option.type === 'boolean' && !!option[at] && `is a boolean, so it cannot have \`${at}\``,
      hint: 'Remove it. A boolean is `false` unless it is given or has a `default`.',
    }),
  ),
  {
    at: 'secret',
    problem: ({ secret, type = 'string', choices }) =>
      secret && (type !== 'string' || !!choices) && 'is secret, so it must be free text',
    hint: 'Remove `type` and `choices`.',
  },
  {
    at: 'default',
    problem: (option) => option.secret && 'default' in option && 'is secret, but its default would be shown in help',
    hint: 'Remove the default, and give the value in a variable.',
  },
  {
    at: 'default',
    problem: (option) => option.required && 'default' in option && 'is required, but has a default',
    hint: 'Remove one of the two.',
  },
  {
    at: 'choices',
    problem({ type, choices = [] }) {
      const expected = choices.map((choice) => expectedOf({ type }, choice)).find(Boolean);
      return expected && `has a choice that is not ${expected}`;
    },
    hint: 'Correct the choice, or state the `type`.',
  },
  {
    at: 'default',
    problem(option) {
      if (option.default === undefined) return undefined;
      if (option.list && !Array.isArray(option.default)) return 'is a list, but its default is not';
      const values = option.list ? (option.default as unknown[]) : [option.default];
      const expected = values.map((value) => expectedOf(option, value)).find(Boolean);
      return expected && `has a default that is not ${expected}`;
    },
    hint: 'Correct the default, or state `type` and `list`.',
  },
];

/** Whether the settings have the right shape. Other mistakes are reported too. */
export function checkSettings(settings: JsonObject, fallback: Span, report: Report): boolean {
  const wrong = mismatches(settings, SCHEMA, fallback);
  for (const { keys: _, ...mismatch } of wrong) report({ code: 'host-invalid', ...mismatch });
  if (wrong.length > 0) return false;
  const spanAt = (...keys: string[]): Span => {
    const place = locate(settings, keys);
    return place?.key ?? place?.value ?? fallback;
  };
  const { options = {}, args } = settings as Partial<HostInterface>;
  if (args && !/^[A-Za-z][\w-]*$/.test(args.name)) {
    const message = 'The name of the arguments must be one word.';
    report({ code: 'host-invalid', message, hint: "Write a name such as `'folder'`.", span: spanAt('args', 'name') });
  }
  const owners = new Map<string, string>();
  for (const [name, option] of Object.entries(options)) {
    const span = spanAt('options', name);
    const subject = `The option ${quoted(name)}`;
    if (!/^[A-Za-z][A-Za-z\d]*$/.test(name)) {
      const hint = 'Use letters and digits alone. `readOnly` gives the flag `--read-only`.';
      report({ code: 'host-invalid', message: `${subject} has a name that cannot be turned into a flag.`, hint, span });
      continue;
    }
    const broken = RULES.find((rule) => rule.problem(option));
    if (broken) {
      const message = `${subject} ${broken.problem(option)}.`;
      report({ code: 'host-invalid', message, hint: broken.hint, span: spanAt('options', name, broken.at) });
    }
    const claims = claimsOf(name, option);
    const taken = claims.find((claim) => OWN_FLAGS.has(claim) || owners.has(claim));
    if (taken) report(conflict(name, taken, owners.get(taken), spanAt));
    else for (const claim of claims) owners.set(claim, name);
  }
  return true;
}

/** The flags and variables that an option reads. */
function claimsOf(name: string, option: Option): string[] {
  const negation = option.type === 'boolean' ? negatedFlagOf(name) : undefined;
  return [flagOf(name), negation, option.env, fileVariableOf(option)].filter((claim) => claim !== undefined);
}

function conflict(
  name: string,
  claim: string,
  owner: string | undefined,
  spanAt: (...keys: string[]) => Span,
): Finding {
  const isFlag = claim.startsWith('--');
  const clash = owner === undefined ? "which is one of Toolwright's own" : `and so does ${quoted(owner)}`;
  return {
    code: 'option-conflict',
    message: `The option ${quoted(name)} has the ${isFlag ? 'flag' : 'variable'} ${quoted(claim)}, ${clash}.`,
    hint: isFlag
      ? `Rename it, for example to \`api${name[0]?.toUpperCase()}${name.slice(1)}\`.`
      : 'Give each its own variable.',
    span: isFlag ? spanAt('options', name) : spanAt('options', name, 'env'),
    related: owner === undefined ? [] : [{ message: 'the other option', span: spanAt('options', owner) }],
  };
}
