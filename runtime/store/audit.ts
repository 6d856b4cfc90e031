import { type Compilable, type RawBuilder, sql } from 'kysely';
import type { Database } from './database.js';
import type { AuditRecord } from './store.js';

/** The statement that records a change, if `willChange` holds. It goes before the change, in the same transaction. */
export function auditInsert(
  { build, now }: Database,
  { action, target, actor, changes }: Omit<AuditRecord, 'id' | 'at'>,
  willChange: RawBuilder<boolean> = sql`true`,
): Compilable {
  const values = [now, action, ...[target, actor, changes].map((value) => JSON.stringify(value))];
  return build
    .insertInto('toolwright_audit')
    .columns(['at', 'action', 'target', 'actor', 'changes'])
    .expression(sql`select ${sql.join(values)} where ${willChange}`);
}

export async function readAudit({ build, rows }: Database, limit: number, before?: number): Promise<AuditRecord[]> {
  const newest = build.selectFrom('toolwright_audit').selectAll().orderBy('id', 'desc').limit(limit);
  const found = await rows(before === undefined ? newest : newest.where('id', '<', before));
  return found.map(({ id, at, action, target, actor, changes }) => ({
    ...{ id, at, action },
    ...{ target: JSON.parse(target), actor: JSON.parse(actor), changes: JSON.parse(changes) },
  }));
}
