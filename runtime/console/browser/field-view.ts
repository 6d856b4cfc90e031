import { messageOf } from '../../shared/errors.js';
import type { Json } from '../../shared/json.js';
import { h, uniqueId } from './dom.js';
import type { Field } from './fields.js';

type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

/** A control with its label, its description and a place for what is wrong with it. */
export class FieldView {
  readonly element: HTMLElement;
  readonly control: Control;
  readonly #problem = h('p', { class: 'problem', role: 'alert' });

  constructor(readonly field: Field) {
    const { name, kind, isRequired, summary, description } = field;
    const notes = h(
      'div',
      { id: uniqueId() },
      description && h('p', { class: 'note prose' }, description),
      this.#problem,
    );
    this.control = controlFor(field);
    this.control.id = uniqueId();
    this.control.setAttribute('aria-describedby', notes.id);
    this.control.setAttribute('aria-required', String(isRequired));
    this.control.addEventListener('input', () => this.complain(''));
    this.element = h(
      'div',
      { class: 'field' },
      h(
        'div',
        { class: 'caption' },
        h('label', { for: this.control.id }, name),
        isRequired && h('span', { class: 'required' }, 'required'),
        h('span', { class: 'note' }, kind === 'json' ? `JSON ${summary}` : summary),
      ),
      this.control,
      notes,
    );
  }

  /** What `parse` makes of the text. If it throws, the user is told here, and this throws a `FieldError`. */
  read<Value>(parse: (text: string) => Value): Value {
    try {
      return parse(this.control.value);
    } catch (error) {
      this.complain(messageOf(error));
      this.control.focus();
      throw new FieldError();
    }
  }

  complain(message: string): void {
    this.#problem.textContent = message;
    this.control.setAttribute('aria-invalid', String(message !== ''));
  }
}

/** Its message is already beside the field. */
export class FieldError extends Error {}

function controlFor({ kind, choices = [], default: fallback }: Field): Control {
  const placeholder =
    fallback === undefined ? undefined : `default: ${kind === 'json' ? JSON.stringify(fallback) : labelOf(fallback)}`;
  if (kind === 'number') return h('input', { placeholder, autocomplete: 'off' });
  if (kind === 'choice') {
    // Quotes tell "1" from 1, where a list has both kinds.
    const label = choices.every((choice) => typeof choice === 'string') ? labelOf : JSON.stringify;
    const select = h('select', {}, h('option', { value: '' }, placeholder ?? 'not set'));
    for (const choice of choices) select.append(h('option', { value: JSON.stringify(choice) }, label(choice)));
    return select;
  }
  const area = h('textarea', { class: kind, rows: kind === 'json' ? 3 : 1, placeholder, spellcheck: 'false' });
  area.addEventListener('keydown', (event) => {
    const isSubmitting = kind === 'text' ? !event.shiftKey : event.ctrlKey || event.metaKey;
    if (event.key !== 'Enter' || event.isComposing || !isSubmitting) return;
    event.preventDefault();
    if (!event.repeat) area.form?.requestSubmit();
  });
  return area;
}

function labelOf(value: Json): string {
  return typeof value === 'string' && value !== '' ? value : JSON.stringify(value);
}
