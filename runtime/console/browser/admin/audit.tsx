import type { JSX } from 'preact';
import type { JsonObject } from '../../../shared/json.js';
import { labelOf } from '../form/describe.js';
import { usePages } from '../ui/paging.js';
import { Badge, Card, LoadError, Note, Time } from '../ui/parts.js';
import { Table } from './table.js';

interface AuditRecord {
  readonly id: string | number;
  readonly at: string;
  readonly action: string;
  readonly target: string;
  readonly actor: { readonly via: 'route' | 'cli' | 'program'; readonly name?: string; readonly keyId?: string };
  readonly changes?: JsonObject;
}

const WAYS = { route: 'over HTTP', cli: 'on the command line', program: 'from a program' };

export function Audit(): JSX.Element {
  const [page, buttons] = usePages<{ records: AuditRecord[] }>('~admin/audit', ['Newer', 'Older']);
  return (
    <Card title="Changes to keys and mounts">
      <LoadError of={page} />
      <Table
        rows={page.value?.records}
        idOf={({ id }) => id}
        empty="Nothing is on record."
        columns={{
          When: ({ at }) => <Time at={at} />,
          What: ({ action, target }) => (
            <>
              <Badge tone={action === 'key.revoke' || action === 'unmount' ? 'bad' : 'info'}>{action}</Badge>
              <p>
                <code class={action.startsWith('key') ? 'id' : undefined}>{target}</code>
              </p>
            </>
          ),
          Who: ({ actor: { via, name, keyId } }) => (
            <>
              {name}
              <Note>
                {WAYS[via]} {keyId && <code class="id">{keyId}</code>}
              </Note>
            </>
          ),
          Changes: ({ changes = {} }) =>
            Object.entries(changes).map(([name, value]) => (
              <Note key={name}>
                {name}: <code>{[value].flat().map(labelOf).join('; ') || 'none'}</code>
              </Note>
            )),
        }}
      />
      {buttons}
    </Card>
  );
}
