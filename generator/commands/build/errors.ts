import type { BuildFailure } from 'esbuild';

/** Turns esbuild's failure into one plain error: a line for each problem, with its place. */
export function explainFailure(error: unknown): never {
  const { errors } = error as Partial<BuildFailure>;
  if (!errors) throw error;
  const lines = errors.map(({ text, location }) =>
    location ? `${location.file}:${location.line}:${location.column + 1}: ${text}` : text,
  );
  throw new Error(`The tools' code cannot be bundled:\n${lines.map((line) => `  ${line}`).join('\n')}`);
}
