import { GatewayError } from '../../shared/errors.js';
import type { Operation } from '../../shared/operation.js';
import type { Api } from './api.js';
import { actions, badge, button, type Child, fill, h, repeatWhileShown, time } from './dom.js';
import { errorView, resultView } from './results.js';

const FOLLOW_PAUSE_MS = 1000;

/** One operation. It is redrawn only when it changes, so that focus and selected text survive polling. */
export class OperationCard {
  readonly element: HTMLDetailsElement;
  readonly #state = h('span', { role: 'status' });
  readonly #summary: HTMLElement;
  readonly #body = h('div', { class: 'stack' });
  readonly #problems = h('div');
  readonly #api: Api;
  #operation: Operation;

  constructor(api: Api, operation: Operation) {
    this.#api = api;
    const { path, createdAt } = operation;
    this.#summary = h('summary', {}, this.#state, h('code', {}, path), h('span', { class: 'note' }, time(createdAt)));
    this.element = h('details', { class: 'operation' }, this.#summary, this.#body, this.#problems);
    this.element.addEventListener('toggle', () => this.#fetchResult());
    this.#operation = operation;
    this.#draw();
  }

  update(operation: Operation): void {
    const { state, cancelRequested, result } = this.#operation;
    const bringsResult = result === undefined && operation.result !== undefined;
    if (operation.state === state && operation.cancelRequested === cancelRequested && !bringsResult) return;
    this.#operation = operation;
    this.#draw();
    this.#fetchResult();
  }

  /** A listing leaves results out. */
  #fetchResult(): void {
    const { operationId, state, result } = this.#operation;
    if (!this.element.open || state !== 'succeeded' || result !== undefined) return;
    void this.refresh(this.#api.operation(operationId));
  }

  #draw(): void {
    const { operationId, device, state, mayHaveRun, cancelRequested, expiresAt, finishedAt, result, error } =
      this.#operation;
    const isPending = state === 'queued' || state === 'claimed';
    const tone = state === 'succeeded' ? 'good' : isPending ? 'busy' : state === 'cancelled' ? undefined : 'bad';
    if (this.#body.contains(document.activeElement)) this.#summary.focus();
    fill(this.#state, badge(isPending && cancelRequested ? 'cancelling' : state, tone));
    fill(
      this.#body,
      h(
        'dl',
        {},
        ...fact('Id', h('code', {}, operationId)),
        ...fact('Device', device),
        ...fact('Expires', expiresAt && time(expiresAt)),
        ...fact('Finished', finishedAt && time(finishedAt)),
        ...fact('Ran', !isPending && state !== 'succeeded' && (mayHaveRun ? 'It may have' : 'No')),
      ),
      result !== undefined && resultView(result),
      error && errorView(new GatewayError(error.code, error.message)),
      isPending &&
        !cancelRequested &&
        actions(button('Cancel operation', () => this.refresh(this.#api.cancel(operationId)))),
    );
  }

  /** Shows the answer, or why there is none. True while the operation may still change. */
  async refresh(answer: Promise<Operation>): Promise<boolean> {
    try {
      const operation = await answer;
      fill(this.#problems);
      this.update(operation);
      return mayChange(operation);
    } catch (error) {
      fill(this.#problems, errorView(error));
      return !(error instanceof GatewayError) || error.retryable;
    }
  }
}

/** A device may still report the real result of an operation whose result is unknown. */
export function mayChange({ state }: Operation): boolean {
  return state === 'queued' || state === 'claimed' || state === 'result_unknown';
}

export function followOperation(api: Api, operation: Operation): HTMLElement {
  const card = new OperationCard(api, operation);
  card.element.open = true;
  void repeatWhileShown(card.element, FOLLOW_PAUSE_MS, () => card.refresh(api.operation(operation.operationId)));
  return card.element;
}

function fact(name: string, value: Child): HTMLElement[] {
  return value ? [h('dt', {}, name), h('dd', {}, value)] : [];
}
