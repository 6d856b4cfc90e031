import type { JsonObject } from '../../runtime/shared/json.js';
import { parseRate } from '../../runtime/shared/rate.js';
import type { Upstream } from '../../runtime/shared/registry.js';
import type { RemoteAuth } from '../../runtime/shared/registry-auth.js';
import { VARIABLE } from '../../runtime/shared/variables.js';
import { catalogue, isCode } from '../diagnostics/catalogue/index.js';
import type { Report } from '../diagnostics/finding.js';
import { freeKey, renameKey, unsafe } from '../diagnostics/fixes.js';
import { didYouMean, onlyNearest } from '../diagnostics/suggest.js';
import { quoted } from '../diagnostics/wording.js';
import type { Fix } from '../model/edits.js';
import { locate } from '../model/places.js';
import { checkAuthSettings } from './auth.js';
import type { Config, RuleSetting, Source } from './config.js';
import { headerProblems, urlProblem } from './endpoint.js';
import { idProblem } from './ids.js';
import { checkOpenApiSettings } from './openapi.js';

type Strings = Readonly<Record<string, string>>;

interface WrittenUpstream extends Pick<Upstream, 'perCaller' | 'forward'> {
  readonly auth?: RemoteAuth | string;
  readonly url?: string;
  readonly headers?: Strings;
  readonly command?: string[];
  readonly env?: Strings;
}

/** The file's content, once it meets schemas/config.schema.json. */
export interface WrittenConfig extends Partial<Omit<Config, 'sources' | 'rules' | 'upstreams' | 'drupal' | 'build'>> {
  readonly sources?: readonly (string | Source)[];
  readonly rules?: Readonly<Record<string, NonNullable<RuleSetting['level']> | RuleSetting>>;
  readonly upstreams?: Readonly<Record<string, WrittenUpstream>>;
  readonly drupal?: Partial<Config['drupal']>;
  readonly build?: Partial<Config['build']>;
}

interface SettingsContext {
  readonly written: JsonObject;
  readonly exists: (path: string) => boolean;
  readonly isFolder: (path: string) => boolean;
  readonly report: Report;
}

export type Refuse = (
  keys: (string | number)[],
  message: string,
  hint: string,
  side?: 'key' | 'value',
  fix?: Fix,
) => void;

/** The mistakes that a JSON Schema cannot express. */
export function checkSettings(settings: WrittenConfig, { written, exists, isFolder, report }: SettingsContext): void {
  const refuse: Refuse = (keys, message, hint, side = 'value', fix = {}) =>
    report({ code: 'config-invalid', message, hint, span: locate(written, keys)?.[side], ...fix });
  const needFolder = (keys: (string | number)[], path: string | undefined): void => {
    if (path === undefined || exists(path)) return;
    refuse(
      keys,
      `There is no file or folder ${quoted(path)}.`,
      'Give a path relative to this file, with `/` and no `*`.',
    );
  };
  for (const [index, source] of (settings.sources ?? []).entries()) {
    const { path, mount } = typeof source === 'string' ? { path: source, mount: undefined } : source;
    needFolder(['sources', index, 'path'], path);
    if (typeof source !== 'string')
      checkOpenApiSettings(source, isFolder(path), (keys, ...rest) => refuse(['sources', index, ...keys], ...rest));
    const problem = mount === undefined ? undefined : idProblem(mount);
    if (problem)
      refuse(['sources', index, 'mount'], `The mount ${problem}.`, 'Write it like an id: `site` or `eu/site`.');
  }
  for (const [index, path] of (settings.drupal?.include ?? []).entries())
    needFolder(['drupal', 'include', index], path);
  needFolder(['drupal', 'configDirectory'], settings.drupal?.configDirectory);
  if (settings.controlTools === false && settings.listing === 'compact') {
    const message = 'With `listing: compact`, a client finds the tools only through the control tools.';
    refuse(['controlTools'], message, 'Remove `controlTools: false`, or use `listing: full`.');
  }
  for (const [index, { rate }] of (settings.rateLimits ?? []).entries()) {
    const hint = 'Write a whole number of calls, a slash, and `s`, `min`, `h` or `day`, such as `10/min`.';
    if (!parseRate(rate)) refuse(['rateLimits', index, 'rate'], `${quoted(rate)} is not a rate.`, hint);
  }
  checkRules(settings, written, refuse);
  checkUpstreams(settings, refuse);
  for (const key of ['auth', 'credentials', 'upstreams'] as const)
    checkVariables(settings[key], [key], written, report);
  checkAuthSettings(settings, written, refuse);
}

/** Other programs have more forms of variable. The gateway would send such a one as it stands, in place of the secret. */
function checkVariables(value: unknown, keys: string[], written: JsonObject, report: Report): void {
  const ofUpstream = keys[0] === 'upstreams' ? keys[2] : undefined;
  // A shell may give them a meaning.
  if (ofUpstream === 'command' || ofUpstream === 'env') return;
  if (typeof value === 'object' && value !== null) {
    for (const [key, member] of Object.entries(value)) checkVariables(member, [...keys, key], written, report);
  } else if (typeof value === 'string' && value.replace(VARIABLE, ' ').includes('${')) {
    report({
      // An upstream may expect just this text in its address or a header.
      code: ofUpstream === 'url' || ofUpstream === 'headers' ? 'variable-malformed' : 'config-invalid',
      message: 'This value has a `${` that does not start a variable, so nothing would be filled in.',
      hint: 'Write `${NAME}`, with only letters, digits and `_` in the name, and no prefix or default.',
      span: locate(written, keys)?.value,
    });
  }
}

function checkRules(settings: WrittenConfig, written: JsonObject, refuse: Refuse): void {
  for (const [code, rule] of Object.entries(settings.rules ?? {})) {
    if (!isCode(code)) {
      const hint = didYouMean(code, Object.keys(catalogue)) ?? 'Run `toolwright explain` for the list.';
      const meant = freeKey(settings.rules ?? {}, code, (name) => onlyNearest(name, Object.keys(catalogue)));
      // Any other level would silence a check that has been running.
      const fix = unsafe(renameKey(locate(written, ['rules', code])?.key, code, meant), rule !== 'error');
      refuse(['rules', code], `${quoted(code)} is not a diagnostic code.`, hint, 'key', fix);
    } else if (catalogue[code].fixed && rule !== 'error') {
      refuse(['rules', code], `\`${code}\` is a core error, which cannot be lowered.`, 'Remove this rule.');
    }
  }
}

function checkUpstreams(settings: WrittenConfig, refuse: Refuse): void {
  for (const [name, { url, headers, command, env, forward, perCaller }] of Object.entries(settings.upstreams ?? {})) {
    const keys = ['upstreams', name];
    if (url === undefined ? !command || headers : command || env) {
      const hint = 'Give it either a `url`, with optional `headers`, or a `command`, with optional `env`.';
      refuse(keys, `The upstream ${quoted(name)} must be reached in exactly one way.`, hint, 'key');
    }
    if (forward?.includes('roots') && !perCaller) {
      const message = `The upstream ${quoted(name)} would keep one caller's roots, and use them for the next.`;
      refuse([...keys, 'forward', forward.indexOf('roots')], message, 'Add `perCaller: true`, or remove `roots`.');
    }
    const problem = url === undefined ? undefined : urlProblem(url);
    if (problem) refuse([...keys, 'url'], problem.message, problem.hint);
    for (const { header, message, hint } of headerProblems(headers))
      refuse([...keys, 'headers', header], message, hint, 'key');
  }
}
