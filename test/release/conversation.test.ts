import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryDirectory } from '../support/project.js';
import { authenticate, frozenJson, loadProject, send } from './frozen.js';
import { listen } from './remote.js';

const { createGateway, device, openStore, registry, runDevice, runs } = await loadProject();
const conversation = frozenJson('conversation.json');
const OPERATION_ID = /dop_\w+/g;

/** Times differ from run to run, so only their types are compared. */
const withAnyTimes = (answer) =>
  JSON.parse(JSON.stringify(answer), (key, value) =>
    /At$|^startWithinMs$/.test(key) ? expect.any(value.constructor) : value,
  );

test("today's gateway answers the released device, and its callers, as the release did", async () => {
  const store = await openStore(join(temporaryDirectory(), 'store.db'));
  const gateway = createGateway({ registry, store, authenticate, log() {} });
  onTestFinished(async () => {
    await gateway.close();
    await store.close();
  });

  const todaysIds = new Map();
  const translate = (value) => JSON.parse(JSON.stringify(value).replace(OPERATION_ID, (id) => todaysIds.get(id) ?? id));
  const replay = async (recorded) => {
    const { status, answer } = await send(gateway, translate(recorded));
    const [[recordedId], [id]] = [recorded.answer, answer].map(
      (each) => JSON.stringify(each).match(OPERATION_ID) ?? [],
    );
    if (recordedId && !todaysIds.has(recordedId)) todaysIds.set(recordedId, id);
    expect({ status, answer }, recorded.route).toMatchObject({
      status: recorded.status,
      answer: withAnyTimes(translate(recorded.answer)),
    });
  };

  // A realtime call is answered only after the device's poll and report, which follow it in the recording.
  let waitingCall;
  for (const recorded of conversation) {
    if (recorded.from === 'caller') await waitingCall;
    const replayed = replay(recorded);
    const isRealtime = recorded.route.startsWith('POST /door/') && recorded.status !== 202;
    if (isRealtime) waitingCall = replayed;
    else await replayed;
  }
  await waitingCall;
  expect(todaysIds.size).toBe(7);
});

test("today's device tells the released gateway what the released device did", async () => {
  const inbox = { '/~device/poll': [], '/~device/report': [] };
  const goodbye = conversation.at(-1);
  let hasEnded = false;
  const server = await listen(async (request, response) => {
    const body = await json(request);
    // A device that has yet to read its last acknowledgement polls again while it stops.
    if (hasEnded) return response.end(JSON.stringify(goodbye.answer));
    inbox[request.url].push({ body, authorization: request.headers.authorization, response });
  });
  const stopping = new AbortController();
  const journal = join(temporaryDirectory(), 'lobby.journal');
  const options = { device, url: server.url, key: 'device', journal, concurrency: 1, log() {} };
  const running = runDevice({ ...options, signal: stopping.signal });
  onTestFinished(() => {
    stopping.abort();
    server.close();
  });

  const eventually = (read) => expect.poll(read, { timeout: 20_000, interval: 5 });
  const tokens = new Set();
  for (const recorded of conversation.filter(({ from }) => from === 'device')) {
    const waiting = inbox[recorded.route.replace('POST ', '')];
    const { token: _, holding, cancelling, ...fields } = recorded.body;
    if (recorded.answer.cancel?.length) await eventually(() => runs).toContain('hold');
    if (recorded === goodbye) {
      // The released gateway was holding a poll when the device stopped.
      await eventually(() => waiting.length).toBe(1);
      waiting.shift();
      stopping.abort();
    }
    await eventually(() => waiting.length).toBeGreaterThan(0);
    const { body, authorization, response } = waiting.shift();
    expect({ authorization, body }).toMatchObject({ authorization: 'Bearer device', body: fields });
    // A claim that has been reported stays in these lists until the acknowledgement arrives, which is a race.
    if (recorded.route.endsWith('/poll')) {
      expect(body).toMatchObject({
        holding: expect.arrayContaining(holding),
        cancelling: expect.arrayContaining(cancelling),
      });
    }
    tokens.add(body.token);
    response.writeHead(recorded.status, { 'content-type': 'application/json' }).end(JSON.stringify(recorded.answer));
  }
  hasEnded = true;
  await running;
  expect([...tokens]).toEqual([expect.stringMatching(/^[0-9a-f]{32}$/)]);
  expect(runs).toEqual(['unlock 5', 'status', 'unlock 10', 'unlock 11', 'unlock 12', 'unlock 99', 'hold']);
});
