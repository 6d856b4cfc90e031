import { type Compilable, type CompiledQuery, type Dialect, DummyDriver, Kysely, type RawBuilder } from 'kysely';
import type { Tables } from './schema.js';
import type { Wakeups } from './wakeups.js';

/**
 * What SQLite and PostgreSQL have in common. There are no transactions: every change is one conditional statement,
 * so nothing holds a lock across an `await`, and a process may die at any point.
 */
export interface Database {
  /** Builds queries for `rows` and `prepare`; it cannot run them. */
  readonly build: Kysely<Tables>;
  /** The store's clock in milliseconds, which is the one clock that all replicas share. */
  readonly now: RawBuilder<number>;
  readonly wakeups: Wakeups;
  /** A write is durable once this resolves. If it rejects, the write may still have happened. */
  rows<Row>(query: Compilable<Row>): Promise<Row[]>;
  /** Prepares a query that gives exactly one row, for one parameter whose value is given at each use. */
  prepare<Row>(name: string, query: CompiledQuery<Row>): (parameter: string) => Promise<Row>;
  close(): Promise<void>;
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
