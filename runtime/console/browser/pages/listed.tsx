import type { JSX } from 'preact';
import type { Api } from '../gateway/api.js';
import { useSession } from '../session.js';
import { useLoad } from '../ui/hooks.js';
import { Disclosure, JsonView, LoadError, Note } from '../ui/parts.js';

interface Listed {
  readonly uri: string;
}

const MAX_SHOWN = 200;

/** The gateway has one list for all templates, and making it runs their code, so it is read only when asked for. */
export function ListedResources({ template }: { template: string }): JSX.Element | null {
  const at = template.indexOf('{');
  if (at < 0) return null;
  return (
    <Disclosure summary="Listed resources">
      <Listing start={template.slice(0, at)} />
    </Disclosure>
  );
}

function Listing({ start }: { start: string }): JSX.Element {
  const { api, tree } = useSession();
  const loaded = useLoad(() => listedUnder(api, start), [start, tree]);
  const found = loaded.value;
  return (
    <>
      <LoadError of={loaded} />
      {found && (
        <Note>
          Clients are offered {found.length > MAX_SHOWN ? `over ${MAX_SHOWN}` : found.length} whose URI starts with{' '}
          <code>{start}</code>
        </Note>
      )}
      {found && found.length > 0 && <JsonView value={found.slice(0, MAX_SHOWN)} />}
    </>
  );
}

async function listedUnder(api: Api, start: string): Promise<Listed[]> {
  const found: Listed[] = [];
  for (let query = ''; ; ) {
    const { resources, nextCursor } = await api.ask<{ resources: Listed[]; nextCursor?: string }>(`~resources${query}`);
    found.push(...resources.filter(({ uri }) => uri.startsWith(start)));
    if (!nextCursor || found.length > MAX_SHOWN) return found;
    query = `?${new URLSearchParams({ cursor: nextCursor })}`;
  }
}
