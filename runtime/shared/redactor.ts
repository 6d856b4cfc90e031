/** A shorter value, such as `1` or `eu`, turns up in innocent text. */
export const DISTINCTIVE_LENGTH = 8;

/** Takes known secrets out of text, also where JSON or a URL has escaped them. */
export class Redactor {
  readonly #placeholders = new Map<string, string>();

  add(value: string | undefined, placeholder: string): void {
    if (!value) return;
    const inJson = JSON.stringify(value).slice(1, -1);
    const inForm = new URLSearchParams({ v: value }).toString().slice(2);
    // PHP escapes slashes in JSON.
    for (const form of [value, inJson, inJson.replaceAll('/', '\\/'), inForm, encodeURIComponent(value)]) {
      this.#placeholders.set(form, placeholder);
    }
  }

  /** Puts its placeholder in place of each value; of a short value, only where it is a whole word. */
  redact(text: string, minLength = 1): string {
    const patterns = [...this.#placeholders.keys()]
      .filter((value) => value.length >= minLength)
      .sort((left, right) => right.length - left.length)
      .map((value) => {
        const literal = value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
        return value.length < DISTINCTIVE_LENGTH ? `(?<![A-Za-z0-9])${literal}(?![A-Za-z0-9])` : literal;
      });
    if (patterns.length === 0) return text;
    return text.replace(new RegExp(patterns.join('|'), 'g'), (value) => this.#placeholders.get(value) as string);
  }
}
