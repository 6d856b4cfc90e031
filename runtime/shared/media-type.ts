import { lookup } from 'mrmime';

/** The table takes these endings of source files for video and other formats, which would be sent as bytes. */
const SOURCES: readonly (readonly [RegExp, string])[] = [
  [/\.[cm]?tsx?$/i, 'text/typescript'],
  [/\.cjs$/i, 'text/javascript'],
  [/\.json5$/i, 'text/plain'],
  [/\.rs$/i, 'text/x-rust'],
];

/** By the name's ending. A name with none, such as `doc` or `install`, has no type. */
export function mediaTypeOfFile(name: string): string | undefined {
  const ending = /\.[^./]+$/.exec(name)?.[0];
  return ending && (SOURCES.find(([pattern]) => pattern.test(ending))?.[1] ?? lookup(`x${ending}`));
}
