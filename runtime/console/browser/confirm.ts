import type { JsonObject } from '../../shared/json.js';
import { actions, button, h, uniqueId } from './dom.js';
import { jsonView } from './results.js';

/** Focus starts on Cancel, so that a second Enter does no harm. */
export function confirmCall(owner: Element, path: string, input: JsonObject): Promise<boolean> {
  const heading = h('h2', { id: uniqueId() }, 'Call ', h('code', {}, path), '?');
  const dialog: HTMLDialogElement = h(
    'dialog',
    { class: 'card', 'aria-labelledby': heading.id },
    heading,
    h('p', {}, 'This tool is marked as destructive: what it does may not be reversible.'),
    jsonView(input),
    actions(
      button('Cancel', () => dialog.close(), { autofocus: true }),
      button('Call it', () => dialog.close('call'), { class: 'danger' }),
    ),
  );
  owner.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener('close', () => {
      dialog.remove();
      resolve(dialog.returnValue === 'call');
    });
  });
}
