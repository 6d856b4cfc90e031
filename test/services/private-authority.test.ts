import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { GatewayLink } from '../../runtime/operations/device/gateway-link.js';
import { gatewayOf } from '../support/gateway.js';
import { createProject } from '../support/project.js';
import { toolAt } from '../support/registry.js';

test('a web API, a device and a command name the fix for a private authority, and it works', async () => {
  const project = createProject();
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out ca.pem';
  const names = '-subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', `${request} ${names}`.split(' '), { cwd: project.root, stdio: 'ignore' });
  const [key, cert] = ['key.pem', 'ca.pem'].map((name) => readFileSync(join(project.root, name)));
  const server = createServer({ key, cert }, gatewayOf([toolAt('t')]).gateway.listener).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  const url = `https://127.0.0.1:${server.address().port}`;
  const fix = 'name its file in NODE_EXTRA_CA_CERTS';

  const { http } = gatewayOf([toolAt('api', { provider: { kind: 'http', method: 'GET', url: `${url}/~health` } })]);
  expect((await http('api', { body: {} })).body.message).toContain(fix);
  await expect(new GatewayLink(url, 'key', 'a').poll({}, new AbortController().signal)).rejects.toThrow(fix);
  const call = ['call', 't', '--url', url];
  expect((await project.spawn(call)).stderr).toContain(fix);
  expect(await project.spawn(call, { env: { NODE_EXTRA_CA_CERTS: join(project.root, 'ca.pem') } })).toMatchObject({
    code: 0,
  });
});
