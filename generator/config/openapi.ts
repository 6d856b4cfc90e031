import { VARIABLE } from '../../runtime/shared/variables.js';
import type { Source } from './config.js';
import { headerProblems, urlProblem } from './endpoint.js';

type Strings = Readonly<Record<string, string>>;

/** The settings of a source that has `reads: openapi`. */
export interface OpenApiSettings {
  /** Ids, globs over ids, and `tag:NAME`. */
  readonly include?: readonly string[];
  readonly exclude?: readonly string[];
  readonly baseUrl?: string;
  /** The address to use for each server that an operation names for itself. */
  readonly servers?: Strings;
  readonly headers?: Strings;
  readonly query?: Strings;
  /** A name under `credentials`. */
  readonly auth?: string;
  readonly permission?: string | string[];
  readonly timeoutMs?: number;
}

const KEYS = [
  'include',
  'exclude',
  'baseUrl',
  'servers',
  'headers',
  'query',
  'auth',
  'permission',
  'timeoutMs',
] as const;

type Refuse = (keys: string[], message: string, hint: string, side?: 'key') => void;

export function checkOpenApiSettings(source: Source, isFolder: boolean, refuse: Refuse): void {
  if (source.reads !== 'openapi') {
    for (const key of KEYS.filter((each) => each in source)) {
      refuse([key], `\`${key}\` is only for an OpenAPI document.`, 'Add `reads: openapi`, or remove it.', 'key');
    }
    return;
  }
  if (isFolder)
    refuse(['path'], 'An OpenAPI source is one file, but this is a folder.', "Name the document's main file.");
  if (source.upstream !== undefined) {
    refuse(
      ['upstream'],
      'The tools of an OpenAPI document call its API directly, so they cannot use an upstream.',
      'Remove `upstream`.',
      'key',
    );
  }
  const { baseUrl, servers = {} } = source;
  const sent = (['headers', 'query', 'auth'] as const).find((key) => key in source);
  if (sent && baseUrl === undefined) {
    const message = `Without a \`baseUrl\`, the document would decide which host gets the source's \`${sent}\`.`;
    refuse([sent], message, "Add `baseUrl`, with the API's address.", 'key');
  }
  if (baseUrl !== undefined) checkAddress(baseUrl, ['baseUrl'], refuse);
  for (const [server, address] of Object.entries(servers)) checkAddress(address, ['servers', server], refuse);
  for (const { header, message, hint } of headerProblems(source.headers))
    refuse(['headers', header], message, hint, 'key');
  for (const [header, value] of Object.entries(source.headers ?? {})) {
    if (!/(?<!\$)\{[\w.-]+\}/.test(value)) continue;
    refuse(['headers', header], "A source's header cannot name an argument.", 'Write a variable as `${NAME}`.');
  }
}

function checkAddress(address: string, keys: string[], refuse: Refuse): void {
  const problem = urlProblem(address);
  if (problem) refuse(keys, problem.message, problem.hint);
  else if (/[?#{}]/.test(address.replace(VARIABLE, ''))) {
    const hint = "Put a query under the source's `query`, and write a variable as `${NAME}`.";
    refuse(keys, 'This address has a query, a fragment or a placeholder, so no path can follow it.', hint);
  }
}
