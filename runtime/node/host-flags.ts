// A host module's options and arguments on the command line. It loads only for a project that has one.
import { type Command, Option } from 'commander';
import type { HostOption } from '../authoring/host.js';
import type { HostValues } from '../core/options.js';
import { fileVariableOf, flagOf, negatedFlagOf } from '../shared/host-options.js';
import type { HostInterface } from '../shared/registry.js';
import { collect } from './flags.js';

const PREFIX = 'host:';

/** Its value is kept under a name that none of the command's own can have. */
class HostFlag extends Option {
  constructor(
    private readonly key: string,
    flags: string,
    description: string,
    isNegation = false,
  ) {
    super(flags, description);
    this.negate = isNegation;
    this.helpGroup("This server's options:");
  }

  override attributeName(): string {
    return PREFIX + this.key;
  }
}

/** A module that was written before the command had a flag of this name keeps its option. */
function makeWayFor(flag: Option, command: Command): void {
  const at = command.options.findIndex(({ long }) => long === flag.long);
  if (at < 0) return;
  (command.options as Option[]).splice(at, 1);
  (command as unknown as NodeJS.EventEmitter).removeAllListeners(`option:${flag.name()}`);
}

/** Commander only gathers the text, which the command's action finds as `hostValues`. The gateway judges it. */
export function addHostFlags(command: Command, { options, args }: HostInterface, words: readonly string[]): void {
  for (const [name, option] of Object.entries(options)) {
    const { type = 'string', list } = option;
    const isBoolean = type === 'boolean';
    const flags = isBoolean ? flagOf(name) : `${flagOf(name)} <${type === 'string' ? 'value' : 'number'}>`;
    const flag = new HostFlag(name, flags, helpOf(option));
    makeWayFor(flag, command);
    command.addOption(list ? flag.argParser(collect) : flag);
    if (!isBoolean) continue;
    const negation = new HostFlag(name, negatedFlagOf(name), `turn ${flags} off`, true);
    command.addOption(negation.hideHelp(option.default !== true));
    // The word would be taken for an argument, and `--flag false` would turn the option on.
    if (words.some((word, at) => word === flags && /^(true|false)$/i.test(words[at + 1] ?? ''))) {
      command.error(`error: ${flags} takes no value. Give it alone, or give ${negatedFlagOf(name)}.`);
    }
  }
  if (args) command.argument(`[${args.name}...]`, withNotes(args.description, [args.required && 'required']));
  else command.allowExcessArguments();
  // A mistyped flag may have a secret after its `=`.
  command.configureOutput({
    outputError: (text, write) => write(text.replace(/(unknown option '[^=']*)=.*'/s, "$1'")),
  });
  command.hook('preAction', () => {
    const given = Object.entries(command.opts()).flatMap(([key, value]) =>
      key.startsWith(PREFIX) ? [[key.slice(PREFIX.length), value]] : [],
    );
    const values: HostValues = { options: Object.fromEntries(given), args: command.args, areFlags: true };
    command.setOptionValue('hostValues', values);
  });
}

function helpOf(option: HostOption): string {
  const { description, env, required, list, choices, secret } = option;
  const fileVariable = fileVariableOf(option);
  return withNotes(description, [
    required && 'required',
    list && 'repeatable',
    secret && 'secret',
    choices && `choices: ${choices.join(', ')}`,
    option.default !== undefined && `default: ${JSON.stringify(option.default)}`,
    env && `env: ${env}${fileVariable ? ` or ${fileVariable}` : ''}`,
  ]);
}

function withNotes(description = '', notes: readonly (string | false | undefined)[]): string {
  const present = notes.filter(Boolean);
  return present.length === 0 ? description : `${description} (${present.join('; ')})`.trim();
}
