const MAX_PROBLEMS = 8;
const MAX_TEXT = 80;

export type Place = readonly (string | number)[];

/** A place in a value as a model would write it: `items[0].name`. */
export function describePlace(place: Place, whole: string): string {
  if (place.length === 0) return whole;
  const steps = place.map((key, index) => {
    if (typeof key === 'number') return `[${key}]`;
    if (!/^[\p{L}\p{N}_$~-]+$/u.test(key)) return `[${JSON.stringify(shorten(key))}]`;
    return index === 0 ? shorten(key) : `.${shorten(key)}`;
  });
  return `\`${steps.join('')}\``;
}

export function shorten(text: string, length = MAX_TEXT): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

/** Sentences, each once, and few enough to be read. */
export function joinProblems(problems: Iterable<string>): string {
  const shown = new Set<string>();
  for (const problem of problems) {
    if (shown.size === MAX_PROBLEMS && !shown.has(problem)) return `${[...shown].join(' ')} There are more problems.`;
    shown.add(problem);
  }
  return [...shown].join(' ');
}
