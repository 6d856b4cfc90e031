// `check PATH` reads a server's own registrations by itself, where it finds no other definition.
import type { Config } from '../config/config.js';
import { claimFiles } from './collect.js';
import type { FrontEndContext } from './frontend.js';
import { FRONT_ENDS, IMPORTS_TOOLWRIGHT, NAMES_TOOLWRIGHT } from './index.js';

const MAY_REGISTER =
  /\b((register(App)?|add)(Tool|Resource|Prompt)(Task|Template)?s?|setRequestHandler)\b|\.(tool\b|(resource|prompt)\()/;

/** The configurations to read the given paths under, in turn, until one finds something. */
export function waysToRead({ config, workspace }: Omit<FrontEndContext, 'report'>): Config[] {
  if (config.sources.some(({ reads }) => reads === 'openapi')) return [config];
  const inPlace: Config = { ...config, sources: config.sources.map((source) => ({ ...source, reads: 'sdk' })) };
  const claimed = claimFiles({ config: inPlace, workspace, report() {} });
  const code = [FRONT_ENDS.sdk, FRONT_ENDS.typescript].flatMap((row) => claimed.get(row) ?? []);
  const holds = (pattern: RegExp): boolean => code.some(({ path }) => pattern.test(workspace.read(path) ?? ''));
  // A definition that is broken is still a definition, and its errors must show.
  if (claimed.get(FRONT_ENDS.manifest)?.length || holds(IMPORTS_TOOLWRIGHT) || !holds(MAY_REGISTER)) return [config];
  const mayDefine = holds(NAMES_TOOLWRIGHT) || FRONT_ENDS.drupal.isNeeded(claimed.get(FRONT_ENDS.drupal) ?? []);
  return mayDefine ? [config, inPlace] : [inPlace, config];
}
