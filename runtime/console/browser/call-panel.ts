import type { Delivered, Tool } from '../../client/answers.js';
import { DEFAULT_DELIVERY_KEY } from '../../shared/contract.js';
import { GatewayError } from '../../shared/errors.js';
import type { JsonObject } from '../../shared/json.js';
import type { Api } from './api.js';
import { ArgumentsEditor } from './arguments-editor.js';
import { confirmCall } from './confirm.js';
import { DeliveryPicker } from './delivery-picker.js';
import { actions, badge, type Child, fill, h, note } from './dom.js';
import { followOperation, mayChange } from './operation-card.js';
import { errorView, resultView } from './results.js';

/** The form that calls a tool, beside what came of the last call. */
export function callPanel(api: Api, tool: Tool, deliveryKey: string): HTMLElement {
  const picker = tool.delivery === 'realtime' ? undefined : new DeliveryPicker(tool.delivery);
  const editor = new ArgumentsEditor(tool.inputSchema, picker ? [deliveryKey, DEFAULT_DELIVERY_KEY] : []);
  const submit = h('button', { class: 'primary', disabled: !tool.callable }, 'Call');
  const form = h(
    'form',
    { class: 'card', 'aria-label': 'Call' },
    h('div', { class: 'heading' }, h('h2', {}, 'Input'), editor.switcher),
    editor.element,
    picker?.element,
    actions(submit, !tool.callable && h('span', { class: 'note' }, 'This key may read the tool but not call it.')),
  );
  const status = h('div', { class: 'note', role: 'status' });
  const body = h('div', { class: 'stack' }, note('Nothing has been called yet.'));
  const outcome = h(
    'section',
    { class: 'card', 'aria-label': 'Result' },
    h('div', { class: 'heading' }, h('h2', {}, 'Result'), status),
    body,
  );
  const panel = h('div', { class: 'columns' }, form, outcome);

  const send = async (input: JsonObject): Promise<[HTMLElement, ...Child[]]> => {
    try {
      const answer = await api.call(tool.path, input, picker?.options ?? {});
      const delivered = picker ? (answer as Delivered) : ({ delivery: 'realtime', result: answer } as const);
      if (delivered.delivery === 'realtime') return [badge('done', 'good'), resultView(delivered.result)];
      return [badge('accepted'), followOperation(api, delivered.operation)];
    } catch (error) {
      const id = error instanceof GatewayError ? error.operationId : undefined;
      const operation = id ? await api.operation(id).catch(() => undefined) : undefined;
      return [
        badge('error', 'bad'),
        errorView(error),
        operation && mayChange(operation) && followOperation(api, operation),
      ];
    }
  };

  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    const given = tool.callable && submit.ariaDisabled !== 'true' && editor.read();
    if (!given) return;
    const input = picker ? { ...given, [deliveryKey]: picker.choice } : given;
    if (tool.annotations.destructiveHint && !(await confirmCall(panel, tool.path, input))) return;
    // Not `disabled`, which would take the keyboard's focus away.
    submit.ariaDisabled = 'true';
    fill(status, badge('calling', 'busy'));
    fill(body);
    const start = performance.now();
    const [verdict, ...views] = await send(input);
    fill(status, `${Math.round(performance.now() - start)} ms `, verdict);
    fill(body, ...views);
    submit.ariaDisabled = null;
    status.scrollIntoView({ block: 'nearest' });
  });
  return panel;
}
