// Tokens, what issuers answer, store keys, encrypted values and the files that hold secrets.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { CompactSign } from 'jose';
import { expect, test } from 'vitest';
import { Secrets } from '../../runtime/providers/remote/secrets.js';
import { UsageError } from '../../runtime/shared/errors.js';
import { readSecret } from '../../runtime/shared/variables.js';
import { StoreKeys } from '../../runtime/store/sealer.js';
import { parseStoreKeys } from '../../runtime/store/store-key.js';
import { gatewayOf } from '../support/gateway.js';
import { startIssuer } from '../support/issuer.js';
import { temporaryDirectory } from '../support/project.js';
import { toolAt } from '../support/registry.js';
import { damaged, edited, forAll, joined, jsonText, mostly, odd, PATIENCE, senderTo, words } from './requests.js';

const grants = [{ scope: 'use', claims: { 'org.groups': 'staff' }, allow: ['**'] }];
const CLAIMS = { scope: 'use', org: { groups: ['staff'] }, nbf: 0, client_id: 'app', typ: 'Bearer', username: 'ada' };

/** Gives a function that calls with a token, and gives the status. */
function callerOf(issuer, auth, outages) {
  const send = senderTo(gatewayOf([toolAt('who')], issuer.options({ grants, ...auth })), undefined, { outages });
  return async (token) => (await send('who', { method: 'POST', headers: { authorization: `Bearer ${token}` } })).status;
}

test('a token that the issuer did not sign gets 401, whatever it holds', PATIENCE, async () => {
  const issuer = await startIssuer();
  const call = callerOf(issuer);
  const token = await issuer.sign(CLAIMS);
  expect(await call(token)).toBe(200);
  const [header, payload, signature] = token.split('.');
  // A key that is unknown waits a second for the issuer's list, and has tests of its own.
  const headers = edited({ alg: 'ES256', typ: 'JWT', cty: 'a', b64: true, jwk: {} }, fc.oneof(odd, words('none HS256')))
    .chain((json) =>
      fc.option(fc.oneof(odd, fc.constant(['b64'])), { nil: undefined }).map((crit) => ({ ...json, crit })),
    )
    .map((json) => Buffer.from(jsonText(json)).toString('base64url'));
  const forged = fc.oneof(
    headers.map((changed) => `${changed}.${payload}.${signature}`),
    damaged(payload).map((changed) => `${header}.${changed}.${signature}`),
    fc.string(),
  );
  await forAll(1 / 16, forged, async (text) => void expect(await call(text)).toBe(401));
});

test('any claims that the issuer signs give an identity or 401', PATIENCE, async () => {
  const issuer = await startIssuer();
  const call = callerOf(issuer);
  const [{ alg, kid, privateKey }] = issuer.keys;
  const statuses = new Set();
  const parts = fc.tuple(edited(issuer.claims(CLAIMS)), mostly(fc.constant('JWT'), odd));
  await forAll(1 / 16, parts, async ([claims, typ]) => {
    const signer = new CompactSign(Buffer.from(jsonText(claims))).setProtectedHeader({ alg, kid, typ });
    statuses.add(await call(await signer.sign(privateKey)));
  });
  expect(statuses).toEqual(new Set([200, 401, 404]));
});

test('any answer to introspection lets in only an active token for this server', PATIENCE, async () => {
  const issuer = await startIssuer();
  const call = callerOf(issuer, { introspection: { ...issuer.client, cacheSeconds: 0 } }, true);
  const statuses = new Set();
  await forAll(1 / 32, edited(issuer.claims({ ...CLAIMS, active: true, token_type: 'Bearer' })), async (answer) => {
    issuer.opaque.set('opaque', jsonText(answer));
    const status = await call('opaque');
    statuses.add(status);
    if (status === 200) expect(answer).toMatchObject({ active: true, aud: issuer.claims().aud });
    if (status === 503) expect(answer.active).not.toBeTypeOf('boolean');
  });
  expect(statuses).toEqual(new Set([200, 401, 404, 503]));
});

