import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { isObject, type JsonObject, valueAt } from '../../../shared/json.js';
import type { Call } from '../calls/call.js';
import { CallRow } from '../calls/call-row.js';
import { OutsideLink } from '../calls/questions.js';
import type { Api } from '../gateway/api.js';
import { askMcp } from '../gateway/mcp.js';
import { useSession } from '../session.js';
import { useLoad } from '../ui/hooks.js';
import { Badge, Card, Disclosure, JsonView, LoadError, Note } from '../ui/parts.js';
import { type Host, hearApp } from './bridge.js';

const MAX_SHOWN = 10;

export function appUriOf({ order: { entry } }: Call): string | undefined {
  const uri = entry.kind === 'tool' ? valueAt(entry._meta, ['ui', 'resourceUri']) : undefined;
  return typeof uri === 'string' ? uri : undefined;
}

/** A tool's MCP App, with the result of one call. */
export function AppPreview({ call }: { call: Call }): JSX.Element {
  const { api, tree } = useSession();
  const uri = appUriOf(call) ?? '';
  const page = useLoad(() => readApp(api, uri), [uri, tree]);
  const { html, hosts = [] } = page.value ?? {};
  return (
    <Card title="App" aside={<code class="note">{uri}</code>}>
      <LoadError of={page} />
      {hosts.length > 0 && (
        <Note>
          The App asks for {hosts.join(', ')}. The preview loads nothing from outside, so parts may be missing.
        </Note>
      )}
      {html !== undefined && <Frame key={html} call={call} html={html} />}
    </Card>
  );
}

async function readApp(api: Api, uri: string): Promise<{ html: string; hosts: unknown[] }> {
  const result = await askMcp(api, { method: 'resources/read', params: { uri } });
  const { text, blob, _meta } = (valueAt(result, ['contents', 0]) ?? {}) as JsonObject;
  const bytes = (): Uint8Array => Uint8Array.from(atob(String(blob ?? '')), (byte) => byte.charCodeAt(0));
  const policy = valueAt(_meta, ['ui', 'csp']);
  return {
    html: typeof text === 'string' ? text : new TextDecoder().decode(bytes()),
    hosts: isObject(policy) ? Object.values(policy).flat() : [],
  };
}

/** The frame has an origin of its own, so the App can reach this page only through the messages that `hearApp` takes. */
function Frame({ call, html }: { call: Call; html: string }): JSX.Element {
  const session = useSession();
  const latestSession = useRef(session);
  latestSession.current = session;
  const frame = useRef<HTMLIFrameElement>(null);
  const [height, setHeight] = useState(240);
  const [calls, setCalls] = useState<readonly Call[]>([]);
  const [events, setEvents] = useState<readonly { id: number; method: string; params: JsonObject }[]>([]);

  useLayoutEffect(() => {
    const host: Host = {
      call,
      consents: new Map(),
      session: () => latestSession.current,
      // A sandboxed frame's origin has no name to give here.
      post: (message) => frame.current?.contentWindow?.postMessage(message, '*'),
      onHeight: setHeight,
      onCall: (made) => setCalls((earlier) => [made, ...earlier].slice(0, MAX_SHOWN)),
      onEvent: (method, params) =>
        setEvents((earlier) => [{ id: (earlier[0]?.id ?? 0) + 1, method, params }, ...earlier].slice(0, MAX_SHOWN)),
    };
    const hear = ({ source, data }: MessageEvent): void => {
      if (!source || source !== frame.current?.contentWindow) return;
      if (data === 'ready') host.post({ html });
      else void hearApp(host, data);
    };
    addEventListener('message', hear);
    return () => removeEventListener('message', hear);
  }, []);

  return (
    <>
      <iframe
        ref={frame}
        title="The tool’s App"
        sandbox="allow-scripts allow-forms"
        src={`${session.api.base}~ui/sandbox`}
        style={{ height: `${height}px` }}
      />
      {calls.length + events.length > 0 && <h3>What the App asked for</h3>}
      <div class="items">
        {calls.map((each) => (
          <CallRow key={each.id} call={each} />
        ))}
        {events.map(({ id, method, params }) => (
          <Disclosure
            key={`event ${id}`}
            class="item"
            summary={<Badge tone="info">{method}</Badge>}
            opens={method === 'ui/open-link'}
          >
            {method === 'ui/open-link' ? <OutsideLink url={String(params.url)} /> : <JsonView value={params} />}
          </Disclosure>
        ))}
      </div>
    </>
  );
}
