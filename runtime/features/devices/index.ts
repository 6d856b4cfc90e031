import type { Entry, Selection } from '../../catalog/catalog.js';
import type { View } from '../../catalog/view.js';
import type { Core } from '../../core/core.js';
import type { Feature } from '../../core/feature.js';
import { jsonReply, parseBody, queryValue } from '../../core/http.js';
import { jsonRoute } from '../../core/json-route.js';
import { GatewayError, messageOf } from '../../shared/errors.js';
import { wellFormed } from '../../shared/json.js';
import { lazy, memoise } from '../../shared/lazy.js';
import { MAX_RESULT_DEPTH } from '../../shared/results.js';
import { checkArguments } from '../../validation/index.js';
import type { OffersControlTools } from '../tools/control-tools.js';
import { isTool, providerStep, type ToolStep } from '../tools/entry.js';
import type { GatewayMailbox } from './mailbox.js';

const loadMailbox = lazy(() => import('./mailbox.js'));

const deviceOf = (entry: Entry): string | undefined =>
  isTool(entry) && entry.provider.kind === 'device' ? entry.provider.device : undefined;
const hasDeviceTool = memoise((selection: Selection) => selection.some(deviceOf));

const deliveryStep: ToolStep = {
  stage: 'result',
  isFor: (entry) => isTool(entry) && entry.delivery !== 'realtime',
  run: async (call, next) => (await loadMailbox()).withDelivery(call, await next()),
};

/** Tools that run on a device: their provider, the routes that devices poll, and the operations that calls leave. */
export function devicesFeature(core: Core): Feature & OffersControlTools {
  let opening: Promise<GatewayMailbox> | undefined;
  const mailbox = async (): Promise<GatewayMailbox> => {
    const { store } = core;
    if (!store)
      throw new GatewayError('unavailable', 'Devices need a store, and this gateway was started without one.');
    opening ??= loadMailbox().then(({ openMailbox }) => openMailbox(core, store));
    return opening;
  };
  // Before any call needs it, since it also expires and cleans up operations.
  const startMailbox = (): void => {
    if (!core.store || !hasDeviceTool(core.catalog.entries)) return;
    mailbox().catch((error) => core.log({ level: 'error', event: 'mailbox_failed', cause: messageOf(error) }));
  };
  const operate = async ({ caller }: View, action: unknown, id?: string, cursor?: string): Promise<object> => {
    if (action === 'list') return core.store ? (await mailbox()).listOperations(caller, cursor) : { operations: [] };
    if (!id) throw new GatewayError('invalid_argument', `\`operationId\` is required for "${action}".`);
    if (!core.store) throw new GatewayError('not_found', 'There is no such operation.');
    return wellFormed(await (await mailbox())[action === 'get' ? 'getOperation' : 'cancelOperation'](caller, id));
  };

  return {
    steps: [deliveryStep, providerStep('device', async (call) => (await mailbox()).provide(call))],
    routes: [
      jsonRoute('GET', /^~operations$/, (request, view) => operate(view, 'list', '', queryValue(request, 'cursor'))),
      jsonRoute('GET', /^~operations\/([^/]+)$/, (_request, view, id) => operate(view, 'get', id)),
      jsonRoute('POST', /^~operations\/([^/]+)\/cancel$/, (_request, view, id) => operate(view, 'cancel', id)),
      {
        method: 'POST',
        pattern: /^~device\/(.+)$/,
        for: 'devices',
        async serve(request, { caller }, route, sent) {
          // A device writes its numbers from JavaScript, so a host's parser cannot have rounded them.
          const body = checkArguments('parsed' in sent ? sent.parsed : parseBody(sent), MAX_RESULT_DEPTH);
          return jsonReply(await (await mailbox()).serveDevice(caller, route, body, request.signal()));
        },
      },
    ],
    controlTools: async () => [
      (await import('./control-tool.js')).operationsTool((view) => hasDeviceTool(view.granted('callable')), operate),
    ],
    async help(entry) {
      const id = deviceOf(entry);
      if (id === undefined) return undefined;
      return { device: { id, ...(core.store ? await (await mailbox()).presence(id) : { online: false }) } };
    },
    describe: (readable) => ({ operations: hasDeviceTool(readable) }),
    onRegistry: startMailbox,
    onStore: startMailbox,
    stop: async () => (await opening)?.close(),
  };
}
