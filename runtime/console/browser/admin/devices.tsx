import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Presence } from '../../../client/answers.js';
import type { Operation } from '../../../shared/operation.js';
import { OperationBadge } from '../calls/operation.js';
import { useSession } from '../session.js';
import { countOf } from '../tree/entry-tree.js';
import { useLoad } from '../ui/hooks.js';
import { usePages } from '../ui/paging.js';
import { Badge, Card, LoadError, Note, Time } from '../ui/parts.js';
import { Table } from './table.js';

interface Device extends Presence {
  readonly queued: number;
  readonly claimed: number;
  readonly oldestQueuedAt?: string;
  readonly tools: readonly string[];
  readonly keys: readonly string[];
}

type Waiting = Operation & { readonly owner: { readonly id: string; readonly name: string } };

const PAUSE_MS = 3000;

export function Devices(): JSX.Element {
  const { api, tree } = useSession();
  const list = useLoad(() => api.ask<{ devices: Device[] }>('~admin/devices'), [tree], { everyMs: PAUSE_MS });
  const [opened, setOpened] = useState<string>();
  return (
    <>
      <Card title="Devices">
        <LoadError of={list} />
        <Table
          rows={list.value?.devices}
          idOf={({ id }) => id}
          empty="No tool runs on a device."
          columns={{
            Device: ({ id, tools, keys }) => (
              <>
                <strong>{id}</strong>
                <Note>
                  {countOf(tools.length, 'tool')}, {countOf(keys.length, 'key')}
                </Note>
              </>
            ),
            State: ({ online, lastSeenAt }) => (
              <>
                <Badge tone={online ? 'good' : 'busy'}>{online ? 'online' : 'offline'}</Badge>
                {!online && lastSeenAt && (
                  <Note>
                    last seen <Time at={lastSeenAt} />
                  </Note>
                )}
              </>
            ),
            Queue: ({ queued, claimed, oldestQueuedAt }) => (
              <>
                {queued} queued, {claimed} running
                {oldestQueuedAt && (
                  <Note>
                    oldest from <Time at={oldestQueuedAt} />
                  </Note>
                )}
              </>
            ),
            Actions: ({ id }) => (
              <button type="button" aria-label={`Show queue of ${id}`} onClick={() => setOpened(id)}>
                Show queue
              </button>
            ),
          }}
        />
      </Card>
      {opened && <Queue key={opened} device={opened} />}
    </>
  );
}

function Queue({ device }: { device: string }): JSX.Element {
  const route = `~admin/devices/${encodeURIComponent(device)}`;
  const [page, buttons] = usePages<{ operations: Waiting[] }>(route, ['Older', 'Newer'], PAUSE_MS);
  return (
    <Card title={`The queue of ${device}`}>
      <LoadError of={page} />
      <Table
        rows={page.value?.operations}
        idOf={({ operationId }) => operationId}
        empty="Nothing is waiting."
        columns={{
          State: (operation) => <OperationBadge operation={operation} />,
          Tool: ({ path, operationId }) => (
            <>
              <code>{path}</code>
              <Note>
                <code>{operationId}</code>
              </Note>
            </>
          ),
          Owner: ({ owner }) => owner.name,
          Created: ({ createdAt }) => <Time at={createdAt} />,
          Expires: ({ expiresAt }) => expiresAt && <Time at={expiresAt} />,
        }}
      />
      {buttons}
    </Card>
  );
}
