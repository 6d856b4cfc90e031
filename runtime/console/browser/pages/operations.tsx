import type { JSX } from 'preact';
import type { OperationsPage as Page } from '../../../client/answers.js';
import { OperationRow } from '../calls/operation.js';
import { usePages } from '../ui/paging.js';
import { Empty, LoadError, Note } from '../ui/parts.js';

const LIST_PAUSE_MS = 2000;

export function OperationsPage(): JSX.Element {
  const [page, buttons] = usePages<Page>('~operations', ['Newer', 'Older'], LIST_PAUSE_MS);
  return (
    <article>
      <h1>Operations</h1>
      <Note>Your calls to devices, from this tab and from anywhere else.</Note>
      <LoadError of={page} />
      {page.value?.operations.length === 0 && <Empty>There are none. Each call to a device makes one.</Empty>}
      <div class="items">
        {page.value?.operations.map((operation) => (
          <OperationRow key={operation.operationId} operation={operation} onChange={page.reload} />
        ))}
      </div>
      {buttons}
    </article>
  );
}
