import type { Presence, Tool } from '../../client/answers.js';
import type { Annotations } from '../../shared/registry.js';
import type { Api } from './api.js';
import { callPanel } from './call-panel.js';
import { badge, type Child, disclosure, fill, h, note, repeatWhileShown, time } from './dom.js';
import { jsonView } from './results.js';

const PRESENCE_PAUSE_MS = 3000;

export function toolView(api: Api, tool: Tool, deliveryKey: string): HTMLElement {
  const { path, title, wireName, description, annotations, device, inputSchema, outputSchema } = tool;
  return h(
    'article',
    {},
    h('h1', {}, title ?? path),
    note(h('code', {}, `POST ${new URL(api.base).pathname}${path}`), ' · over MCP, ', h('code', {}, wireName)),
    h('p', { class: 'prose' }, description),
    h('div', { class: 'badges' }, ...hints(annotations), device && presenceView(api, path, device)),
    callPanel(api, tool, deliveryKey),
    disclosure('Input schema', jsonView(inputSchema)),
    outputSchema && disclosure('Output schema', jsonView(outputSchema)),
  );
}

function hints({ readOnlyHint, destructiveHint, idempotentHint, openWorldHint }: Annotations): Child[] {
  return [
    readOnlyHint ? badge('read-only', 'good') : badge('makes changes'),
    destructiveHint && badge('destructive', 'bad'),
    idempotentHint && badge('idempotent'),
    badge(openWorldHint ? 'open world' : 'closed world'),
  ];
}

function presenceView(api: Api, path: string, first: Presence): HTMLElement {
  const element = h('span', { class: 'badges note' });
  const show = (presence: Presence | undefined): void => {
    const state = presence ? (presence.online ? 'online' : 'offline') : 'unknown';
    const lastSeenAt = state === 'offline' && presence?.lastSeenAt;
    fill(
      element,
      badge(`device ${first.id}: ${state}`, state === 'online' ? 'good' : 'busy'),
      ...(lastSeenAt ? ['last seen ', time(lastSeenAt)] : []),
    );
  };
  show(first);
  void repeatWhileShown(element, PRESENCE_PAUSE_MS, async () => {
    const help = await api.help(path).catch(() => undefined);
    show(help?.kind === 'tool' ? help.device : undefined);
    return true;
  });
  return element;
}
