/** A shorter value, such as `1` or `eu`, turns up in innocent text. */
export const DISTINCTIVE_LENGTH = 8;

/** V8 refuses a pattern with a very long text in it, and its error would quote the secret. */
const MAX_PATTERN_LENGTH = 4096;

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
    const placeholderOf = (value: string): string => this.#placeholders.get(value) as string;
    const values = [...this.#placeholders.keys()].sort((left, right) => right.length - left.length);
    const rest = values
      .filter(({ length }) => length > MAX_PATTERN_LENGTH)
      .reduce((left, value) => left.replaceAll(value, placeholderOf), text);
    const patterns = values
      .filter(({ length }) => length >= minLength && length <= MAX_PATTERN_LENGTH)
      .map((value) => {
        const literal = value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
        return value.length < DISTINCTIVE_LENGTH ? `(?<![A-Za-z0-9])${literal}(?![A-Za-z0-9])` : literal;
      });
    return patterns.length === 0 ? rest : rest.replace(new RegExp(patterns.join('|'), 'g'), placeholderOf);
  }
}
