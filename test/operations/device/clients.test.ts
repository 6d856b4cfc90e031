import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as OlderClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as OlderTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { openStore } from '../../../runtime/store/open.js';
import { createFleet, createKey } from './fleet.js';

const info = { name: 'test', version: '1' };
const clients = {
  '2025': [() => new OlderClient(info), OlderTransport],
  '2026': [
    () => new Client(info, { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
    StreamableHTTPClientTransport,
  ],
};

const tools = `
  import { defineTool, ToolError } from 'toolwright';
  interface Door { name: string; next?: Door }
  const shared = { description: 'Opens a door.', enabled: true, permission: [] } as const;
  ${[
    ['both', 'lobby', 'both'],
    ['later', 'lobby', 'mailbox'],
    ['now', 'lobby', 'realtime'],
    ['away', 'attic', 'both'],
  ]
    .map(
      ([id, device, delivery]) => `
      export const ${id} = defineTool({
        ...shared, id: '${id}', device: '${device}', delivery: '${delivery}',
        execute(input: { name: string }): { door: Door; keys: string[] } {
          if (input.name === 'jammed') throw new ToolError('Jammed.');
          return { door: { name: input.name, next: { name: 'inner' } }, keys: Object.keys(input) };
        },
      });`,
    )
    .join('')}`;

const result = { door: { name: 'front', next: { name: 'inner' } }, keys: ['name'] };
const queued = { delivery: 'mailbox', operation: { operationId: expect.stringMatching(/^dop_/), state: 'queued' } };

describe.each(['~delivery', '_delivery'])('with the deliveryKey %s', (deliveryKey) => {
  let url: string;
  let key: string;
  beforeAll(async () => {
    const files = { 'toolwright.config.json': { deliveryKey }, 'tools/doors.ts': tools };
    const fleet = await createFleet(files, ['lobby']);
    const store = await openStore(join(fleet.root, 'store.db'));
    key = await createKey(store);
    const deviceKey = await createKey(store, { device: 'lobby' });
    await store.close();
    // Two replicas: the device is connected to the one that the clients do not use.
    const urls = await Promise.all([1, 2].map(() => fleet.startGateway('store.db').listening()));
    url = urls[0];
    await fleet.startDevice('lobby', urls[1], deviceKey).waitFor(/"connected"/);
  });

  describe.each(Object.keys(clients))('the %s client', (era) => {
    const [createClient, Transport] = clients[era];
    const client = createClient();
    const call = (name, input, _meta) => client.callTool({ name, arguments: input, _meta });
    const open = async (name, choice, _meta) =>
      (await call(name, { name: 'front', [deliveryKey]: choice }, _meta)).structuredContent;
    beforeAll(async () => {
      await client.connect(
        new Transport(new URL(url), { requestInit: { headers: { authorization: `Bearer ${key}` } } }),
      );
    });
    afterAll(() => client.close());

    // Listing is also what makes a client check results against the output schemas.
    it('lists the tools with output schemas, those of an offline device too', async () => {
      const listed = new Map((await client.listTools()).tools.map((tool) => [tool.name, tool]));
      for (const name of ['both', 'later', 'now', 'away']) expect(listed.get(name).outputSchema).toBeDefined();
      expect(Object.keys(listed.get('away').inputSchema.properties)).toEqual(['name', deliveryKey]);
    });

    it('accepts every shape of result', async () => {
      expect([await open('now'), await open('both')]).toEqual([result, result]);
      for (const choice of ['realtime', 'fallback']) {
        expect(await open('both', choice)).toEqual({ delivery: 'realtime', result });
      }
      for (const choice of ['mailbox', 'fallback']) {
        for (const name of ['later', 'away']) expect(await open(name, choice)).toMatchObject(queued);
      }
      expect((await call('both', { name: 'front', '~delivery': 'mailbox' })).structuredContent).toMatchObject(queued);
    });

    it('accepts every failure', async () => {
      const failure = (pattern) => ({ isError: true, content: [{ text: expect.stringMatching(pattern) }] });
      expect(await call('both', { name: 'jammed', [deliveryKey]: 'fallback' })).toMatchObject(
        failure(/^tool_error: Jammed/),
      );
      expect(await call('away', { name: 'front' })).toMatchObject(failure(/^unavailable: .*offline/));
      expect(await call('later', { name: 'front' })).toMatchObject(failure(/^invalid_argument/));
    });

    it('follows, repeats and cancels an operation', async () => {
      const operate = async (input) => (await call('tb_device_operations', input)).structuredContent;
      const meta = { 'toolwright/idempotencyKey': era, 'toolwright/ttlSeconds': 60 };
      const { operationId, createdAt, expiresAt } = (await open('later', 'mailbox', meta)).operation;
      expect(Date.parse(expiresAt) - Date.parse(createdAt)).toBe(60_000);
      const finished = { operationId, state: 'succeeded', result };
      await expect.poll(() => operate({ action: 'get', operationId }), { timeout: 60_000 }).toMatchObject(finished);
      expect((await open('later', 'mailbox', meta)).operation).toMatchObject(finished);
      expect((await operate({ action: 'list' })).operations[0].operationId).toBe(operationId);
      const waiting = (await open('away', 'mailbox')).operation.operationId;
      expect(await operate({ action: 'cancel', operationId: waiting })).toMatchObject({ state: 'cancelled' });
    });
  });
});
