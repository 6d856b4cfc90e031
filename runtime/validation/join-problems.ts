const MAX_PROBLEMS = 8;
const MAX_ALTERNATIVES = 5;

/** Problems of which the caller needs to mend only one. */
export function joinAlternatives(problems: readonly string[]): string {
  return [...new Set(problems)].slice(0, MAX_ALTERNATIVES).join(' Or: ');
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
