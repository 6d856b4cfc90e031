import type { ComponentChildren, JSX } from 'preact';
import { Empty, Message } from '../ui/parts.js';

interface Props<Row> {
  /** Undefined while they load. */
  readonly rows: readonly Row[] | undefined;
  readonly columns: Readonly<Record<string, (row: Row) => ComponentChildren>>;
  readonly empty: string;
  idOf(row: Row): string | number;
}

/** On a narrow screen each row becomes a block, whose cells are named by `data-name`. */
export function Table<Row>({ rows, columns, empty, idOf }: Props<Row>): JSX.Element | null {
  if (!rows) return null;
  if (rows.length === 0) return <Empty>{empty}</Empty>;
  return (
    <table>
      <thead>
        <tr>
          {Object.keys(columns).map((name) => (
            <th key={name} scope="col">
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={idOf(row)}>
            {Object.entries(columns).map(([name, cell]) => (
              <td key={name} data-name={name}>
                <div>{cell(row)}</div>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Warnings({ warnings = [] }: { warnings?: readonly string[] }): JSX.Element {
  return (
    <>
      {warnings.map((warning) => (
        <p key={warning} class="notice">
          <Message text={warning} />
        </p>
      ))}
    </>
  );
}
