import type { JSX } from 'preact';
import { useDestination, useKept, useSession } from '../session.js';
import { Card, Note, Snippet, Switcher } from '../ui/parts.js';
import { clientSettings } from './client-settings.js';

export function ConnectPage(): JSX.Element {
  const { api, info } = useSession();
  const [client, setClient] = useKept('client', 'Claude Code');
  const all = clientSettings(useDestination(), info.name);
  const { where = '', text = '' } = all[client] ?? {};
  return (
    <article class="narrow">
      <h1>Connect a client</h1>
      <Note>
        The gateway speaks MCP over Streamable HTTP at <code>{api.base}~mcp</code>
      </Note>
      <Switcher label="Client" options={Object.keys(all)} chosen={client} onChoose={setClient} />
      <Card title={client}>
        <p>{where}</p>
        <Snippet label="the settings" text={text} />
        {text.includes('TOOLWRIGHT_KEY') && (
          <Note>
            The key is not in this text. Put it in the variable <code>TOOLWRIGHT_KEY</code> first.
          </Note>
        )}
      </Card>
    </article>
  );
}
