import { getOwn, isObject, type JsonObject } from '../../shared/json.js';
import { button, fill, h, note } from './dom.js';
import { FieldError, FieldView } from './field-view.js';
import { fieldsOf, fitsForm, formatField, parseField, parseJson } from './fields.js';

/** A call's arguments, as a form or as JSON. Switching carries them over, or is refused if it would lose any. */
export class ArgumentsEditor {
  readonly element = h('div', { class: 'fields' });
  readonly switcher: HTMLElement;
  readonly #views: readonly FieldView[];
  readonly #raw = new FieldView({ name: 'Arguments', kind: 'json', isRequired: false, summary: 'object' });
  readonly #formButton = button('Form', () => this.#switchTo(false));
  readonly #rawButton = button('JSON', () => this.#switchTo(true));
  readonly #deliveryKeys: readonly string[];
  #isRaw: boolean;

  /** The arguments named in `deliveryKeys` are not edited here. */
  constructor(schema: JsonObject, deliveryKeys: readonly string[]) {
    this.#deliveryKeys = deliveryKeys;
    this.#views = fieldsOf(schema)
      .filter(({ name }) => !deliveryKeys.includes(name))
      .map((field) => new FieldView(field));
    this.switcher = h(
      'div',
      { class: 'switcher', role: 'group', 'aria-label': 'Edit as' },
      this.#formButton,
      this.#rawButton,
    );
    this.#isRaw = !fitsForm(schema);
    this.#raw.control.value = '{}';
    this.#show();
  }

  /** Undefined once the user has been shown what to correct. */
  read(): JsonObject | undefined {
    try {
      return this.#isRaw ? this.#raw.read((text) => this.#parse(text)) : this.#readForm();
    } catch (error) {
      if (error instanceof FieldError) return undefined;
      throw error;
    }
  }

  #readForm(): JsonObject {
    return Object.fromEntries(
      this.#views.flatMap((view) => {
        const value = view.read((text) => parseField(view.field, text));
        return value === undefined ? [] : [[view.field.name, value]];
      }),
    );
  }

  #parse(text: string): JsonObject {
    const input = text.trim() === '' ? {} : parseJson(text);
    if (!isObject(input)) throw new Error('The arguments must be an object, such as {"name": "value"}.');
    const key = this.#deliveryKeys.find((each) => Object.hasOwn(input, each));
    if (key) throw new Error(`Remove "${key}", and choose the delivery below.`);
    return input;
  }

  #switchTo(isRaw: boolean): void {
    const input = isRaw === this.#isRaw ? undefined : this.read();
    if (!input) return;
    if (isRaw) this.#raw.control.value = JSON.stringify(input, null, 2);
    else if (!this.#fillForm(input)) return;
    this.#isRaw = isRaw;
    this.#show();
  }

  #fillForm(input: JsonObject): boolean {
    const unplaced = new Set(Object.keys(input));
    for (const { field, control } of this.#views) {
      const value = getOwn(input, field.name);
      const text = value === undefined ? undefined : formatField(field, value);
      control.value = text ?? '';
      if (text !== undefined) unplaced.delete(field.name);
    }
    const names = [...unplaced].map((name) => JSON.stringify(name)).join(', ');
    this.#raw.complain(names && `The form cannot hold what is given for ${names}. Change that, or call from here.`);
    return unplaced.size === 0;
  }

  #show(): void {
    this.#formButton.setAttribute('aria-pressed', String(!this.#isRaw));
    this.#rawButton.setAttribute('aria-pressed', String(this.#isRaw));
    const views = this.#isRaw ? [this.#raw] : this.#views;
    fill(
      this.element,
      views.length === 0 && note('This tool declares no arguments.'),
      ...views.map(({ element }) => element),
    );
  }
}
