import type { Operation } from '../../shared/operation.js';
import type { Api } from './api.js';
import { actions, button, fill, h, note, repeatWhileShown } from './dom.js';
import { OperationCard } from './operation-card.js';
import { errorView } from './results.js';

const LIST_PAUSE_MS = 2000;

/** The caller's operations, a page at a time, kept up to date. */
export async function operationsView(api: Api): Promise<HTMLElement> {
  const list = h('div', { class: 'operations' });
  const notice = h('div');
  const cards = new Map<string, OperationCard>();
  /** One for each page before the one that is shown. */
  let cursors: readonly string[] = [];
  let nextCursor: string | undefined;
  let loads = 0;

  const show = (operations: readonly Operation[]): void => {
    for (const [id, { element }] of cards) {
      if (operations.some(({ operationId }) => operationId === id)) continue;
      element.remove();
      cards.delete(id);
    }
    for (const [index, operation] of operations.entries()) {
      const card = cards.get(operation.operationId) ?? new OperationCard(api, operation);
      cards.set(operation.operationId, card);
      card.update(operation);
      // Moving an element would take its focus away.
      if (list.children[index] !== card.element) list.insertBefore(card.element, list.children[index] ?? null);
    }
  };

  const load = async (wanted: readonly string[]): Promise<boolean> => {
    const thisLoad = ++loads;
    cursors = wanted;
    try {
      const page = await api.operations(cursors.at(-1));
      if (thisLoad !== loads) return true;
      nextCursor = page.nextCursor;
      show(page.operations);
      fill(notice, cards.size === 0 && note('There are none. Each call to a device makes one.'));
    } catch (error) {
      fill(notice, errorView(error));
    }
    newer.hidden = cursors.length === 0;
    older.hidden = nextCursor === undefined;
    return true;
  };

  const newer = button('Newer', () => load(cursors.slice(0, -1)));
  const older = button('Older', () => {
    if (nextCursor && nextCursor !== cursors.at(-1)) void load([...cursors, nextCursor]);
  });
  const view = h('article', {}, h('h1', {}, 'Operations'), notice, list, actions(newer, older));
  await load([]);
  void repeatWhileShown(view, LIST_PAUSE_MS, () => load(cursors));
  return view;
}
