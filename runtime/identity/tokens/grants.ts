// From a token's scopes and claims to the gateway's own scopes and permissions.
import { getOwn, type JsonObject, valueAt } from '../../shared/json.js';
import { readAllow, scopesIn, scopesOfGrants } from '../../shared/oauth.js';
import type { ClaimValue, Grant } from '../../shared/registry-auth.js';
import { ACTIONS, type Action, type Scope, scopesAllow } from '../caller.js';
import type { Access, Facts } from '../token.js';

const MAX_REMEMBERED = 1000;

export class Grants {
  readonly #accesses = new Map<string, Access>();
  readonly #scopes: readonly string[];
  /** For each claim, the values that some grant asks for. */
  readonly #wanted = new Map<string, ClaimValue[]>();

  constructor(private readonly grants: readonly Grant[]) {
    this.#scopes = scopesOfGrants(grants);
    for (const [name, values] of grants.flatMap(({ claims = {} }) => Object.entries(claims))) {
      this.#wanted.set(name, [...new Set([this.#wanted.get(name) ?? [], values].flat())]);
    }
  }

  factsOf(claims: JsonObject): Facts {
    // Microsoft and Okta write `scp`.
    const held = [claims.scope ?? claims.scp]
      .flat()
      .flatMap((each) => (typeof each === 'string' ? scopesIn(each) : []));
    const matches = Array.from(this.#wanted, ([name, values]) => {
      // The whole name is tried first, since a claim's name may be a URL.
      const present = [getOwn(claims, name) ?? valueAt(claims, name.split('.'))].flat();
      return [name, values.filter((value) => present.includes(value))];
    });
    return { scopes: this.#scopes.filter((scope) => held.includes(scope)), claims: Object.fromEntries(matches) };
  }

  accessFor(facts: Facts): Access {
    const key = JSON.stringify(facts);
    const access = this.#accesses.get(key) ?? this.#workOut(facts);
    if (this.#accesses.size >= MAX_REMEMBERED) this.#accesses.clear();
    this.#accesses.set(key, access);
    return access;
  }

  #workOut(facts: Facts): Access {
    const eligible = this.grants.filter(({ claims = {} }) =>
      Object.entries(claims).every(([name, values]) =>
        [values].flat().some((value) => getOwn(facts.claims, name)?.includes(value)),
      ),
    );
    const matching = (held: readonly string[]): Grant[] =>
      eligible.filter(({ scope }) => scopesIn(scope).every((needed) => held.includes(needed)));
    const granted = matching(facts.scopes);
    const stepUps = eligible
      .filter((grant) => !granted.includes(grant))
      .map(({ scope }) => [...new Set([...facts.scopes, ...scopesIn(scope)])])
      .map((held) => ({ held, scopes: matching(held).flatMap(scopesOf) }));
    const scopes = granted.flatMap(scopesOf);
    const permissions = [...new Set(granted.flatMap((grant) => grant.permissions ?? []))];
    return {
      key: JSON.stringify([scopes, permissions, stepUps.map((stepUp) => stepUp.scopes)]),
      scopes,
      permissions,
      scopesToCall: (path) => stepUps.find((stepUp) => scopesAllow(stepUp.scopes, 'call', path))?.held,
    };
  }
}

function scopesOf({ allow = [], deny = [] }: Grant): Scope[] {
  return [
    ...allow.map(readAllow).map(({ glob, mayCall }): Scope => {
      const actions: Action[] = mayCall ? ['read', 'call'] : ['read'];
      return { effect: 'allow', glob, actions };
    }),
    ...deny.map((glob): Scope => ({ effect: 'deny', glob, actions: ACTIONS })),
  ];
}
