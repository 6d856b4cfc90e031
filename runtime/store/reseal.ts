import { type Compilable, type Kysely, type RawBuilder, sql } from 'kysely';
import type { Driver } from './database.js';
import { BLINDED, DamagedValue, HEAD_LENGTH, prefixOf, SEALED, type Sealer } from './sealer.js';

/** Rows may hold megabytes, and other writers wait while a batch is written. */
const BATCH = 50;

interface SealedColumns {
  readonly table: string;
  /** The column that names a row. */
  readonly key: string;
  /** The one row, where the others are in the clear. */
  readonly only?: string;
  readonly sealed: readonly string[];
  readonly blinded?: readonly string[];
}

/** Every encrypted value that outlives a rotation. */
const SEALED_COLUMNS: readonly SealedColumns[] = [
  { table: 'toolwright_settings', key: 'name', only: 'signing_key', sealed: ['value'] },
  {
    table: 'toolwright_operations',
    key: 'id',
    sealed: ['sealed_input', 'result', 'error', 'fingerprint'],
    blinded: ['idempotency'],
  },
];

export const SEALED_TABLES = [...SEALED_COLUMNS.map(({ table }) => table), 'toolwright_relay'];

type AnyRow = Record<string, string | null>;
type AnyTables = Kysely<Record<string, AnyRow>>;

const startsWith = (column: string, text: string): RawBuilder<boolean> =>
  sql`substr(${sql.ref(column)}, 1, ${sql.lit(text.length)}) = ${text}`;
const lacks = (column: string, prefix: string): RawBuilder<boolean> => sql`not (${startsWith(column, prefix)})`;

function select({ build }: Driver, { table, key, only }: SealedColumns, conditions: RawBuilder<boolean>[]) {
  const query = (build as unknown as AnyTables).selectFrom(table).where((is) => is.or(conditions));
  return only ? query.where(key, '=', only) : query;
}

export async function hasValuesUnder(driver: Driver, keyId: string): Promise<boolean> {
  for (const columns of SEALED_COLUMNS) {
    const conditions = columns.sealed.map((column) => startsWith(column, prefixOf(keyId)));
    if ((await driver.rows(select(driver, columns, conditions).select(columns.key).limit(1))).length > 0) return true;
  }
  return false;
}

/** Seals whatever is in the clear or under another key. Other processes may go on using the store meanwhile. */
export async function reseal(driver: Driver, sealer: Sealer, keyId: string): Promise<void> {
  for (const columns of SEALED_COLUMNS) {
    const { key, sealed, blinded = [] } = columns;
    const stale = select(driver, columns, [
      ...sealed.map((column) => lacks(column, prefixOf(keyId))),
      ...blinded.map((column) => lacks(column, BLINDED)),
    ]).select([key, ...sealed, ...blinded]);
    for (let last: string | null | undefined = ''; last !== undefined; ) {
      const batch: AnyRow[] = await driver.rows(stale.where(key, '>', last).orderBy(key).limit(BATCH));
      const changes = batch.flatMap((row) => changesOf(driver, sealer, keyId, columns, row));
      if (changes.length > 0) await driver.transaction(changes);
      last = batch[BATCH - 1]?.[key];
    }
  }
}

/** Each change holds only if the value is still the one that was read. No condition repeats it: statements get logged. */
function changesOf(driver: Driver, sealer: Sealer, keyId: string, columns: SealedColumns, row: AnyRow): Compilable[] {
  const { table, key, sealed, blinded = [] } = columns;
  const id = row[key] as string;
  const change = (column: string, value: string, condition: RawBuilder<boolean>): Compilable =>
    (driver.build as unknown as AnyTables)
      .updateTable(table)
      .set({ [column]: value })
      .where(key, '=', id)
      .where(condition);
  const resealed = (column: string): Compilable | undefined => {
    const [stored, place] = [row[column], `${table}.${column}`];
    if (!stored || stored.startsWith(prefixOf(keyId))) return undefined;
    if (!stored.startsWith(SEALED)) return change(column, sealer.seal(place, id, stored), lacks(column, SEALED));
    try {
      const value = sealer.seal(place, id, sealer.open(place, id, stored));
      return change(column, value, startsWith(column, stored.slice(0, HEAD_LENGTH)));
    } catch (error) {
      // One damaged value must not keep every replica from starting. Whoever reads it is told.
      if (error instanceof DamagedValue) return undefined;
      throw error;
    }
  };
  const reblinded = (column: string): Compilable | undefined => {
    const stored = row[column];
    return stored && !stored.startsWith(BLINDED)
      ? change(column, sealer.blind(stored), lacks(column, BLINDED))
      : undefined;
  };
  return [...sealed.map(resealed), ...blinded.map(reblinded)].filter((each) => each !== undefined);
}
