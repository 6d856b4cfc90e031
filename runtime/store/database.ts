import { type Compilable, type CompiledQuery, type Dialect, DummyDriver, Kysely, type RawBuilder, sql } from 'kysely';
import type { Tables } from './schema.js';
import type { Sealer } from './sealer.js';
import type { Wakeups } from './wakeups.js';

/**
 * What SQLite and PostgreSQL have in common. Every change is one conditional statement or one fixed list of them, so no
 * lock is held while a caller's code runs, and a process may die at any point.
 */
export interface Driver {
  /** Builds queries for `rows` and `prepare`; it cannot run them. */
  readonly build: Kysely<Tables>;
  /** The store's clock in milliseconds, which is the one clock that all replicas share. */
  readonly now: RawBuilder<number>;
  /** Lists travel as JSON text, so that a prepared query has one parameter and one row, whatever their length. */
  readonly json: {
    isAmong(column: string, list: string): RawBuilder<boolean>;
    /** An aggregate: the rows, as objects with these columns. It may be null if there are none. */
    listOf(columns: readonly string[]): RawBuilder<string | null>;
  };
  readonly wakeups: Wakeups;
  /** The settings that hold the schema's versions. A store that has not been made yet has none. */
  versions(): Promise<Tables['toolwright_settings'][]>;
  /** Makes the tables, or brings them up to date, under a lock. */
  migrate(): Promise<void>;
  /** A write is durable once this resolves. If it rejects, the write may still have happened. */
  rows<Row>(query: Compilable<Row>): Promise<Row[]>;
  /** Runs all of the statements or none, and gives the rows of each. The store runs one transaction at a time. */
  transaction(queries: readonly Compilable[]): Promise<unknown[][]>;
  /** Prepares a query that gives exactly one row, for one parameter whose value is given at each use. */
  prepare<Row>(name: string, query: CompiledQuery<Row>): (parameter: string) => Promise<Row>;
  /** Rewrites these tables' files without the values that were deleted or replaced. */
  scrub(tables: readonly string[]): Promise<void>;
  close(): Promise<void>;
}

export interface Database extends Driver {
  readonly sealer: Sealer;
}

export function queryBuilder(dialect: Dialect): Kysely<Tables> {
  return new Kysely<Tables>({
    dialect: {
      createDriver: () => new DummyDriver(),
      createAdapter: () => dialect.createAdapter(),
      createQueryCompiler: () => dialect.createQueryCompiler(),
      createIntrospector: (database) => dialect.createIntrospector(database),
    },
  });
}

/** The arguments from which either database builds a JSON object. */
export function namesAndValues(columns: readonly string[]): RawBuilder<unknown> {
  return sql.join(columns.flatMap((column) => [sql.lit(column), sql.ref(column)]));
}
