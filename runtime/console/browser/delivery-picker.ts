import type { Delivery, DeliveryChoice } from '../../shared/registry.js';
import type { QueueOptions } from './api.js';
import { h, uniqueId } from './dom.js';

const MEANINGS: Readonly<Record<DeliveryChoice, string>> = {
  realtime: 'Runs now, and fails if the device is offline.',
  mailbox: 'Waits in a queue until the device takes it.',
  fallback: 'Runs now if it can, and otherwise waits in the queue.',
};

/** How one call to a device command should travel. */
export class DeliveryPicker {
  readonly element: HTMLElement;
  readonly #meaning = h('p', { id: uniqueId(), class: 'note' });
  readonly #select = h('select', { id: uniqueId(), 'aria-describedby': this.#meaning.id });
  readonly #ttl = h('input', { id: uniqueId(), inputmode: 'numeric', placeholder: 'default: 86400' });
  readonly #ttlField = labelled('Expires after (seconds)', this.#ttl);

  constructor(delivery: Exclude<Delivery, 'realtime'>) {
    // For a command that is always queued, `fallback` is the same as `mailbox`.
    const choices = delivery === 'both' ? Object.keys(MEANINGS) : ['mailbox'];
    this.#select.append(...choices.map((choice) => h('option', {}, choice)));
    this.#select.addEventListener('change', () => this.#explain());
    const choiceField = labelled('Delivery', this.#select);
    choiceField.append(this.#meaning);
    this.element = h('div', { class: 'fields delivery' }, choiceField, this.#ttlField);
    this.#explain();
  }

  get choice(): DeliveryChoice {
    return this.#select.value as DeliveryChoice;
  }

  get options(): QueueOptions {
    return this.choice === 'realtime' ? {} : { ttlSeconds: this.#ttl.value.trim() };
  }

  #explain(): void {
    this.#meaning.textContent = MEANINGS[this.choice];
    this.#ttlField.hidden = this.choice === 'realtime';
  }
}

function labelled(label: string, control: HTMLElement): HTMLElement {
  return h('div', { class: 'field' }, h('label', { for: control.id }, label), control);
}
