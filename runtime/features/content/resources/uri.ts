// From a URI to its template's variables, and back.
import { getOwn, type JsonObject, setOwn } from '../../../shared/json.js';
import { memoise } from '../../../shared/lazy.js';
import type { UriMatcher } from '../../../shared/registry-kinds.js';

const patternOf = memoise(({ pattern }: UriMatcher) => new RegExp(pattern));

/** Undefined if the URI does not fit. Each value is percent-decoded here, and nowhere else. */
export function variablesIn(uri: string, matcher: UriMatcher): JsonObject | undefined {
  const mark = matcher.query ? uri.indexOf('?') : -1;
  const match = patternOf(matcher).exec(mark < 0 ? uri : uri.slice(0, mark));
  if (!match) return undefined;
  const found = matcher.groups.map((name, at) => [name, match[at + 1]] as const);
  const pairs = mark < 0 ? [] : uri.slice(mark + 1).split('&');
  for (const pair of pairs.filter(Boolean)) {
    const [name = '', ...value] = pair.split('=');
    if (!matcher.query?.includes(name)) return undefined;
    found.push([name, value.join('=')]);
  }
  const variables: JsonObject = {};
  for (const [name, encoded] of found) {
    if (encoded === undefined) continue;
    const value = decoded(encoded);
    if (value === undefined || (getOwn(variables, name) ?? value) !== value) return undefined;
    setOwn(variables, name, value);
  }
  return variables;
}

export function decoded(text: string): string | undefined {
  try {
    return decodeURIComponent(text);
  } catch {
    return undefined;
  }
}

/** The URI from which `variablesIn` gets these variables. */
export function uriOf(template: string, variables: JsonObject): string {
  return template.replace(/\{([+#./;?&]?)([^}]*)\}/g, (_expression, operator: string, names: string) => {
    const parts = names.split(',').flatMap((spelt) => {
      const name = spelt.replace(/\*$/, '');
      const value = getOwn(variables, name);
      if (typeof value !== 'string') return [];
      const isPath = operator === '+' || operator === '#' || name !== spelt;
      const encoded = encodeURIComponent(value.toWellFormed());
      const text = isPath ? encoded.replaceAll('%2F', '/') : encoded;
      return /[;?&]/.test(operator) ? `${name}=${text}` : text;
    });
    const separator = operator === '?' ? '&' : /[./;&]/.test(operator) ? operator : ',';
    return parts.length === 0 ? '' : operator.replace('+', '') + parts.join(separator);
  });
}
