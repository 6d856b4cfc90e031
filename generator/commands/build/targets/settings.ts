// What the user of a package or a desktop bundle is asked for. Each answer reaches the server as a variable, so that no
// secret is on a command line.
import type { HostOption } from '../../../../runtime/authoring/host.js';
import { flagOf } from '../../../../runtime/shared/host-options.js';
import { variablesOf } from '../../../../runtime/shared/variables.js';
import { toolsOf } from '../../../kinds/tool/tool.js';
import { variableOf } from '../embedded/option-variables.js';
import type { Project } from './target.js';

export interface Setting {
  readonly variable: string;
  readonly title: string;
  readonly description: string;
  readonly type: 'string' | 'number' | 'boolean';
  readonly isRequired: boolean;
  readonly isSecret: boolean;
  readonly default?: string | number | boolean;
  readonly choices?: readonly string[];
}

/** The host module's options, and then the `${NAME}`s of the configuration and the tools. */
export function settingsOf({ config, entries, host }: Project): Setting[] {
  const settings = new Map<string, Setting>();
  for (const [name, option] of Object.entries(host?.options ?? {}))
    settings.set(variableOf(name, option), optionSetting(name, option));
  const users: (readonly [user: string, written: unknown])[] = [
    ...config.upstreams.map((upstream) => [`The upstream "${upstream.name}"`, upstream] as const),
    ...Object.entries(config.credentials ?? {}).map(([name, auth]) => [`The web API "${name}"`, auth] as const),
    ...toolsOf(entries).flatMap(({ path, provider }) =>
      provider.kind === 'http' ? [[`The tool "${path}"`, provider] as const] : [],
    ),
  ];
  for (const [user, written] of users) {
    for (const variable of variablesOf(written)) {
      // Nothing says what such a variable holds, and even a URL may have a password in it.
      const asked = { variable, title: variable, description: `${user} needs it.`, isSecret: true };
      const known: Setting = settings.get(variable) ?? { ...asked, type: 'string', isRequired: true };
      settings.set(variable, { ...known, isRequired: known.default === undefined });
    }
  }
  return [...settings.values()];
}

/** Those that some entry needs. The local account has only the ones that its user grants. */
export function permissionsOf({ entries }: Project): string[] {
  return [...new Set(entries.flatMap(({ permissions }) => permissions))].sort();
}

function optionSetting(name: string, option: HostOption): Setting {
  const { type = 'string', list, required = false, secret = false } = option;
  const words = flagOf(name).slice(2).replaceAll('-', ' ');
  const title = words.charAt(0).toUpperCase() + words.slice(1);
  const choices = option.choices?.map(String);
  const notes = [choices && `The choices are ${choices.join(', ')}.`, list && 'Separate values with commas.'];
  return {
    variable: variableOf(name, option),
    title,
    description: [option.description ?? `${title}.`, ...notes].filter(Boolean).join(' '),
    type: list ? 'string' : type === 'integer' ? 'number' : type,
    isRequired: required,
    isSecret: secret,
    // A list that is left empty gets its default from the server.
    default:
      typeof option.default === 'object' ? undefined : (option.default ?? (type === 'boolean' ? false : undefined)),
    choices: list ? undefined : choices,
  };
}
