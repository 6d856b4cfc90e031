import type { JSX } from 'preact';
import { valueAt } from '../../../shared/json.js';
import { CallPanel } from '../calls/call-panel.js';
import type { Tool } from '../gateway/types.js';
import { useSession } from '../session.js';
import { useLoad } from '../ui/hooks.js';
import { Badge, Disclosure, JsonView, LoadError, Note, Time } from '../ui/parts.js';
import { ListedResources } from './listed.js';

const PRESENCE_PAUSE_MS = 3000;

/** A tool, a resource or a prompt. */
export function EntryPage({ path }: { path: string }): JSX.Element {
  const { api, tree } = useSession();
  const loaded = useLoad(() => api.entry(path), [tree], {
    everyMs: PRESENCE_PAUSE_MS,
    mayChange: (each) => 'device' in each,
  });
  const entry = loaded.value;
  const address = entry?.kind === 'tool' ? `POST ${new URL(api.base).pathname}${path}` : path;
  return (
    <article>
      <h1>{(entry ?? tree.at(path))?.title ?? path}</h1>
      {entry && (
        <>
          <Note>
            <code>{address}</code> · over MCP, <code>{entry.kind === 'resource' ? entry.uri : entry.wireName}</code>
          </Note>
          <p class="prose">{entry.description}</p>
          <div class="actions">
            {entry.kind === 'tool' ? (
              <Hints tool={entry} isCurrent={loaded.error === undefined} />
            ) : (
              <Badge tone="info">{entry.kind}</Badge>
            )}
            {entry.kind === 'resource' && entry.mimeType && <Badge>{entry.mimeType}</Badge>}
          </div>
        </>
      )}
      <LoadError of={loaded} />
      {entry && <CallPanel entry={entry} onStale={loaded.reload} />}
      {entry?.kind === 'resource' && <ListedResources template={entry.uri} />}
      {entry && (
        <Disclosure summary="Input schema">
          <JsonView value={entry.inputSchema} />
        </Disclosure>
      )}
      {entry?.kind === 'tool' && entry.outputSchema && (
        <Disclosure summary="Output schema">
          <JsonView value={entry.outputSchema} />
        </Disclosure>
      )}
    </article>
  );
}

function Hints({ tool: { annotations, device, _meta }, isCurrent }: { tool: Tool; isCurrent: boolean }): JSX.Element {
  const { readOnlyHint, destructiveHint, idempotentHint, openWorldHint } = annotations;
  const presence = !isCurrent ? 'unknown' : device?.online ? 'online' : 'offline';
  return (
    <>
      {readOnlyHint ? <Badge tone="good">read-only</Badge> : <Badge>makes changes</Badge>}
      {destructiveHint && <Badge tone="bad">destructive</Badge>}
      {idempotentHint && <Badge>idempotent</Badge>}
      <Badge>{openWorldHint ? 'open world' : 'closed world'}</Badge>
      {valueAt(_meta, ['ui', 'resourceUri']) && <Badge tone="info">has an App</Badge>}
      {device && (
        <Badge tone={presence === 'online' ? 'good' : 'busy'}>
          device {device.id}: {presence}
        </Badge>
      )}
      {presence === 'offline' && device?.lastSeenAt && (
        <span class="note">
          last seen <Time at={device.lastSeenAt} />
        </span>
      )}
    </>
  );
}
