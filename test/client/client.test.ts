import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { createClient } from '../../runtime/client/index.js';
import { createTestClient } from '../../runtime/testing.js';
import { importRegistry, LEAN, typecheck } from '../support/compile.js';
import { createProject, repository } from '../support/project.js';

const project = createProject(LEAN);
beforeAll(async () => {
  cpSync(join(repository, 'fixtures/cases/three-forms/input'), project.root, { recursive: true });
  await project.run(['generate']);
});

test('tsc checks paths, inputs, outputs and the delivery union', async () => {
  project.write({
    'use.ts': `import { createClient } from './generated/client.js';
      const client = createClient({ url: 'http://localhost' });
      (await client.call('weather/forecast', { city: 'Oslo' })).summary satisfies string;
      (await client.call('door/unlock')).until satisfies string;
      (await client.call('door/unlock', {}, { delivery: 'realtime' })).result.until satisfies string;
      const queued = await client.call('door/unlock', {}, { delivery: 'mailbox', ttlSeconds: 5 });
      (await client.wait(queued.operation)).result?.until satisfies string | undefined;
      const either = await client.call('door/unlock', {}, { delivery: 'fallback' });
      if (either.delivery === 'realtime') either.result.until satisfies string;
      (await client.call('door/log__parcel', { line: 'a' }, { delivery: 'fallback' })).operation;
      ${[
        "client.call('weather/forcast', { city: 'Oslo' })",
        "client.call('weather/forecast')",
        "client.call('weather/forecast', { city: 1 })",
        "client.call('weather/forecast', { city: 'Oslo', town: 'Oslo' })",
        "(await client.call('weather/forecast', { city: 'Oslo' })).temperature",
        "client.call('weather/forecast', { city: 'Oslo' }, { delivery: 'realtime' })",
        "client.call('door/log__parcel', { line: 'a' })",
        "client.call('door/log__parcel', { line: 'a' }, { delivery: 'realtime' })",
        'either.result',
        'queued.result',
      ]
        .map((wrong) => `// @ts-expect-error\n${wrong};`)
        .join('\n')}`,
  });
  expect(await typecheck(project, ['use.ts'])).toBe('');
});

test('the client calls, queues, cancels and waits through a real gateway and device', async () => {
  const secretOf = async (...args) =>
    JSON.parse((await project.run(['keys', 'create', ...args, '--json'])).stdout).secret;
  const key = await secretOf('caller', '--allow', '**:read,call', '--permission', 'unlock doors');
  const deviceKey = await secretOf('lobby', '--device', 'lobby');
  const gateway = project.start(['serve', '--port', '0', '--base', '/api']);
  const url = await gateway.listening();
  const client = createClient({ url, key });

  expect(await client.call('weather/forecast', { city: 'Oslo' })).toEqual({ summary: '3 dry days in Oslo' });
  await expect(client.call('weather/forecast', {})).rejects.toMatchObject({
    code: 'invalid_argument',
    retryable: false,
  });
  await expect(createClient({ url }).call('weather/forecast', {})).rejects.toMatchObject({ code: 'unauthenticated' });

  const enqueue = async (line) =>
    (await client.call('door/log__parcel', { line }, { delivery: 'mailbox', idempotencyKey: line, ttlSeconds: 600 }))
      .operation;
  const [kept, retried, dropped] = [await enqueue('a'), await enqueue('a'), await enqueue('b')];
  expect(retried.operationId).toBe(kept.operationId);
  expect((await client.cancel(dropped)).state).toBe('cancelled');
  await expect(client.wait(kept, { signal: AbortSignal.timeout(100) })).rejects.toMatchObject({ name: 'TimeoutError' });
  const device = project.start(['device', 'lobby'], { env: { TOOLWRIGHT_URL: url, TOOLWRIGHT_KEY: deviceKey } });
  expect(await client.wait(kept)).toMatchObject({ state: 'succeeded', result: 'parcels: a' });

  await device.stop();
  await gateway.stop();
  await expect(createClient({ url, key }).wait(kept)).rejects.toMatchObject({ code: 'unavailable' });
  await expect(client.call('weather/forecast', { city: 'Oslo' })).rejects.toMatchObject({
    code: 'unavailable',
    retryable: true,
  });
});

test('the test client goes through access and validation', async () => {
  const registry = await importRegistry(project);
  const mail = { to: 'a@example.com', subject: 'Hi' };
  expect(await createTestClient(registry, { permissions: ['send mcp email'] }).call('send_email', mail)).toBe(
    'Sent "Hi" to a@example.com.',
  );
  await expect(createTestClient(registry, { permissions: [] }).call('send_email', mail)).rejects.toMatchObject({
    code: 'not_found',
  });
  await expect(createTestClient(registry).call('weather/forecast', { city: '' })).rejects.toMatchObject({
    code: 'invalid_argument',
  });
});