test("an issuer's metadata and keys may be anything, and of any size", PATIENCE, async () => {
  const issuer = await startIssuer();
  const token = await issuer.sign(CLAIMS);
  const usual = { metadata: issuer.metadata, keys: { keys: [issuer.keys[0].jwk] } };
  const callWith = (documents) => {
    issuer.answer = ({ path }) => [200, jsonText(documents[path === '/keys' ? 'keys' : 'metadata'] ?? null)];
    return callerOf(issuer, {}, true)(token);
  };
  // Only these parts of the key change, since one that the token cannot find would cost a second.
  const { x, y, ...named } = issuer.keys[0].jwk;
  const documents = edited({ metadata: usual.metadata, point: { x, y } }).map(({ metadata, point }) => ({
    metadata,
    keys: point?.x || point?.y ? { keys: [{ ...named, ...point }] } : point,
  }));
  const statuses = new Set();
  await forAll(1 / 100, documents, async (each) => void statuses.add(await callWith(each)));
  expect(statuses).toEqual(new Set([200, 503]));
  for (const name of ['metadata', 'keys'])
    expect(await callWith({ ...usual, [name]: { ...usual[name], padding: 'x'.repeat(2 ** 20) } })).toBe(503);
});

test('a list of store keys gives whole keys, or a refusal that does not repeat them', PATIENCE, async () => {
  const key = Buffer.alloc(32, 251).toString('base64');
  await forAll(
    1 / 16,
    joined(fc.oneof(fc.constantFrom(key, ',', '\r\n', '\ufeff'), damaged(key)), '', 4),
    async (text) => {
      const outcome = await Promise.resolve(text)
        .then(parseStoreKeys)
        .catch((error) => error);
      if (outcome instanceof UsageError) expect(outcome.message).not.toContain(key.slice(0, 8));
      else expect(new Set(outcome.map(({ length }) => length))).toEqual(new Set([32]));
    },
  );
});

test('an encrypted value that was changed never opens as another', PATIENCE, async () => {
  const keys = new StoreKeys([Buffer.alloc(32, 7)]);
  const sealed = keys.seal(keys.ids[0], 'table.column', 'row', 'plain');
  await forAll(
    1 / 16,
    fc.oneof(
      damaged(sealed),
      fc.nat(sealed.length).map((end) => sealed.slice(0, end)),
    ),
    async (text) => {
      const outcome = await Promise.resolve()
        .then(() => keys.open('table.column', 'row', text))
        .catch(({ message }) => message);
      expect(outcome).toMatch(/^plain$|was damaged or changed|is not in TOOLWRIGHT_STORE_KEY/);
    },
  );
});

test("a secret's file gives a text that can be redacted, or a refusal that names the variable", PATIENCE, async () => {
  const path = join(temporaryDirectory(), 'secret');
  const long = ['k'.repeat(40_000), `${'\n'.repeat(2 ** 19)}k`, 'k'.repeat(2 ** 20)];
  const check = async (bytes) => {
    writeFileSync(path, bytes);
    const env = { A_FILE: path };
    const secret = await Promise.resolve()
      .then(() => readSecret(env, 'A'))
      .catch((error) => error);
    if (secret instanceof UsageError) expect(secret.message).toMatch(/^The file that A_FILE names is /);
    else if (secret.trim()) expect(new Secrets({ url: '${A}' }, env).redact(secret.trim())).toBe('${A}');
  };
  await forAll(1 / 64, fc.oneof(fc.uint8Array(), fc.string({ unit: 'binary' }), fc.string()), check);
  for (const text of long) await check(text);
  writeFileSync(path, 'k'.repeat(2 ** 20 + 1));
  expect(() => readSecret({ A_FILE: path }, 'A')).toThrow('is larger than 1 MiB');
});
