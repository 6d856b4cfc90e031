// Turns encryption on, and changes its key. Each step is atomic and can be repeated, so a process may die at any point.
import { randomBytes } from 'node:crypto';
import { type Compilable, sql } from 'kysely';
import type { Driver } from './database.js';
import { hasValuesUnder, reseal, SEALED_TABLES } from './reseal.js';
import { ENCRYPTED_VERSION, FENCE } from './schema.js';
import { blindWith, KEY_BYTES, missingKey, NO_SEALER, type Sealer, type StoreKeys } from './sealer.js';

const SETTINGS = 'toolwright_settings';
const VALUE = `${SETTINGS}.value`;

/** The setting `encryption`. It names keys by their ids. */
interface Encryption {
  /** New values are sealed with this key. */
  readonly current: string;
  /** Earlier keys that some value may still need. */
  readonly older: readonly string[];
  /** Earlier keys that no value needs. None is used again, so a process with a stale list cannot undo a rotation. */
  readonly retired: readonly string[];
  /** Sealed. */
  readonly blindingKey: string;
  /** False until the database's files hold nothing from before the encryption. */
  readonly isScrubbed: boolean;
}

/** The sealer for the store as it stands. It throws if the store needs a key that is not among these. */
export async function sealerFor(driver: Driver, keys: StoreKeys | undefined): Promise<Sealer> {
  const stored = await readEncryption(driver);
  if (keys && stored !== null) return createSealer(keys, JSON.parse(stored));
  NO_SEALER.follow(stored);
  return NO_SEALER;
}

/** What `encrypt` would do, in words. It throws where `encrypt` would, and changes nothing. */
export async function pendingEncryption(driver: Driver, keys: StoreKeys): Promise<string | undefined> {
  const stored = await readEncryption(driver);
  if (stored === null) return 'encrypt it, which shuts out every process that lacks the store key';
  const state: Encryption = JSON.parse(stored);
  if ((await nextState(driver, keys, state)).current !== state.current) {
    return 'change its key, which shuts out every process that lacks the new one';
  }
  return state.isScrubbed ? undefined : 'finish encrypting it';
}

/** Brings the store under the newest of these keys. If a key is missing, it throws before it has changed anything. */
export async function encrypt(driver: Driver, keys: StoreKeys): Promise<void> {
  let stored: string;
  let state: Encryption;
  do {
    stored = (await readEncryption(driver)) ?? (await begin(driver, keys));
    state = await nextState(driver, keys, JSON.parse(stored));
  } while (!(await replace(driver, stored, state)));

  const sealer = createSealer(keys, state);
  if (!state.isScrubbed || state.older.length > 0) await reseal(driver, sealer, state.current);
  if (!state.isScrubbed) {
    await driver.scrub(SEALED_TABLES);
    await replace(driver, JSON.stringify(state), { ...state, isScrubbed: true });
  }
}

function createSealer(keys: StoreKeys, { current, blindingKey }: Encryption): Sealer {
  const blinding = keys.open(VALUE, 'encryption', blindingKey);
  let followed: string | undefined;
  return {
    isOn: true,
    seal: (column, row, text) => keys.seal(current, column, row, text),
    open: (column, row, stored) => keys.open(column, row, stored),
    blind: (hash) => blindWith(blinding, hash),
    follow(setting) {
      if (setting === followed) return;
      if (setting === null) throw new Error('it is no longer encrypted, so it was replaced. Restart this process');
      const state: Encryption = JSON.parse(setting);
      if (!keys.ids.includes(state.current)) throw missingKey(state.current);
      current = state.current;
      followed = setting;
    },
  };
}

export async function readEncryption({ build, rows }: Driver): Promise<string | null> {
  const [row] = await rows(build.selectFrom(SETTINGS).select('value').where('name', '=', 'encryption'));
  return row?.value ?? null;
}

/** From this transaction on, no process without the key can serve a request or write an operation. */
async function begin(driver: Driver, keys: StoreKeys): Promise<string> {
  const { build } = driver;
  const current = keys.ids[0] as string;
  const newKey = (name: string): string => keys.seal(current, VALUE, name, randomBytes(KEY_BYTES).toString('hex'));
  const state: Encryption = { current, older: [], retired: [], blindingKey: newKey('encryption'), isScrubbed: false };
  const value = JSON.stringify(state);
  try {
    await driver.transaction([
      build.insertInto(SETTINGS).values({ name: 'encryption', value }),
      build
        .updateTable(SETTINGS)
        .set({ value: String(ENCRYPTED_VERSION) })
        .where('name', '=', 'schema_version'),
      // Made now, or a request that is under way elsewhere could still make one in the clear.
      build
        .insertInto(SETTINGS)
        .values({ name: 'signing_key', value: newKey('signing_key') })
        .onConflict((conflict) => conflict.doNothing()),
      ...FENCE.map((statement): Compilable => ({ compile: () => sql.raw(statement).compile(build) })),
    ]);
    return value;
  } catch (error) {
    // Another process may have been first.
    const other = await readEncryption(driver);
    if (other === null) throw error;
    return other;
  }
}

async function nextState(driver: Driver, keys: StoreKeys, state: Encryption): Promise<Encryption> {
  const { ids } = keys;
  const blinding = keys.open(VALUE, 'encryption', state.blindingKey);
  const dropped = state.older.filter((id) => !ids.includes(id));
  for (const id of dropped) if (await hasValuesUnder(driver, id)) throw missingKey(id);
  const older = state.older.filter((id) => ids.includes(id));
  const retired = [...state.retired, ...dropped];
  const first = ids[0] as string;
  if ([state.current, ...older, ...retired].includes(first)) return { ...state, older, retired };
  const blindingKey = keys.seal(first, VALUE, 'encryption', blinding);
  return { ...state, current: first, older: [...older, state.current], retired, blindingKey };
}

/** False if another process changed the setting first. */
async function replace({ build, rows }: Driver, stored: string, state: Encryption): Promise<boolean> {
  const value = JSON.stringify(state);
  if (value === stored) return true;
  const change = build
    .updateTable(SETTINGS)
    .set({ value })
    .where('name', '=', 'encryption')
    .where('value', '=', stored);
  return (await rows(change.returning('name'))).length > 0;
}
