import { type RawBuilder, sql } from 'kysely';
import { inputColumn, type OperationRow } from '../../store/schema.js';
import type { Sealer } from '../../store/sealer.js';

/** A fingerprint is among them because it is a hash of the arguments, against which they could be guessed. */
const SEALED = ['input', 'result', 'error', 'fingerprint'] as const;

type Column = (typeof SEALED)[number];
type Row = Pick<OperationRow, 'id'> & Partial<Pick<OperationRow, Column>>;

/** Takes an operation's values into and out of the form in which they are stored. */
export class OperationSealer {
  constructor(private readonly sealer: Sealer) {}

  sealNew<New extends Row & Pick<OperationRow, 'idempotency'>>(operation: New): New {
    if (!this.sealer.isOn) return operation;
    const { input, ...rest } = operation;
    const { id, fingerprint, idempotency } = rest;
    return {
      ...rest,
      [inputColumn(this.sealer)]: input && this.#seal('input', id, input),
      fingerprint: fingerprint && this.#seal('fingerprint', id, fingerprint),
      idempotency: idempotency && this.sealer.blind(idempotency),
    } as unknown as New;
  }

  /** One value for a statement that sets it in all of these rows. */
  sealEach(column: Column, ids: readonly string[], value: unknown): string | RawBuilder<string> {
    const text = JSON.stringify(value);
    if (!this.sealer.isOn) return text;
    const cases = ids.map((id) => sql`when ${id} then ${this.#seal(column, id, text)}`);
    return sql`case id ${sql.join(cases, sql` `)} end`;
  }

  open<Stored extends Row>(stored: Stored): Stored {
    const row: Row = { ...stored };
    for (const column of SEALED) row[column] &&= this.sealer.open(this.#place(column), row.id, row[column]);
    return row as Stored;
  }

  #seal(column: Column, id: string, text: string): string {
    return this.sealer.seal(this.#place(column), id, text);
  }

  #place(column: Column): string {
    return `toolwright_operations.${column === 'input' ? inputColumn(this.sealer) : column}`;
  }
}
