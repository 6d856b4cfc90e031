// Mixed requests over many keys, while keys, mounts and the registry change. SOAK_REQUESTS sets how many there are.
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openStore } from '../../runtime/index.js';
import { gatewayOf, requestJson, rpc } from '../support/gateway.js';
import { ERAS } from '../support/mcp.js';
import { temporaryDirectory } from '../support/project.js';
import { compileSchema, objectSchema, registryOf, toolAt } from '../support/registry.js';

const REQUESTS = Number(process.env.SOAK_REQUESTS ?? 8000);
const PHASES = 4;
const CLIENTS = 16;
const KEYS = 40;
const REQUESTS_A_CHANGE = 20;
/** Room for compiled code and the bounded caches, which come and go. */
const MAX_GROWTH_BYTES = 2 * 1024 * 1024;
const AREAS = ['billing', 'mail', 'notes', 'shop'];
const NAMES = ['open', 'permitted', 'guarded', 'passing'];
const PATHS = AREAS.flatMap((area) => NAMES.map((name) => `${area}/${name}`));

const numbers = fc.sample(fc.noBias(fc.nat()), { seed: 8, numRuns: 65_521 });
let drawn = 0;
const below = (limit) => numbers[drawn++ % numbers.length] % limit;
const pick = (items) => items[below(items.length)];
const turn = () => new Promise(setImmediate);

const inputSchema = objectSchema({ serial: { type: 'integer' } }, 'serial');
const validate = compileSchema(inputSchema);

/** The `passing` tools are only in every second edition. */
function toolsOf(edition) {
  return PATHS.filter((path) => edition % 2 === 0 || !path.endsWith('passing')).map((path) =>
    toolAt(path, {
      inputSchema,
      description: `Edition ${edition}`,
      permissions: path.endsWith('permitted') ? ['permit'] : [],
      validators: async () => ({ default: () => ({ input: validate }) }),
      checkAccess: path.endsWith('guarded') && ((account) => turn().then(() => account.hasPermission('guard'))),
      async execute({ serial }, { account }) {
        await turn();
        return { path, edition, serial, key: account.id };
      },
    }),
  );
}

function randomGrant() {
  const grant = { areas: AREAS.filter(() => below(3) > 0), readOnly: pick(AREAS), denied: pick(NAMES) };
  const scopes = [
    ...grant.areas.map((area) => ({
      effect: 'allow',
      glob: `${area}/**`,
      actions: area === grant.readOnly ? ['read'] : ['read', 'call'],
    })),
    { effect: 'deny', glob: `*/${grant.denied}`, actions: ['read', 'call'] },
  ];
  return { ...grant, scopes, permissions: ['permit', 'guard'].filter(() => below(2) > 0) };
}

/** The model: what a key may do with a tool in one state of the world. It shares no code with the gateway. */
function accessTo(path, { areas, readOnly, denied, permissions }, { edition, unmounted }) {
  const [area, name] = path.split('/');
  const exists = !unmounted.includes(area) && (name !== 'passing' || edition % 2 === 0);
  const needed = { permitted: 'permit', guarded: 'guard' }[name];
  if (!exists || !areas.includes(area) || name === denied || (needed && !permissions.includes(needed))) return 'none';
  return area === readOnly ? 'read' : 'call';
}

const listed = (access, { edition }, ...levels) =>
  PATHS.filter((path) => levels.includes(access(path)))
    .map((path) => `${path} Edition ${edition}`)
    .sort();

/** Each kind gives a request, what matters of its reply, and what the model expects that to be. */
const KINDS = {
  list: () => ({
    target: '~mcp',
    request: rpc(pick(ERAS), 'tools/list', below(8) === 0 ? { cursor: '' } : {}),
    read: ({ body }) =>
      body.result.tools
        .filter(({ name }) => !name.startsWith('tb_'))
        .map(({ name, description }) => `${name.replace('__', '/')} ${description}`)
        .sort(),
    expected: (access, state) => listed(access, state, 'call'),
  }),
  tree: () => ({
    target: '~tree',
    read: ({ body }) =>
      body.children.flatMap(({ children }) => children.map(({ path, description }) => `${path} ${description}`)).sort(),
    expected: (access, state) => listed(access, state, 'read', 'call'),
  }),
  call({ path, serial, key }) {
    // A progress token sends the call through the SDK.
    const meta = below(8) === 0 && { _meta: { progressToken: serial } };
    const { headers, body } = rpc(pick(ERAS), 'tools/call', {
      name: path.replace('/', '__'),
      arguments: { serial },
      ...meta,
    });
    return {
      target: '~mcp',
      request: { body, headers: { ...headers, accept: 'application/json' } },
      read: ({ body }) => body.error?.code ?? body.result.structuredContent ?? body.result,
      expected: (access, { edition }) => (access(path) === 'call' ? { path, edition, serial, key } : -32602),
    };
  },
  post: ({ path, serial, key }) => ({
    target: path,
    request: { body: { serial } },
    read: ({ status, body }) => (status === 200 ? body : status),
    expected: (access, { edition }) => ({ call: { path, edition, serial, key }, read: 403, none: 404 })[access(path)],
  }),
  invalid: ({ path }) => ({
    target: path,
    request: { body: { serial: 'text' } },
    read: ({ status }) => status,
    expected: (access) => ({ call: 400, read: 403, none: 404 })[access(path)],
  }),
};

