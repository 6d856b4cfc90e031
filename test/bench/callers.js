// Times calls from many callers: with stored keys, and with JWTs.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { build, createKeys, FLOOR, startServer, TOOLWRIGHT } from './contenders.js';
import { load } from './load.js';
import { checkedCalls, checkRefusals, fromEach, LEGACY } from './mcp.js';
import { interleave } from './rounds.js';
import { indexesBelow } from './tools.js';

const SIZE = 10;
const RESOURCE = 'https://tools.example.com/~mcp';

export async function measureKeys(bench) {
  bench.say('calls with many keys');
  const { server, keys } = await serve(bench, 'keys', 1000);
  const floor = await startServer(FLOOR, FLOOR.create(join(bench.root, 'keys-floor'), SIZE, ''));
  await race(bench, [
    ['keys-1', TOOLWRIGHT, server, keys.slice(0, 1)],
    ['keys-16', TOOLWRIGHT, server, keys.slice(0, 16)],
    ['keys-1000', TOOLWRIGHT, server, keys],
    ['keys-none', FLOOR, floor, []],
  ]);
}

export async function measureTokens(bench) {
  bench.say('calls with JWTs');
  const { issuer, sign } = await startIssuer();
  const auth = { issuer, resource: RESOURCE, grants: [{ scope: 'tools', allow: ['**'] }] };
  const { server, keys } = await serve(bench, 'jwt', 16, { 'toolwright.config.json': { auth } });
  const tokens = await Promise.all(indexesBelow(keys.length).map((index) => sign(`user-${index}`)));
  await race(bench, [
    ['jwt-keys', TOOLWRIGHT, server, keys],
    ['jwt', TOOLWRIGHT, server, tokens],
  ]);
}

async function serve(bench, folder, keyCount, files) {
  const project = TOOLWRIGHT.create(join(bench.root, folder), SIZE, files);
  await build(TOOLWRIGHT, project);
  const keys = await createKeys(project.root, keyCount);
  const server = await startServer(TOOLWRIGHT, project);
  await checkRefusals(server, LEGACY);
  return { server, keys };
}

/** These ratios are close to their targets, so they get more rounds than the others. */
async function race(bench, lanes) {
  const turns = [];
  for (const [, , server, credentials] of lanes) {
    const exchanges = fromEach(credentials, await checkedCalls({ ...server, key: credentials[0] }, LEGACY, SIZE));
    const run = (seconds) => load(server.url, exchanges, { seconds, connections: 16 });
    await run(bench.seconds * 2);
    turns.push(() => run(bench.seconds));
  }
  const results = await interleave(bench.rounds * 3, turns);
  for (const [at, [measure, { name }]] of lanes.entries()) bench.record(measure, SIZE, name, results[at]);
}

async function startIssuer() {
  const { privateKey, publicKey } = await generateKeyPair('RS256');
  const keys = [await exportJWK(publicKey)];
  const server = createServer((_request, response) => response.end(JSON.stringify({ issuer, jwks_uri: issuer, keys })));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const sign = (sub) =>
    new SignJWT({ iss: issuer, aud: RESOURCE, sub, scope: 'tools' })
      .setProtectedHeader({ alg: 'RS256' })
      .setExpirationTime('1h')
      .sign(privateKey);
  return { issuer, sign };
}
