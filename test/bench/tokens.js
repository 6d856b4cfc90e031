// Compares calls that carry a JWT with calls that carry a stored key, on one built server: `node test/bench/tokens.js`.
// It counts the server's processor time, from /proc, so that other work on the machine matters less.
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { startServer, TOOLWRIGHT } from './contenders.js';
import { load } from './load.js';
import { checkedCalls, LEGACY } from './mcp.js';
import { runNode } from './processes.js';
import { interleave } from './rounds.js';
import { indexesBelow } from './tools.js';

const TARGET = 0.8;
const [SIZE, ROUNDS, SECONDS, TICKS_A_SECOND] = [10, 7, 1, 100];
const resource = 'https://tools.example.com/~mcp';

const { privateKey, publicKey } = await generateKeyPair('RS256');
const keys = [await exportJWK(publicKey)];
const issuerServer = createServer((_request, response) =>
  response.end(JSON.stringify({ issuer, jwks_uri: issuer, keys })),
);
await once(issuerServer.listen(0, '127.0.0.1').unref(), 'listening');
const issuer = `http://127.0.0.1:${issuerServer.address().port}`;
const sign = (sub) =>
  new SignJWT({ iss: issuer, aud: resource, sub, scope: 'tools' })
    .setProtectedHeader({ alg: 'RS256' })
    .setExpirationTime('1h')
    .sign(privateKey);

const root = mkdtempSync(join(tmpdir(), 'toolwright-bench-'));
let server;
try {
  const project = TOOLWRIGHT.create(root, SIZE);
  const auth = { issuer, resource, grants: [{ scope: 'tools', allow: ['**'] }] };
  writeFileSync(join(root, 'toolwright.config.json'), JSON.stringify({ auth }));
  await runNode(TOOLWRIGHT.build, root);
  // The store must be there when the server starts, as it is in a deployment with keys.
  TOOLWRIGHT.createKey(root);
  server = await startServer(TOOLWRIGHT, project);
  for (const callers of [1, 16]) {
    const stored = await laneOf(indexesBelow(callers).map(() => TOOLWRIGHT.createKey(root)));
    const signed = await laneOf(await Promise.all(indexesBelow(callers).map((index) => sign(`user-${index}`))));
    const [key, token] = await interleave(ROUNDS, [stored, signed]);
    const ratio = token.perSecond / key.perSecond;
    const rates = `${Math.round(token.perSecond)} with JWTs and ${Math.round(key.perSecond)} with keys`;
    console.log(`${callers} callers: ${rates}, for each second of processor time. Ratio ${ratio.toFixed(2)}.`);
    if (key.errors + token.errors > 0) throw new Error('The server gave a wrong answer.');
    if (ratio < TARGET) process.exitCode = 1;
  }
} finally {
  await server?.stop();
  rmSync(root, { recursive: true, force: true });
}

async function laneOf(credentials) {
  const byCaller = await Promise.all(credentials.map((key) => checkedCalls({ ...server, key }, LEGACY, SIZE)));
  const exchanges = byCaller[0].flatMap((_, at) => byCaller.map((checked) => checked[at]));
  const run = async () => {
    const [busy, start] = [processorSeconds(), performance.now()];
    const { perSecond, errors } = await load(server.url, exchanges, { seconds: SECONDS, connections: 16 });
    const calls = (perSecond * (performance.now() - start)) / 1000;
    return { perSecond: calls / (processorSeconds() - busy), errors };
  };
  await run();
  await run();
  return run;
}

function processorSeconds() {
  const [user, system] = readFileSync(`/proc/${server.child.pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  return (Number(user) + Number(system)) / TICKS_A_SECOND;
}