async function liveBytes() {
  setFlagsFromString('--expose-gc');
  // Twice, with a turn between, for what only weak references and finalisers held.
  for (let pass = 0; pass < 2; pass++) {
    await new Promise((resolve) => setTimeout(resolve, 20));
    runInNewContext('gc')();
  }
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

test('every answer fits a state that held during its request, in flat memory', {
  timeout: 120_000 + REQUESTS * 10,
}, async () => {
  const file = join(temporaryDirectory(), 'store.db');
  // Changes come through a second connection, as they do from `toolwright keys`.
  const [store, admin] = [await openStore(file), await openStore(file)];
  const faults = [];
  const log = (entry) => entry.level === 'error' && faults.push(entry);
  const { gateway } = gatewayOf(toolsOf(0), { store, log });

  const createKey = async () => {
    const grant = randomGrant();
    const { key, secret } = await admin.createKey({
      name: 'soak',
      scopes: grant.scopes,
      permissions: grant.permissions,
    });
    return { id: key.id, secret, grant };
  };
  // States form a chain, so a request holds on to those since it began and no others.
  let settled = { edition: 0, unmounted: [], keys: [] };
  while (settled.keys.length < KEYS) settled.keys.push(await createKey());
  const become = async (changes, act) => {
    settled.next = { ...settled, ...changes };
    await act();
    settled = settled.next;
  };
  const CHANGES = {
    async rekey(at, key = settled.keys[at]) {
      // A revoked key stays in use until its place is drawn again.
      if (key.grant)
        await become({ keys: settled.keys.with(at, { ...key, grant: undefined }) }, () => admin.revokeKey(key.id));
      else await become({ keys: settled.keys.with(at, await createKey()) }, () => {});
    },
    async rescope(at, key = settled.keys[at]) {
      if (!key.grant) return CHANGES.rekey(at);
      const grant = randomGrant();
      await become({ keys: settled.keys.with(at, { ...key, grant }) }, () =>
        admin.updateKey(key.id, { scopes: grant.scopes, permissions: grant.permissions }),
      );
    },
    remount() {
      const [area = pick(AREAS)] = settled.unmounted;
      const mounted = settled.unmounted.length > 0;
      return become({ unmounted: mounted ? [] : [area] }, () => admin.setMounted(area, mounted));
    },
    swap() {
      const edition = settled.edition + 1;
      return become({ edition }, () => gateway.setRegistry(registryOf(toolsOf(edition))));
    },
  };

  const counts = { sent: 0, overlapped: 0, revoked: 0, succeeded: 0 };
  const ask = async (serial) => {
    const first = settled;
    const at = below(KEYS);
    const { id, secret } = first.keys[at];
    const { target, request, read, expected } = pick(Object.values(KINDS))({ path: pick(PATHS), serial, key: id });
    const reply = await requestJson(`http://localhost/${target}`, { ...request, key: secret, fetch: gateway.fetch });
    const states = [];
    for (let state = first; state; state = state.next) states.push(state);
    // The store is read first and the registry after it, so the two may be of different moments.
    const allowed = states.flatMap(({ keys, unmounted }, index) =>
      states.slice(index).map(({ edition }) => {
        const grant = keys[at].id === id && keys[at].grant;
        return grant ? expected((path) => accessTo(path, grant, { edition, unmounted }), { edition }) : 401;
      }),
    );
    const actual = reply.status === 401 ? 401 : read(reply);
    if (!allowed.some((each) => isDeepStrictEqual(each, actual))) faults.push({ target, request, actual, allowed });
    counts.overlapped += Number(states.length > 1);
    counts.revoked += Number(actual === 401);
    counts.succeeded += Number(actual.serial === serial);
  };

  let changing = Promise.resolve();
  const client = async (until) => {
    while (counts.sent < until && faults.length === 0) {
      const serial = ++counts.sent;
      if (serial % REQUESTS_A_CHANGE === 0) changing = changing.then(() => pick(Object.values(CHANGES))(below(KEYS)));
      await ask(serial);
      await turn();
    }
  };
  const memory = [];
  for (let phase = 1; phase <= PHASES; phase++) {
    await Promise.all(Array.from({ length: CLIENTS }, () => client((REQUESTS * phase) / PHASES)));
    await changing;
    memory.push(await liveBytes());
  }
  await gateway.close();
  await Promise.all([store.close(), admin.close()]);

  expect(faults).toEqual([]);
  for (const [name, count] of Object.entries(counts)) expect(count, name).toBeGreaterThan(REQUESTS / 50);
  // The first half loads modules and warms the compiler.
  expect(memory[PHASES - 1] - memory[PHASES / 2 - 1]).toBeLessThan(MAX_GROWTH_BYTES);
});
