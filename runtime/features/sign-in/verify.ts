import { BadToken, claimsByIntrospection } from '../../identity/tokens/claims.js';
import type { Issuer } from '../../identity/tokens/issuer.js';
import type { ResourceServer } from '../../identity/tokens/resource-server.js';
import { problemOf } from '../../shared/check.js';
import { matchesGlob } from '../../shared/glob.js';
import { askIssuer, describeRefusal, readAllow } from '../../shared/oauth.js';
import { trimSlashes } from '../../shared/paths.js';
import type { Registry } from '../../shared/registry.js';

/** The compiler has checked all but those that come from variables. */
export function unmatchedGlobs(
  { settings }: ResourceServer,
  { tools, resources = [], prompts = [] }: Registry,
): string[] {
  const entries = [...tools, ...resources, ...prompts];
  return settings.grants
    .flatMap(({ allow = [], deny = [] }) => [...allow.map((text) => readAllow(text).glob), ...deny])
    .filter((glob) => glob !== '**' && !entries.some(({ path }) => matchesGlob(trimSlashes(glob), path)))
    .map((glob) => `The glob "${glob}" of a grant matches no entry, so it has no effect.`);
}

/** What would keep the gateway from checking tokens, or a client from getting one. */
export async function issuerProblems({ issuer, settings, audience }: ResourceServer): Promise<string[]> {
  const { introspection } = settings;
  const metadata = await issuer.metadata();
  const problems: string[] = [];
  const note = (error: unknown): void => void (error instanceof BadToken || problems.push(problemOf(error)));
  // An issuer that serves only machines has no page to sign in on.
  if (metadata.authorization_endpoint && ![metadata.code_challenge_methods_supported].flat().includes('S256')) {
    problems.push('Its `code_challenge_methods_supported` lacks S256, so MCP clients may refuse it. Turn on PKCE.');
  }
  if (metadata.jwks_uri || !introspection) await checkKeys(issuer).catch(note);
  // The issuer knows no such token, but it answers only if it accepts the gateway's client.
  if (introspection) await claimsByIntrospection('toolwright-verify', issuer, audience, introspection).catch(note);
  return problems;
}

async function checkKeys(issuer: Issuer): Promise<void> {
  const url = await issuer.endpoint('jwks_uri');
  const answer = await askIssuer(issuer.send, url);
  const keys = answer.status === 200 && answer.body?.keys;
  if (Array.isArray(keys) && keys.length > 0) return;
  throw new Error(`It has no signing keys at ${url} (${describeRefusal(answer)}).`);
}
