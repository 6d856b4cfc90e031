import { expandSettings, isIdentifierUrl, isOneGlob, isScope, scopesOfGrants } from '../../shared/oauth.js';
import type { AuthSettings } from '../../shared/registry-auth.js';
import { type Environment, unsetVariables, variablesOf, variableValue, whyUnset } from '../../shared/variables.js';

/** Fills in the variables of `auth`, and throws for the mistakes in them that the compiler could not see. */
export function settingsFrom(written: AuthSettings, env: Environment): AuthSettings {
  const lacking = [
    ...unsetVariables(written, env).map((name) => whyUnset(env, name) ?? `${name} is not set`),
    // It would take a condition from a grant, or a glob from a denial.
    ...variablesOf(written.grants).flatMap((name) =>
      variableValue(env, name)?.trim() === '' ? `${name} is empty` : [],
    ),
  ];
  if (lacking.length > 0) throw new Error(`\`auth\` lacks a variable. ${lacking.join('. ')}.`);
  const settings = expandSettings(written, env);
  const { issuer, resource, scopes = [], grants } = settings;
  for (const [name, url] of Object.entries({ issuer, resource })) {
    if (!isIdentifierUrl(url)) throw new Error(`\`auth.${name}\` must be an https URL with no query or fragment.`);
  }
  if (![...scopes, ...scopesOfGrants(grants)].every(isScope)) {
    throw new Error('A scope in `auth` is empty, or has a character that OAuth does not allow.');
  }
  const denial = grants.flatMap(({ deny = [] }) => deny).find((glob) => !isOneGlob(glob));
  if (denial !== undefined)
    throw new Error(`The \`deny\` of a grant has "${denial}", which is not a single glob of paths.`);
  return settings;
}
