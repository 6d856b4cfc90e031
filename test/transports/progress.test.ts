import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { gatewayOf, rpc } from '../support/gateway.js';
import { ERAS } from '../support/mcp.js';
import { toolAt } from '../support/registry.js';

const UPDATES = 400;
const { gateway, logs } = gatewayOf([
  toolAt('chatty', {
    async execute(_, { progress }) {
      for (let step = 1; step <= UPDATES; step++) {
        await progress({ progress: step, message: 'x'.repeat(10_000) });
        await nextTurn();
      }
      return 'done';
    },
  }),
]);

function call(era) {
  const { headers, body } = rpc(era, 'tools/call', { name: 'chatty', _meta: { progressToken: 1 } });
  const init = {
    method: 'POST',
    headers: { ...headers, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  };
  return gateway.fetch(new Request('http://localhost/~mcp', init));
}

test.each(ERAS)('a %s client that stops reading is kept a megabyte of progress, and its result', async (era) => {
  logs.length = 0;
  const response = await call(era);
  await vi.waitFor(() => expect(logs).toMatchObject([{ outcome: 'ok' }]), 30_000);
  const text = await response.text();
  expect(text.length).toBeLessThan(1_200_000);
  expect(text).toContain('"text":"done"');
});

test.each(ERAS)('a %s client that reads gets every update', async (era) => {
  expect((await (await call(era)).text()).match(/notifications\/progress/g)).toHaveLength(UPDATES);
});
